//! The part of lockstride that needs no device: vertex and block layouts, compiled programs, and the
//! matcher that compares them.
//!
//! Applications depend on `lockstride`, which re-exports what they need of this.

pub mod block;
mod dynamic;
mod error;
#[doc(hidden)]
pub mod flatten;
mod format;
mod group;
mod index;
pub mod matching;
#[cfg(any(feature = "glam", feature = "mint", feature = "nalgebra"))]
mod maths;
pub mod mesh;
mod reflection;
pub mod shader;
mod text;
pub mod vertex;

pub use block::Block;
#[doc(hidden)]
pub use dynamic::as_declared;
pub use dynamic::{BlockField, DynamicBlock, PushData};
pub use error::{Error, ErrorKind, Result};
pub use format::{Dimension, Format};
pub use group::{Binding, GroupLayout};
pub use index::{Index, IndexType};
pub use reflection::Reflection;
pub use vertex::{
    Attribute, Dynamic, Layout, PerInstance, Step, Streams, Vertex, VertexField, VertexFormat,
};

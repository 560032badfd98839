//! The typed API of lockstride, with all of its checks, and the contract that backends implement.
//!
//! Applications depend on `lockstride`, which re-exports all of this and states the conventions.
//! To follow a draw, read `encoder/draw.rs`, then `driver/list.rs`, then a backend's loop over
//! commands.

mod bindings;
mod block;
mod buffer;
mod device;
pub mod driver;
mod encoder;
mod error;
mod format;
mod index;
pub mod matching;
#[cfg(any(feature = "glam", feature = "mint", feature = "nalgebra"))]
mod maths;
pub mod mesh;
mod pipeline;
mod program;
pub mod shader;
mod surface;
mod text;
mod texture;
pub mod vertex;

pub use bindings::*;
pub use block::Block;
pub use buffer::{Buffer, BufferDesc, Data, Transient, Upload};
pub use device::*;
pub use encoder::*;
pub use error::{Error, ErrorKind, Result};
pub use format::{Dimension, Format};
pub use index::*;
pub use pipeline::*;
pub use program::*;
pub use surface::*;
pub use texture::*;
pub use vertex::{Attribute, Layout, PerInstance, Step, Vertex, VertexField, VertexFormat};

/// What the derives' output names. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::block::size_of_u32;
    pub use crate::shader::{Member, Origin, Type};
    pub use crate::vertex::builder::{Columns, LayoutBuilder};
    pub use crate::{Binding, Entries, GroupLayout, Resource};
}

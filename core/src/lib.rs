//! The typed API, checks and backend contract of lockstride.

mod bindings;
mod block;
mod format;
pub mod matching;
#[cfg(any(feature = "glam", feature = "mint", feature = "nalgebra"))]
mod maths;
mod program;
pub mod shader;
pub mod vertex;

pub use bindings::*;
pub use block::Block;
pub use format::{Dimension, Format};
pub use program::*;
pub use vertex::{Attribute, Layout, PerInstance, Step, Vertex, VertexField, VertexFormat};

/// What the derives' output names. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::block::size_of_u32;
    pub use crate::shader::{Member, Origin, Type};
    pub use crate::vertex::builder::{Columns, LayoutBuilder};
    pub use crate::{Binding, Entries, GroupLayout, Resource};
}

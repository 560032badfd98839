//! The typed API of lockstride, with all of its checks, and the contract that backends implement.
//!
//! Applications depend on `lockstride`, which re-exports all of this and states the conventions.
//! To follow a draw, read `encoder/draw.rs`, then `driver/list.rs`, then a backend's loop over
//! commands.

mod bindings;
mod buffer;
mod device;
pub mod driver;
mod encoder;
mod error;
mod index;
mod pipeline;
mod program;
mod surface;
mod texture;

pub use bindings::*;
pub use buffer::{Buffer, BufferDesc, Data, Transient, Upload};
pub use device::*;
pub use encoder::*;
pub use index::*;
pub use lockstride_types::{
    Attribute, Binding, Block, Dimension, Dynamic, Error, ErrorKind, Format, GroupLayout, Index,
    IndexType, Layout, PerInstance, Result, Step, Streams, Vertex, VertexField, VertexFormat,
    matching, mesh, shader, vertex,
};
pub use pipeline::*;
pub use program::*;
pub use surface::*;
pub use texture::*;

/// What the derives' output names. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::shader::{Member, Origin, Type};
    pub use crate::vertex::builder::{Columns, LayoutBuilder};
    pub use crate::{Binding, Entries, GroupLayout, Resource};
    pub use lockstride_types::block::size_of_u32;
}

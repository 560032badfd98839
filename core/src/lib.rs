//! The typed API of lockstride, with all of its checks, and the contract that backends implement.
//!
//! Applications depend on `lockstride`, which re-exports all of this and states the conventions.
//! To follow a draw, read `encoder/draw.rs`, then `driver/list.rs`, then a backend's loop over
//! commands.

mod bindings;
mod desc;
mod device;
pub mod driver;
mod encoder;
mod error;
mod invariant;
mod pipeline;
mod program;
mod resource;
mod store;
mod surface;
mod sync;
mod work;

pub use bindings::*;
pub use desc::*;
pub use device::*;
pub use encoder::*;
pub use lockstride_types::{
    Attribute, Binding, Block, BlockField, Dimension, Dynamic, DynamicBlock, Error, ErrorKind,
    Format, GroupLayout, Index, IndexType, Layout, PerInstance, PushData, Result, Step, Streams,
    Vertex, VertexField, VertexFormat, matching, mesh, shader, vertex,
};
pub use pipeline::*;
pub use program::*;
pub use resource::*;
pub use store::*;
pub use surface::*;

/// What the derives' output names. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::shader::{Member, Origin, Type};
    pub use crate::vertex::builder::{Columns, LayoutBuilder};
    pub use crate::{
        Binding, Entries, GroupLayout, IsNoComputeProgram, IsNoGraphicsProgram, Resource,
    };
    pub use lockstride_types::block::size_of_u32;
    pub use lockstride_types::flatten::Flattened;
}

//! lockstride.

mod backend;
mod program;
#[cfg(feature = "runtime-glsl")]
pub mod runtime;

pub use backend::Backend;
pub use lockstride_core::*;
pub use lockstride_derive::{Bindings, Block, Vertex};
#[cfg(feature = "gl")]
pub use lockstride_gl as gl;
#[cfg(feature = "vk")]
pub use lockstride_vk as vk;
pub use program::*;

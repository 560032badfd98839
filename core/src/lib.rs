//! The typed API, checks and backend contract of lockstride.

mod bindings;
mod block;
mod format;
pub mod matching;
mod program;
pub mod shader;
pub mod vertex;

pub use bindings::*;
pub use block::Block;
pub use format::{Dimension, Format};
pub use program::*;
pub use vertex::{Attribute, Layout, Step, Vertex, VertexFormat};

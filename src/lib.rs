//! lockstride.

pub use lockstride_core::*;
pub use lockstride_derive::{Bindings, Block, Vertex};

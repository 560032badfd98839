//! The OpenGL 4.5 direct state access backend of lockstride.

mod vertex;

pub use vertex::{VertexArraySetup, set_attribute};

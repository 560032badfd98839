//! The Vulkan 1.3 backend of lockstride.

mod vertex;

pub use vertex::{VertexInput, attribute_description, binding_description};

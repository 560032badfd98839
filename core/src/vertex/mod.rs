//! How the bytes of a vertex buffer become shader inputs.

mod check;
mod format;
mod layout;
mod text;

pub use check::{LayoutError, MAX_ATTRIBUTES};
pub use format::{Component, Conversion, GlCall, GlFormat, VertexFormat};
pub use layout::{Attribute, Layout, Step, join_streams};

/// A type whose fields a vertex shader can read. Derive it.
pub trait Vertex: Sized {
    /// Where each attribute lies. The stride is `size_of::<Self>()`.
    const LAYOUT: Layout<'static>;
}

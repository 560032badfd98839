//! How the bytes of a vertex buffer become shader inputs.

mod format;

pub use format::{Component, Conversion, VertexFormat};

/// A type whose fields a vertex shader can read. Derive it.
pub trait Vertex: Sized {
    /// Where each attribute lies. The stride is `size_of::<Self>()`.
    const LAYOUT: Layout<'static>;
}

/// The attributes of one vertex stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout<'a> {
    /// What messages call the stream: the Rust type, if derived.
    pub name: &'a str,
    /// Bytes from one element to the next.
    pub stride: u32,
    /// Whether the stream advances by vertex or by instance.
    pub step: Step,
    /// One entry for each field, or for each column of a matrix.
    pub attributes: &'a [Attribute<'a>],
}

/// What moves a stream on to its next element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Each vertex.
    Vertex,
    /// Each instance.
    Instance,
}

/// One value in a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute<'a> {
    /// The field's name. The columns of a matrix share it. Empty for a tuple field or a bare value.
    pub name: &'a str,
    /// The shader location, if this is the first stream.
    pub location: u32,
    /// Whether the location was given, or follows one that was. Otherwise it counts on from the
    /// streams before this one.
    pub pinned: bool,
    /// Bytes from the start of the element.
    pub offset: u32,
    /// How the bytes are read.
    pub format: VertexFormat,
}

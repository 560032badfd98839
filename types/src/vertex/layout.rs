//! The description of one vertex stream.

use std::fmt;

use super::VertexFormat;

/// The attributes of one vertex stream. It prints as a table.
///
/// [`Vertex::LAYOUT`](super::Vertex::LAYOUT) is the usual source of one. For data whose shape is
/// known only at run time, build it:
///
/// ```
/// use lockstride::{Attribute, Layout, VertexFormat};
///
/// let attributes = [
///     Attribute::new("position", 0, VertexFormat::Float32x3).at(0),
///     Attribute::new("normal", 12, VertexFormat::Snorm8x3).at(1),
/// ];
/// let layout = Layout::new("mesh", 16, &attributes);
/// assert!(layout.check().is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout<'a> {
    /// What messages call the stream: the Rust type, if derived.
    pub name: &'a str,
    /// Bytes from one element to the next. With 0, everything reads the first element.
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

impl<'a> Attribute<'a> {
    /// An attribute at the first location after the streams before its own. Where a stream has
    /// several, give each its location with [`at`](Self::at).
    pub const fn new(name: &'a str, offset: u32, format: VertexFormat) -> Self {
        Self { name, location: 0, pinned: false, offset, format }
    }

    /// The same attribute at `location`, whichever stream it is in.
    pub const fn at(self, location: u32) -> Self {
        Self { location, pinned: true, ..self }
    }

    /// The shader location, in a stream whose locations count from `first`.
    pub const fn location_from(&self, first: u32) -> u32 {
        if self.pinned { self.location } else { self.location.saturating_add(first) }
    }
}

impl<'a> Layout<'a> {
    /// A stream that advances by vertex.
    pub const fn new(name: &'a str, stride: u32, attributes: &'a [Attribute<'a>]) -> Self {
        Self { name, stride, step: Step::Vertex, attributes }
    }

    /// The same stream, advancing by instance.
    pub const fn per_instance(self) -> Self {
        Self { step: Step::Instance, ..self }
    }

    /// What the offset of this stream in a buffer must be a multiple of.
    pub fn align(&self) -> u32 {
        self.attributes.iter().map(|attribute| attribute.format.align()).max().unwrap_or(1)
    }

    /// Bytes from the start of an element to the end of its last attribute. It may be less than
    /// the stride, or more: `n` elements take `(n - 1) * stride + extent` bytes.
    pub fn extent(&self) -> u64 {
        let end = |a: &Attribute<'_>| u64::from(a.offset) + u64::from(a.format.size());
        self.attributes.iter().map(end).max().unwrap_or(0)
    }

    /// Where the locations of the next stream count from, if this one's count from `first`: just
    /// past the highest in use.
    pub const fn next_location(&self, first: u32) -> u32 {
        let (mut next, mut rest) = (first, self.attributes);
        while let [attribute, tail @ ..] = rest {
            let end = attribute.location_from(first).saturating_add(attribute.format.locations());
            if end > next {
                next = end;
            }
            rest = tail;
        }
        next
    }
}

/// The attributes of several streams, each with its stream's index and its final location.
pub fn join_streams<'a>(streams: &[Layout<'a>]) -> impl Iterator<Item = (u32, Attribute<'a>)> {
    let mut next = 0;
    (0..).zip(streams).flat_map(move |(index, stream)| {
        let first = next;
        next = stream.next_location(first);
        stream.attributes.iter().map(move |a| (index, a.at(a.location_from(first))))
    })
}

impl fmt::Display for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = match self.step {
            Step::Vertex => "vertex",
            Step::Instance => "instance",
        };
        let formats = self.attributes.iter().map(|attribute| attribute.format.name().len());
        let width = formats.fold("format".len(), usize::max);
        writeln!(f, "{}: {} bytes per {step}", self.name, self.stride)?;
        write!(f, "  location  offset  size  {:width$}  name", "format")?;
        for Attribute { name, location, offset, format, .. } in self.attributes {
            let name = if name.is_empty() { "-" } else { name };
            write!(
                f,
                "\n  {location:8}  {offset:6}  {:4}  {format:width$}  {name}",
                format.size()
            )?;
        }
        Ok(())
    }
}

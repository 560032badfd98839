//! The rules that every layout keeps, derived or built at run time.

use std::{error, fmt};

use super::{Attribute, Layout, VertexFormat};
use crate::text::{Piece, Text, say};

/// The most attributes that one layout may have. Devices allow fewer.
pub const MAX_ATTRIBUTES: usize = 128;

/// Why no device can read a [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutError<'a> {
    layout: Layout<'a>,
    fault: Fault<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault<'a> {
    Empty,
    TooMany,
    Offset(&'a Attribute<'a>),
    Stride(&'a Attribute<'a>),
    WiderThanStride(&'a Attribute<'a>),
    Overflow(&'a Attribute<'a>),
    Overlap(&'a Attribute<'a>, &'a Attribute<'a>),
}

impl<'a> Layout<'a> {
    /// Checks what holds on every device. The derive and pipeline creation both call it.
    ///
    /// - There are 1 to [`MAX_ATTRIBUTES`] attributes, and no two share a location.
    /// - Each offset, and the stride, is a multiple of the format's
    ///   [alignment](super::VertexFormat::align).
    /// - No format is wider than the stride, unless that is 0.
    ///
    /// Attributes may share bytes, and an offset may lie past the stride.
    pub const fn check(&self) -> Result<(), LayoutError<'a>> {
        if self.attributes.is_empty() {
            return self.refuse(Fault::Empty);
        }
        let mut index = 0;
        while index < self.attributes.len() {
            if let Err(error) = self.check_attribute(index) {
                return Err(error);
            }
            index += 1;
        }
        Ok(())
    }

    /// Checks one attribute, alone and against those before it.
    pub(super) const fn check_attribute(&self, index: usize) -> Result<(), LayoutError<'a>> {
        let attribute = &self.attributes[index];
        let Attribute { location, offset, format, .. } = *attribute;
        let (align, size) = (format.align(), format.size());
        let (Some(end), Some(_)) =
            (location.checked_add(format.locations()), offset.checked_add(size))
        else {
            return self.refuse(Fault::Overflow(attribute));
        };
        if index >= MAX_ATTRIBUTES {
            return self.refuse(Fault::TooMany);
        } else if !offset.is_multiple_of(align) {
            return self.refuse(Fault::Offset(attribute));
        } else if !self.stride.is_multiple_of(align) {
            return self.refuse(Fault::Stride(attribute));
        } else if self.stride != 0 && size > self.stride {
            return self.refuse(Fault::WiderThanStride(attribute));
        }
        let mut before = 0;
        while before < index {
            let other = &self.attributes[before];
            if other.location < end && location < other.location + other.format.locations() {
                return self.refuse(Fault::Overlap(attribute, other));
            }
            before += 1;
        }
        Ok(())
    }

    const fn refuse(&self, fault: Fault<'a>) -> Result<(), LayoutError<'a>> {
        Err(LayoutError { layout: *self, fault })
    }
}

impl LayoutError<'_> {
    pub(super) const fn text(&self) -> Text {
        let Layout { name, stride, .. } = self.layout;
        let mut text = Text::EMPTY;
        let t = &mut text;
        match self.fault {
            Fault::Empty => say!(t, "`", name, "` has no attributes: a vertex needs at least one"),
            Fault::TooMany => {
                say!(t, "`", name, "` has more than ", MAX_ATTRIBUTES as u32, " attributes");
            }
            Fault::Offset(a @ &Attribute { offset, format, .. }) => {
                say!(t, Named(name, a), " is misaligned: its offset ", offset);
                say!(t, " is not a multiple of ", format.align(), "; move it to the front, or ");
                say!(t, "put padding of size ", padding(offset, format), " before it");
            }
            Fault::Stride(a @ &Attribute { format, .. }) => {
                say!(t, Named(name, a), " is misaligned in the second element: ");
                say!(t, "the stride ", stride, " is not a multiple of ", format.align());
                say!(t, "; put padding of size ", padding(stride, format), " at the end");
            }
            Fault::WiderThanStride(a) => {
                say!(t, Named(name, a), " takes ", a.format.size(), " bytes, ");
                say!(t, "more than the stride of ", stride);
            }
            Fault::Overflow(a) => {
                say!(t, Named(name, a), " is out of range: ");
                say!(t, "location ", a.location, ", offset ", a.offset);
            }
            Fault::Overlap(a, b) => {
                let shared = if a.location > b.location { a.location } else { b.location };
                say!(t, Named(name, a), " and ", Named(name, b), " both use location ", shared);
                say!(t, "; move one, say to location ", self.layout.next_location(0));
            }
        }
        text
    }
}

const fn padding(bytes: u32, format: VertexFormat) -> u32 {
    format.align() - bytes % format.align()
}

/// An attribute in a message, with the name of its layout.
#[derive(Clone, Copy)]
struct Named<'a>(&'a str, &'a Attribute<'a>);

impl Piece<Named<'_>> {
    const fn write(self, t: &mut Text) {
        let Named(layout, &Attribute { name, offset, format, .. }) = self.0;
        if name.is_empty() {
            say!(t, "`", layout, "` at offset ", offset, " (", format.name(), ")");
        } else {
            say!(t, "`", layout, ".", name, "` (", format.name(), ")");
        }
    }
}

impl fmt::Display for LayoutError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text().as_str())
    }
}

impl error::Error for LayoutError<'_> {}

//! The rules that every layout keeps, derived or built at run time.

use std::{error, fmt};

use super::text::Text;
use super::{Attribute, Layout};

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
        let mut text = Text::new();
        match self.fault {
            Fault::Empty => {
                text.str("`").str(name).str("` has no attributes: a vertex needs at least one");
            }
            Fault::TooMany => {
                text.str("`").str(name).str("` has more than ").number(MAX_ATTRIBUTES as u32);
                text.str(" attributes");
            }
            Fault::Offset(attribute) => {
                let align = attribute.format.align();
                describe(&mut text, name, attribute).str(" is misaligned: its offset ");
                text.number(attribute.offset).str(" is not a multiple of ").number(align);
                text.str("; move it to the front, or put padding of size ");
                text.number(align - attribute.offset % align).str(" before it");
            }
            Fault::Stride(attribute) => {
                let align = attribute.format.align();
                describe(&mut text, name, attribute).str(" is misaligned in the second element: ");
                text.str("the stride ").number(stride).str(" is not a multiple of ").number(align);
                text.str("; put padding of size ").number(align - stride % align);
                text.str(" at the end");
            }
            Fault::WiderThanStride(attribute) => {
                describe(&mut text, name, attribute).str(" takes ");
                text.number(attribute.format.size()).str(" bytes, more than the stride of ");
                text.number(stride);
            }
            Fault::Overflow(attribute) => {
                describe(&mut text, name, attribute).str(" is out of range: location ");
                text.number(attribute.location).str(", offset ").number(attribute.offset);
            }
            Fault::Overlap(attribute, other) => {
                let shared = if attribute.location > other.location { attribute } else { other };
                describe(&mut text, name, attribute).str(" and ");
                describe(&mut text, name, other).str(" both use location ").number(shared.location);
                text.str("; move one, say to location ").number(self.layout.next_location(0));
            }
        }
        text
    }
}

const fn describe<'t>(text: &'t mut Text, layout: &str, attribute: &Attribute<'_>) -> &'t mut Text {
    if attribute.name.is_empty() {
        text.str("`").str(layout).str("` at offset ").number(attribute.offset);
    } else {
        text.str("`").str(layout).str(".").str(attribute.name).str("`");
    }
    text.str(" (").str(attribute.format.name()).str(")")
}

impl fmt::Display for LayoutError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text().as_str())
    }
}

impl error::Error for LayoutError<'_> {}

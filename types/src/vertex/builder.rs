//! What `#[derive(Vertex)]` calls to make a layout.
//!
//! A mistake is a panic during constant evaluation. `#[track_caller]` makes the compiler report it
//! at the call, to which the derive gives the span of the field.

use super::{Attribute, Component, Conversion, Layout, Step, VertexField, VertexFormat};
use crate::text::{Text, say};

/// The attributes that one field becomes.
#[derive(Clone, Copy, Debug)]
pub struct Columns {
    format: VertexFormat,
    count: u32,
    stride: u32,
}

impl Columns {
    /// A field with no options.
    pub const fn of<T: VertexField>() -> Self {
        const {
            let (format, count, stride) = (T::FORMAT, T::COLUMNS, T::COLUMN_STRIDE);
            assert!(matches!(count, 1..=4), "`VertexField::COLUMNS` must be 1 to 4");
            let end = (count as usize - 1) * stride as usize + format.size() as usize;
            assert!(end <= size_of::<T>(), "`VertexField::FORMAT` is larger than its type");
            Self { format, count, stride }
        }
    }

    /// A field marked `normalized`.
    #[track_caller]
    pub const fn normalized<T: VertexField>() -> Self {
        Self::of::<T>().read_as(const { convert(T::FORMAT, Conversion::Normalized) }, "normalized")
    }

    /// A field marked `scaled`.
    #[track_caller]
    pub const fn scaled<T: VertexField>() -> Self {
        Self::of::<T>().read_as(const { convert(T::FORMAT, Conversion::Scaled) }, "scaled")
    }

    /// A field marked `format = [format; count]`.
    #[track_caller]
    pub const fn given<T>(format: VertexFormat, count: u32) -> Self {
        assert!(matches!(count, 1..=4), "a matrix has at most 4 columns, and at least 1");
        let stride = format.size();
        if (stride * count) as usize != size_of::<T>() {
            let (mut text, size) = (Text::EMPTY, size_of::<T>() as u32);
            let t = &mut text;
            say!(t, "this format takes ", stride * count, " bytes but the field has ", size);
            say!(t, "; give a format of the field's size, or ");
            say!(t, "`format = [Float32x4; 4]` and the like for a matrix");
            panic!("{}", text.as_str());
        }
        Self { format, count, stride }
    }

    #[track_caller]
    const fn read_as(self, converted: Option<VertexFormat>, key: &str) -> Self {
        if let Some(format) = converted {
            return Self { format, ..self };
        }
        let advice = match self.format.component() {
            Component::U32 | Component::I32 => {
                "use a narrower type or `f32`, or `format = ..` if it holds packed components"
            }
            _ => "remove it",
        };
        let mut text = Text::EMPTY;
        say!(&mut text, "`", key, "` is for integers of 8 or 16 bits, but this field is ");
        say!(&mut text, self.format.name(), "; ", advice);
        panic!("{}", text.as_str());
    }
}

const fn convert(format: VertexFormat, conversion: Conversion) -> Option<VertexFormat> {
    match format.conversion() {
        Conversion::None => VertexFormat::new(format.component(), format.components(), conversion),
        _ => None,
    }
}

/// Collects up to `N` attributes. A generic struct cannot size an array by its fields' columns, so
/// the derive allows four for each field.
#[derive(Debug)]
pub struct LayoutBuilder<const N: usize> {
    empty: Layout<'static>,
    attributes: [Attribute<'static>; N],
    len: usize,
    location: u32,
    pinned: bool,
}

impl<const N: usize> LayoutBuilder<N> {
    /// Starts the layout of `V`.
    #[track_caller]
    pub const fn new<V>(name: &'static str, step: Step) -> Self {
        Self {
            empty: Layout { name, stride: crate::block::size_of_u32::<V>(), step, attributes: &[] },
            attributes: [Attribute::new("", 0, VertexFormat::Float32); N],
            len: 0,
            location: 0,
            pinned: false,
        }
    }

    /// Adds and checks a field.
    #[track_caller]
    pub const fn push(
        &mut self,
        name: &'static str,
        offset: usize,
        location: Option<u32>,
        columns: Columns,
    ) {
        if let Some(location) = location {
            (self.location, self.pinned) = (location, true);
        }
        let (mut index, end) = (self.len, self.len + columns.count as usize);
        let mut offset = offset as u32;
        while self.len < end {
            let (location, pinned, format) = (self.location, self.pinned, columns.format);
            self.attributes[self.len] = Attribute { name, location, pinned, offset, format };
            self.len += 1;
            self.location = location.saturating_add(format.locations());
            offset += columns.stride;
        }
        let layout = self.layout();
        while index < end {
            if let Err(error) = layout.check_attribute(index) {
                panic!("{}", error.text().as_str());
            }
            index += 1;
        }
    }

    /// The layout so far.
    pub const fn layout(&self) -> Layout<'_> {
        Layout { attributes: self.attributes.split_at(self.len).0, ..self.empty }
    }
}

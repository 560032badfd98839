//! The types that a field of a vertex may have.

use super::VertexFormat;

/// A scalar, vector or matrix that a field of a [`Vertex`](super::Vertex) may be.
///
/// Implement it for a type of your own:
///
/// ```
/// use lockstride::{VertexField, VertexFormat};
///
/// #[repr(transparent)]
/// struct PackedNormal(u32);
///
/// impl VertexField for PackedNormal {
///     const FORMAT: VertexFormat = VertexFormat::Snorm10_10_10_2;
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a vertex attribute",
    label = "no vertex format is known for this type",
    note = "use `f32`, `f64` or an integer of 8, 16 or 32 bits; an array of 1 to 4 of them; or a matrix such as `[[f32; 4]; 4]`",
    note = "types of glam, mint, nalgebra and half need lockstride's feature of that name",
    note = "for another type, give `#[vertex(format = ..)]` or implement `VertexField`; to leave the field out, `#[vertex(skip)]`"
)]
pub trait VertexField: Sized {
    /// The format of the value, or of each column.
    const FORMAT: VertexFormat;
    /// The number of columns, 1 to 4. Each becomes an attribute.
    const COLUMNS: u32 = 1;
    /// Bytes from one column to the next.
    const COLUMN_STRIDE: u32 = size_of::<Self>() as u32 / Self::COLUMNS;
}

macro_rules! scalars {
    ($($ty:ty => $format:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl VertexField for $ty {
            const FORMAT: VertexFormat = VertexFormat::$format;
        }
    )*};
}
scalars!(f32 => Float32, f64 => Float64);
scalars!(u8 => Uint8, i8 => Sint8, u16 => Uint16, i16 => Sint16, u32 => Uint32, i32 => Sint32);
#[cfg(feature = "half")]
scalars!(half::f16 => Float16);

/// The format and number of columns of `[T; len]`: scalars make a vector, and vectors a matrix.
const fn array<T: VertexField>(len: u32) -> (VertexFormat, u32) {
    assert!(T::COLUMNS == 1, "an array of matrices cannot be a vertex attribute");
    let format = T::FORMAT;
    let is_scalar = format.components() == 1 && format.size() as usize == size_of::<T>();
    match VertexFormat::new(format.component(), len, format.conversion()) {
        Some(vector) if is_scalar => (vector, 1),
        _ => (format, len),
    }
}

macro_rules! arrays {
    ($($len:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: VertexField> VertexField for [T; $len] {
            const FORMAT: VertexFormat = array::<T>($len).0;
            const COLUMNS: u32 = array::<T>($len).1;
        }
    )*};
}
arrays!(1 2 3 4);

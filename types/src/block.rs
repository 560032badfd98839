//! Rust values that shaders read as blocks or `push` data.

use crate::shader::{Scalar, Type};

/// A type whose members a shader reads. Derive it.
///
/// # Safety
///
/// Every scalar that `TYPE` describes lies inside `Self` and is initialised in every value.
#[diagnostic::on_unimplemented(
    message = "a shader cannot read `{Self}` as a block or a member of one",
    label = "GLSL has no such type",
    note = "use `f32`, `f64`, `i32`, `u32`, `bool`, an array, or a struct with `#[derive(Block)]`",
    note = "vectors and matrices of glam, mint and nalgebra need lockstride's feature of that name",
    note = "to leave a field out, start its name with `_` or give `#[block(skip)]`"
)]
pub unsafe trait Block: Sized + 'static {
    /// The layout of `Self`, without its padding fields.
    const TYPE: Type<'static>;
}

// SAFETY: it describes no bytes.
#[diagnostic::do_not_recommend]
unsafe impl Block for () {
    const TYPE: Type<'static> = Type::Struct { name: "()", size: 0, members: &[] };
}

macro_rules! scalars {
    ($($ty:ty => $scalar:ident),*) => {$(
        // SAFETY: the value is that one scalar.
        #[diagnostic::do_not_recommend]
        unsafe impl Block for $ty {
            const TYPE: Type<'static> = Type::Vector(Scalar::$scalar, 1);
        }
    )*};
}
scalars!(bool => Bool, i32 => I32, u32 => U32, f32 => F32, f64 => F64);

// SAFETY: an array is `N` values of `T`, `size_of::<T>()` apart.
#[diagnostic::do_not_recommend]
unsafe impl<T: Block, const N: usize> Block for [T; N] {
    const TYPE: Type<'static> = {
        assert!(N <= u32::MAX as usize && size_of::<Self>() <= u32::MAX as usize, "{}", TOO_LARGE);
        Type::Array { element: &T::TYPE, len: Some(N as u32), stride: size_of_u32::<T>() }
    };
}

const TOO_LARGE: &str = "a type that a shader reads must be smaller than 4 GiB";

/// The size of `T`. Offsets inside a type that passes this fit in a `u32` too.
#[track_caller]
pub const fn size_of_u32<T>() -> u32 {
    assert!(size_of::<T>() <= u32::MAX as usize, "{}", TOO_LARGE);
    size_of::<T>() as u32
}

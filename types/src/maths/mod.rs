//! [`VertexField`](crate::VertexField) and [`Block`] for the types of maths libraries.

use crate::Block;
use crate::shader::{Scalar, Type};

/// Implements `VertexField` for types that start with the bytes of a plain array.
macro_rules! fields {
    (@one [$($generics:tt)*] $ty:ty => $plain:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> crate::VertexField for $ty where $plain: crate::VertexField {
            const FORMAT: crate::VertexFormat = <$plain as crate::VertexField>::FORMAT;
            const COLUMNS: u32 = <$plain as crate::VertexField>::COLUMNS;
            const COLUMN_STRIDE: u32 = <$plain as crate::VertexField>::COLUMN_STRIDE;
        }
    };
    ($generics:tt $($ty:ty => $plain:ty),* $(,)?) => { $(fields!(@one $generics $ty => $plain);)* };
}

/// Implements `Block`. Each type must hold its scalars where its description says.
macro_rules! unsafe_blocks {
    (@one [$($generics:tt)*] $ty:ty => $type:expr) => {
        // SAFETY: each use of this macro gives its reason.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> crate::Block for $ty {
            const TYPE: crate::shader::Type<'static> = $type;
        }
    };
    ($generics:tt $($ty:ty => $type:expr),* $(,)?) => { $(unsafe_blocks!(@one $generics $ty => $type);)* };
}

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(all(test, any(feature = "mint", feature = "nalgebra")))]
mod tests;

/// The scalar that `T` is. Its values lie side by side in an array of `T`.
const fn scalar<T: Block>() -> Scalar {
    match (T::TYPE, size_of::<T>()) {
        (Type::Vector(scalar @ Scalar::Bool, 1), 1)
        | (Type::Vector(scalar @ (Scalar::I32 | Scalar::U32 | Scalar::F32), 1), 4)
        | (Type::Vector(scalar @ Scalar::F64, 1), 8) => scalar,
        _ => panic!("the components of a vector or matrix must be scalars"),
    }
}

/// Describes `[T; len]` as a vector.
const fn vector<T: Block>(len: usize) -> Type<'static> {
    assert!(matches!(len, 1..=4), "a GLSL vector has at most 4 components; use an array");
    Type::Vector(scalar::<T>(), len as u32)
}

/// Describes `[Column; columns]` as a matrix, where a column starts with `[T; rows]`.
const fn matrix<T: Block, Column>(columns: usize, rows: usize) -> Type<'static> {
    assert!(matches!((columns, rows), (2..=4, 2..=4)), "a GLSL matrix has 2 to 4 rows and columns");
    Type::Matrix {
        scalar: scalar::<T>(),
        columns: columns as u32,
        rows: rows as u32,
        stride: size_of::<Column>() as u32,
        row_major: false,
    }
}

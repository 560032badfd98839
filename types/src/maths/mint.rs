//! mint's types. All are `repr(C)`, with their components, columns or rows in order.

use mint::*;

use super::{matrix, vector};
use crate::Block;
use crate::shader::Type;

macro_rules! vectors {
    ($($ty:ident $len:literal),*) => {
        fields!([T] $($ty<T> => [T; $len]),*);
        unsafe_blocks!([T: Block] $($ty<T> => vector::<T>($len)),*);
    };
}
vectors!(Vector2 2, Vector3 3, Vector4 4, Point2 2, Point3 3, Quaternion 4);

// Row matrices are no vertex fields: a shader would read their rows as columns.
macro_rules! matrices {
    ($($by_column:ident $by_row:ident $rows:literal $columns:literal,)*) => {
        fields!([T] $($by_column<T> => [[T; $rows]; $columns]),*);
        unsafe_blocks!([T: Block] $(
            $by_column<T> => matrix::<T, [T; $rows]>($columns, $rows),
            $by_row<T> => transposed(matrix::<T, [T; $columns]>($rows, $columns))
        ),*);
    };
}
matrices! {
    ColumnMatrix2 RowMatrix2 2 2,
    ColumnMatrix2x3 RowMatrix2x3 2 3,
    ColumnMatrix2x4 RowMatrix2x4 2 4,
    ColumnMatrix3x2 RowMatrix3x2 3 2,
    ColumnMatrix3 RowMatrix3 3 3,
    ColumnMatrix3x4 RowMatrix3x4 3 4,
    ColumnMatrix4x2 RowMatrix4x2 4 2,
    ColumnMatrix4x3 RowMatrix4x3 4 3,
    ColumnMatrix4 RowMatrix4 4 4,
}

/// The same bytes, with the columns taken as rows.
const fn transposed(matrix: Type<'static>) -> Type<'static> {
    let Type::Matrix { scalar, columns, rows, stride, .. } = matrix else { unreachable!() };
    Type::Matrix { scalar, columns: rows, rows: columns, stride, row_major: true }
}

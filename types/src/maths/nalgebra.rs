//! nalgebra's types of fixed size.

use nalgebra::{Point, Quaternion, SMatrix, Scalar, Unit};

use super::{matrix, vector};
use crate::Block;

// An array of one vector is that vector, so this covers `SVector` too.
fields!([T, const R: usize, const C: usize] SMatrix<T, R, C> => [[T; R]; C]);
fields!([T: Scalar, const D: usize] Point<T, D> => [T; D]);
fields!([T] Quaternion<T> => [T; 4], Unit<T> => T);

// Each is `repr(C)` or transparent, all the way down to one `[[T; R]; C]`.
unsafe_blocks!([T: Block, const R: usize, const C: usize] SMatrix<T, R, C> => {
    if R == 1 || C == 1 { vector::<T>(R * C) } else { matrix::<T, [T; R]>(C, R) }
});
unsafe_blocks!([T: Block + Scalar, const D: usize] Point<T, D> => vector::<T>(D));
unsafe_blocks!([T: Block] Quaternion<T> => vector::<T>(4), Unit<T> => T::TYPE);

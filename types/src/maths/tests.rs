use crate::VertexFormat::*;
use crate::shader::{Scalar, Type};
use crate::{Block, VertexField, VertexFormat};

fn columns<T: VertexField>() -> (VertexFormat, u32, u32) {
    (T::FORMAT, T::COLUMNS, T::COLUMN_STRIDE)
}

fn mat3x2(stride: u32, row_major: bool) -> Type<'static> {
    Type::Matrix { scalar: Scalar::F32, columns: 3, rows: 2, stride, row_major }
}

#[test]
#[cfg(feature = "mint")]
fn mint_types() {
    assert_eq!(mint::Quaternion::<f64>::TYPE, Type::Vector(Scalar::F64, 4));
    assert_eq!(mint::ColumnMatrix2x3::<f32>::TYPE, mat3x2(8, false));
    assert_eq!(mint::RowMatrix2x3::<f32>::TYPE, mat3x2(12, true));
    assert_eq!(columns::<mint::Point3<u8>>(), (Uint8x3, 1, 3));
    assert_eq!(columns::<mint::ColumnMatrix2x3<f32>>(), (Float32x2, 3, 8));
}

#[test]
#[cfg(feature = "nalgebra")]
fn nalgebra_types() {
    use nalgebra::{Matrix2x3, Point2, RowVector3, UnitQuaternion, Vector3};
    assert_eq!(Vector3::<i32>::TYPE, Type::Vector(Scalar::I32, 3));
    assert_eq!(UnitQuaternion::<f32>::TYPE, Type::Vector(Scalar::F32, 4));
    assert_eq!(Matrix2x3::<f32>::TYPE, mat3x2(8, false));
    assert_eq!(columns::<Vector3<f32>>(), (Float32x3, 1, 12));
    assert_eq!(columns::<RowVector3<f32>>(), (Float32x3, 1, 12));
    assert_eq!(columns::<Point2<u16>>(), (Uint16x2, 1, 4));
    assert_eq!(columns::<Matrix2x3<f32>>(), (Float32x2, 3, 8));
}

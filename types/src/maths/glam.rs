//! glam's types.

use glam::*;

use super::{matrix, vector};
use crate::shader::{Member, Origin, Type};

macro_rules! vectors {
    ($($t:ty: $v2:ty, $v3:ty, $v4:ty;)*) => {
        fields!([] $($v2 => [$t; 2], $v3 => [$t; 3], $v4 => [$t; 4],)*);
    };
}
vectors! {
    f32: Vec2, Vec3, Vec4;
    f64: DVec2, DVec3, DVec4;
    i8: I8Vec2, I8Vec3, I8Vec4;
    u8: U8Vec2, U8Vec3, U8Vec4;
    i16: I16Vec2, I16Vec3, I16Vec4;
    u16: U16Vec2, U16Vec3, U16Vec4;
    i32: IVec2, IVec3, IVec4;
    u32: UVec2, UVec3, UVec4;
}

fields! { []
    Vec3A => [f32; 3], Quat => [f32; 4], DQuat => [f64; 4],
    Mat2 => [Vec2; 2], Mat3 => [Vec3; 3], Mat3A => [Vec3A; 3], Mat4 => [Vec4; 4],
    DMat2 => [DVec2; 2], DMat3 => [DVec3; 3], DMat4 => [DVec4; 4],
    Affine2 => [Vec2; 3], Affine3 => [Vec3; 4], Affine3A => [Vec3A; 4],
    DAffine2 => [DVec2; 3], DAffine3 => [DVec3; 4],
}

/// A vector with padding after it. As a struct, it tells the matcher its size.
const VEC3A: Type<'static> = Type::Struct {
    name: "Vec3A",
    size: size_of::<Vec3A>() as u32,
    members: &[Member { name: "", offset: 0, ty: vector::<f32>(3), origin: Origin::NONE }],
};

// Each is `repr(C)`, or transparent over a SIMD vector, with its components or columns in order.
unsafe_blocks! { []
    Vec2 => vector::<f32>(2), Vec3 => vector::<f32>(3), Vec4 => vector::<f32>(4),
    DVec2 => vector::<f64>(2), DVec3 => vector::<f64>(3), DVec4 => vector::<f64>(4),
    IVec2 => vector::<i32>(2), IVec3 => vector::<i32>(3), IVec4 => vector::<i32>(4),
    UVec2 => vector::<u32>(2), UVec3 => vector::<u32>(3), UVec4 => vector::<u32>(4),
    BVec2 => vector::<bool>(2), BVec3 => vector::<bool>(3), BVec4 => vector::<bool>(4),
    Vec3A => VEC3A, Quat => vector::<f32>(4), DQuat => vector::<f64>(4),
    Mat2 => matrix::<f32, Vec2>(2, 2), DMat2 => matrix::<f64, DVec2>(2, 2),
    Mat3 => matrix::<f32, Vec3>(3, 3), DMat3 => matrix::<f64, DVec3>(3, 3),
    Mat4 => matrix::<f32, Vec4>(4, 4), DMat4 => matrix::<f64, DVec4>(4, 4),
    Affine2 => matrix::<f32, Vec2>(3, 2), DAffine2 => matrix::<f64, DVec2>(3, 2),
    Affine3 => matrix::<f32, Vec3>(4, 3), DAffine3 => matrix::<f64, DVec3>(4, 3),
    Mat3A => matrix::<f32, Vec3A>(3, 3), Affine3A => matrix::<f32, Vec3A>(4, 3),
}

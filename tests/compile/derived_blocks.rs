//! What `#[derive(Block)]` computes, and how glam's types are described.

use lockstride::VertexFormat::*;
use lockstride::driver::shader::{Scalar, Type};
use lockstride::{Block, Vertex};

use crate::layouts::assert_layout;

const FLOAT: Type<'_> = Type::Vector(Scalar::F32, 1);

fn matrix(columns: u32, rows: u32, stride: u32) -> Type<'static> {
    Type::Matrix { scalar: Scalar::F32, columns, rows, stride, row_major: false }
}

fn members<B: Block>() -> Vec<(&'static str, u32, Type<'static>)> {
    let Type::Struct { size, members, .. } = B::TYPE else { panic!("not a struct") };
    assert_eq!(size as usize, size_of::<B>());
    members.iter().map(|member| (member.name, member.offset, member.ty)).collect()
}

#[test]
fn members_have_their_true_offsets_and_padding_is_left_out() {
    #[derive(Block)]
    #[repr(C)]
    struct Light<T> {
        on: bool,
        #[block(name = "uPower")]
        power: T,
        _pad: [u8; 4],
        #[block(skip)]
        id: u16,
        r#ref: [f32; 3],
    }
    let array = Type::Array { element: &FLOAT, len: Some(3), stride: 4 };
    let on = ("on", 0, Type::Vector(Scalar::Bool, 1));
    assert_eq!(members::<Light<f32>>(), [on, ("uPower", 4, FLOAT), ("ref", 16, array)]);

    #[derive(Block)]
    struct Scene<const N: usize>([Light<f32>; N]);
    let lights = Type::Array { element: &Light::<f32>::TYPE, len: Some(5), stride: 28 };
    assert_eq!(members::<Scene<5>>(), [("0", 0, lights)]);
}

#[test]
fn one_struct_may_be_a_vertex_and_a_block() {
    #[derive(Vertex, Block)]
    #[repr(C)]
    struct Particle {
        position: glam::Vec2,
        #[vertex(skip)]
        age: f32,
    }
    assert_layout::<Particle>(12, &[("position", 0, 0, Float32x2)]);
    let position = ("position", 0, Type::Vector(Scalar::F32, 2));
    assert_eq!(members::<Particle>(), [position, ("age", 8, FLOAT)]);
}

#[test]
fn glam_types() {
    assert_eq!(glam::Quat::TYPE, Type::Vector(Scalar::F32, 4));
    assert_eq!(glam::UVec3::TYPE, Type::Vector(Scalar::U32, 3));
    assert_eq!(glam::Mat3::TYPE, matrix(3, 3, 12));
    assert_eq!(glam::Mat3A::TYPE, matrix(3, 3, 16));
    assert_eq!(glam::Affine3A::TYPE, matrix(4, 3, 16));
    assert_layout::<glam::I16Vec3>(6, &[("", 0, 0, Sint16x3)]);
    let columns = [0, 1, 2].map(|i| ("", i, 8 * i, Float32x2));
    assert_layout::<glam::Affine2>(size_of::<glam::Affine2>() as u32, &columns);
}

//! The scene that is shown when no file is given.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec3, Vec4, vec3};
use image::{Rgba, RgbaImage};
use lockstride::{IndexType, SamplerDesc, Topology, Vertex, VertexFormat, Wrap};

use crate::common::shapes::{Shape, ShapeVertex};
use crate::model::{Alpha, Bounds, Instance, Map, Material, Model, Primitive, Stream};

/// A golden knot in a ring of balls, which run from polished to rough.
pub(crate) fn scene() -> Model {
    let mut model = Model::default();
    let upright = Quat::from_rotation_y(0.2) * Quat::from_rotation_x(-TAU / 4.0);
    let knot = Mat4::from_scale_rotation_translation(Vec3::splat(1.35), upright, Vec3::Y * 1.0);
    add(&mut model, &Shape::knot([240, 24]), material(vec3(1.0, 0.72, 0.3), 1.0, 0.28), knot);

    let checks = |x: u32, y: u32| if (x / 32 + y / 32).is_multiple_of(2) { 255 } else { 70 };
    model.images.push(RgbaImage::from_fn(256, 128, |x, y| Rgba([checks(x, y); 4])));
    let checked =
        Map { image: 0, sampler: SamplerDesc::LINEAR.wrap(Wrap::Repeat), second_uv: false };
    let ball = Shape::sphere([40, 20]);
    for step in 0..12u8 {
        let turn = f32::from(step) / 12.0;
        let hue = (TAU * (turn + vec3(0.0, 0.33, 0.67))).map(f32::cos) * 0.5 + 0.5;
        let metallic = f32::from(step % 3 == 1);
        let mut material = material(0.04 + 0.8 * hue * hue, metallic, 0.15 + 0.6 * turn);
        material.maps[0] = (step % 3 == 0).then_some(checked);
        let place =
            Mat4::from_rotation_y(TAU * turn) * Mat4::from_translation(vec3(0.0, 0.14, 1.7));
        add(&mut model, &ball, material, place * Mat4::from_scale(Vec3::splat(0.3)));
    }
    model
}

fn material(color: Vec3, metallic: f32, roughness: f32) -> Material {
    Material {
        base_color: Vec4::from((color, 1.0)),
        emissive: Vec3::ZERO,
        metallic,
        roughness,
        normal_scale: 0.0,
        occlusion_strength: 0.0,
        alpha: Alpha::Opaque,
        double_sided: false,
        maps: [None; 5],
    }
}

fn add(model: &mut Model, shape: &Shape, material: Material, transform: Mat4) {
    let vertices: &[u8] = bytemuck::cast_slice(&shape.vertices);
    let (buffer, layout) = (model.add_buffer(vertices.to_vec()), ShapeVertex::LAYOUT);
    let streams =
        layout.attributes.iter().zip(["position", "normal", "uv0"]).map(|(field, input)| {
            let bytes = field.offset as usize..vertices.len();
            (input, Stream { buffer, bytes, stride: layout.stride, format: field.format })
        });
    let buffer = model.add_buffer(bytemuck::cast_slice(&shape.indices).to_vec());
    let bytes = 0..model.buffers[buffer].len();
    let indices = Stream { buffer, bytes, stride: 2, format: VertexFormat::Uint16 };
    model.instances.push(Instance { primitive: model.primitives.len(), transform });
    model.primitives.push(Primitive {
        label: "generated shape".into(),
        topology: Topology::Triangles,
        streams: streams.collect(),
        indices: Some((indices, IndexType::U16)),
        material: model.materials.len(),
        bounds: Bounds::of(shape.vertices.iter().map(|vertex| vertex.position)),
    });
    model.materials.push(material);
}

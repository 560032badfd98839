//! Layouts that are known only at run time, and the limits that only a device knows.

use bytemuck::cast_slice;
use lockstride::VertexFormat::*;
use lockstride::{
    Attribute, Device, DeviceDesc, Draw, ErrorKind, IndexBuffer, IndexType, Layout, Limits,
    Pipeline, Result, Vertex,
};

use super::probe::{Fetched, colour, points, position, probes};
use crate::harness::{BACKENDS, Outcome, assert_fails, run};

on_both_backends! {
    absent_attributes_take_their_default,
    the_index_width_may_be_known_only_at_load,
    offsets_may_pass_the_stride_and_the_last_element_may_be_short,
    layouts_get_the_checks_of_derived_ones,
    a_misaligned_slice_is_refused,
    strides_and_offsets_stop_at_the_devices_limits,
}

#[derive(Vertex)]
pub(super) struct Far {
    #[vertex(location = 13)]
    model: [[f32; 4]; 4],
}

probes! {
    Loaded: "tests/render/vertex/shaders/mesh.vert", input: dynamic;
    TooMany: "tests/render/vertex/shaders/last_location.vert", input: Far;
}

const ROWS: [u32; 5] = [0, 1, 2, 3, 4];
const POSITION: Attribute<'_> = Attribute::new("POSITION", 0, Float32x3);
const WHITE: &[(&str, [f32; 4])] = &[("colour", [1.0; 4])];

fn absent_attributes_take_their_default(device: &Device) -> Outcome {
    let bytes = device.buffer(&ROWS.map(position))?.cast::<u8>()?;
    let streams = [Layout::new("mesh", 12, &[POSITION])];
    let defaults = [("position", [9.0; 4]), ("colour", colour(7))];
    let pipeline = device.pipeline(Loaded, &points().streams(&streams).defaults(&defaults))?;
    let fetched = Fetched::by(device, &pipeline, 2, |bound| bound.draw([&bytes]).map(drop))?;
    fetched.assert_mesh(&ROWS, |_| colour(7));

    let no_default = device.pipeline(Loaded, &points().streams(&streams));
    assert_fails(no_default, ErrorKind::Mismatch, &["`colour`"]);
    Ok(())
}

fn the_index_width_may_be_known_only_at_load(device: &Device) -> Outcome {
    let vertices = device.buffer(&ROWS.map(position))?.cast::<u8>()?;
    let pipeline = build(device, 12, POSITION)?;
    for (ty, bytes) in [
        (IndexType::U8, &[4u8, 1, 3][..]),
        (IndexType::U16, cast_slice(&[4u16, 1, 3])),
        (IndexType::U32, cast_slice(&[4u32, 1, 3])),
    ] {
        let indices = IndexBuffer::new(&device.buffer(bytes)?, ty)?;
        let draw = Draw::indexed([&vertices], &indices);
        let fetched = Fetched::by(device, &pipeline, 2, |bound| bound.draw(draw).map(drop))?;
        fetched.assert_mesh(&[1, 3, 4], |_| [1.0; 4]);
    }
    Ok(())
}

/// In glTF, an accessor may start anywhere in its view, and the view ends with its last value.
fn offsets_may_pass_the_stride_and_the_last_element_may_be_short(device: &Device) -> Outcome {
    let mut floats = vec![0.0f32; 25];
    for row in ROWS {
        floats.extend(position(row));
        floats.extend([0.0; 7]);
    }
    floats.truncate(floats.len() - 7);
    let positions = device.buffer(&floats)?.cast::<u8>()?;
    let one_colour = device.buffer(&colour(3))?.cast::<u8>()?;
    let attributes = [Attribute { offset: 100, ..POSITION }];
    let colours = [Attribute::new("colour", 0, Float32x4)];
    let streams = [Layout::new("view", 40, &attributes), Layout::new("constant", 0, &colours)];
    let pipeline = device.pipeline(Loaded, &points().streams(&streams))?;
    let draw = [&positions, &one_colour];
    let fetched = Fetched::by(device, &pipeline, 2, |bound| bound.draw(draw).map(drop))?;
    fetched.assert_mesh(&ROWS, |_| colour(3));
    Ok(())
}

fn build(device: &Device, stride: u32, attribute: Attribute<'_>) -> Result<Pipeline<Loaded>> {
    let attributes = [attribute];
    let streams = [Layout::new("mesh", stride, &attributes)];
    device.pipeline(Loaded, &points().streams(&streams).defaults(WHITE))
}

fn layouts_get_the_checks_of_derived_ones(device: &Device) -> Outcome {
    for (stride, attribute, words) in [
        (13, POSITION, "the stride 13 is not a multiple of 4"),
        (12, Attribute { format: Uint32x3, ..POSITION }, "gives `uvec3`"),
        (12, Attribute { format: Float32x2, ..POSITION }, "gives `vec2`"),
    ] {
        assert_fails(build(device, stride, attribute), ErrorKind::Mismatch, &["POSITION", words]);
    }
    Ok(())
}

fn a_misaligned_slice_is_refused(device: &Device) -> Outcome {
    let bytes = device.buffer(&[0u8; 32])?.slice(2..)?;
    let pipeline = build(device, 12, POSITION)?;
    let drawn = Fetched::by(device, &pipeline, 1, |bound| bound.draw([&bytes]).map(drop));
    assert_fails(drawn, ErrorKind::Alignment, &["byte 2", "multiple of 4"]);
    Ok(())
}

#[track_caller]
fn assert_limit<T>(result: Result<T>, name: &'static str, value: u32, limit: u32, culprit: &str) {
    let kind = ErrorKind::Limit { name, value: value.into(), limit: limit.into() };
    assert_fails(result, kind, &[name, culprit, &value.to_string(), &limit.to_string()]);
}

#[test]
fn locations_stop_at_the_devices_limit() {
    for backend in BACKENDS {
        run(backend, DeviceDesc::default().limits(Limits::PORTABLE), |device| {
            let result = device.pipeline(TooMany, &points());
            assert_limit(result, "max_vertex_attributes", 17, 16, "`model` of `Far`");
            Ok(())
        });
    }
}

fn strides_and_offsets_stop_at_the_devices_limits(device: &Device) -> Outcome {
    let (stride, offset) = (device.limits().max_vertex_stride, device.limits().max_vertex_offset);
    let past = |limit: u32| (limit + 1).next_multiple_of(4);
    let result = build(device, past(stride), POSITION);
    assert_limit(result, "max_vertex_stride", past(stride), stride, "`mesh`");
    let result = build(device, 12, Attribute { offset: past(offset), ..POSITION });
    assert_limit(result, "max_vertex_offset", past(offset), offset, "POSITION");

    // AMD takes any offset, and a buffer that large would show no more.
    let (stride, offset) = (stride as usize / 4, offset.min(1 << 20) as usize / 4);
    let mut floats = vec![0.0; offset + stride + 3];
    floats[offset..][..3].copy_from_slice(&position(0));
    floats[offset + stride..].copy_from_slice(&position(1));
    let bytes = device.buffer(&floats)?.cast::<u8>()?;
    let attribute = Attribute { offset: offset as u32 * 4, ..POSITION };
    let pipeline = build(device, stride as u32 * 4, attribute)?;
    let fetched = Fetched::by(device, &pipeline, 2, |bound| bound.draw([&bytes]).map(drop))?;
    fetched.assert_mesh(&[0, 1], |_| [1.0; 4]);
    Ok(())
}

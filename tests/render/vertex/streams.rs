//! The ways to spread typed vertices over buffers.

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Mat4, Vec3};
use lockstride::{Device, Draw, DrawArgs, ErrorKind, PerInstance, Vertex};

use super::probe::{Fetched, colour, points, position, probes};
use crate::harness::{Outcome, assert_fails};

on_both_backends! {
    interleaved,
    several_buffers_draw_as_far_as_the_shortest,
    planar_blocks_are_slices_of_one_buffer,
    instances_start_at_the_first_instance,
    bare_values_may_advance_by_instance,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(super) struct Coloured {
    colour: [f32; 4],
    #[vertex(skip)]
    id: u32,
    position: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(super) struct Position {
    position: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(super) struct Tint(#[vertex(name = "colour")] [f32; 4]);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
#[vertex(instance)]
pub(super) struct Instance {
    #[vertex(location = 4)]
    model: Mat4,
    colour: [f32; 4],
}

probes! {
    Interleaved: "tests/render/vertex/shaders/mesh.vert", input: Coloured;
    Separate: "tests/render/vertex/shaders/mesh.vert", input: (Tint, Position);
    Bare: "tests/render/vertex/shaders/mesh.vert", input: ([f32; 3], [f32; 4]);
    Instanced: "tests/render/vertex/shaders/instanced.vert", input: (Position, Instance);
    BareInstanced: "tests/render/vertex/shaders/instanced.vert",
        input: (Vec3, PerInstance<Mat4>, PerInstance<[f32; 4]>);
}

const ROWS: [u32; 7] = [0, 1, 2, 3, 4, 5, 6];

fn model(row: u32) -> Mat4 {
    Mat4::from_cols_array(&std::array::from_fn(|index| (index as u32 * 3 + row) as f32))
}

#[track_caller]
fn assert_instances(fetched: &Fetched, rows: &[u32]) {
    let expected = Vec::from_iter(rows.iter().flat_map(|&row| [(row, 0), (row, 1)]));
    assert_result_eq!(fetched.drawn(), expected);
    for (row, vertex) in expected {
        let moved = model(row) * Vec3::from(position(vertex)).extend(1.0);
        assert_result_eq!(fetched.floats(row, vertex, 0), moved.to_array());
        assert_result_eq!(fetched.floats(row, vertex, 1), colour(row));
    }
}

fn interleaved(device: &Device) -> Outcome {
    let vertices = ROWS.map(|id| Coloured { colour: colour(id), id, position: position(id) });
    let vertices = device.buffer(&vertices)?;
    let pipeline = device.pipeline(Interleaved, &points())?;
    Fetched::by(device, &pipeline, 2, |b| b.draw(&vertices).map(drop))?.assert_mesh(&ROWS, colour);
    Ok(())
}

fn several_buffers_draw_as_far_as_the_shortest(device: &Device) -> Outcome {
    let positions = device.buffer(&ROWS.map(|row| Position { position: position(row) }))?;
    let tints = device.buffer(&ROWS.map(colour).map(Tint)[..4])?;
    let pipeline = device.pipeline(Separate, &points())?;
    let fetched = Fetched::by(device, &pipeline, 2, |bound| {
        let too_far = bound.draw(Draw::new((&tints, &positions)).range(0..5));
        assert_fails(too_far, ErrorKind::OutOfRange, &["0..5", "the 4 of"]);
        bound.draw((&tints, &positions)).map(drop)
    })?;
    fetched.assert_mesh(&ROWS[..4], colour);
    Ok(())
}

fn planar_blocks_are_slices_of_one_buffer(device: &Device) -> Outcome {
    let (positions, colours) = (ROWS.map(position), ROWS.map(colour));
    let bytes = device.buffer(&[cast_slice::<_, u8>(&positions), cast_slice(&colours)].concat())?;
    let positions = bytes.slice(..84)?.cast::<[f32; 3]>()?;
    let colours = bytes.slice(84..)?.cast::<[f32; 4]>()?;
    let pipeline = device.pipeline(Bare, &points())?;
    let fetched = Fetched::by(device, &pipeline, 2, |b| b.draw((&positions, &colours)).map(drop))?;
    fetched.assert_mesh(&ROWS, colour);
    Ok(())
}

fn instances_start_at_the_first_instance(device: &Device) -> Outcome {
    let positions = device.buffer(&[0, 1].map(|row| Position { position: position(row) }))?;
    let instances = ROWS.map(|row| Instance { model: model(row), colour: colour(row) });
    let instances = device.buffer(&instances)?;
    let streams = (&positions, &instances);
    let indices = device.buffer(&[1u16, 0])?;
    let args = DrawArgs { vertex_count: 2, instance_count: 2, first_vertex: 0, first_instance: 5 };
    let args = device.buffer(&[args])?;
    let pipeline = device.pipeline(Instanced, &points())?;

    assert_instances(&Fetched::by(device, &pipeline, 2, |b| b.draw(streams).map(drop))?, &ROWS);
    let direct = Draw::new(streams).instances(5..7);
    let indexed = Draw::indexed(streams, &indices).instances(5..7);
    for fetched in [
        Fetched::by(device, &pipeline, 2, |bound| bound.draw(direct).map(drop))?,
        Fetched::by(device, &pipeline, 2, |bound| bound.draw(indexed).map(drop))?,
        Fetched::by(device, &pipeline, 2, |bound| bound.draw_indirect(streams, &args).map(drop))?,
    ] {
        assert_instances(&fetched, &[5, 6]);
    }
    Ok(())
}

fn bare_values_may_advance_by_instance(device: &Device) -> Outcome {
    let positions = device.buffer(&[0, 1].map(position).map(Vec3::from))?;
    let models = device.buffer(&ROWS.map(model).map(PerInstance))?;
    let colours = device.buffer(&ROWS.map(colour).map(PerInstance))?;
    let pipeline = device.pipeline(BareInstanced, &points())?;
    let draw = Draw::new((&positions, &models, &colours)).instances(2..5);
    assert_instances(&Fetched::by(device, &pipeline, 2, |b| b.draw(draw).map(drop))?, &[2, 3, 4]);
    Ok(())
}

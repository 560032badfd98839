//! Instances, indirect draws, `draw_many` and draws that merge.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    the_first_instance_counts_direct_or_indirect,
    indirect_draws_take_each_element,
    indexed_indirect_draws_take_each_element: INDEXED_INDIRECT,
    compute_writes_vertices_and_arguments,
    draw_many_gives_each_part_its_own_data,
    draw_many_draws_nothing_if_one_part_is_wrong,
    every_draw_of_a_run_is_made_in_order,
    a_run_keeps_each_draws_instances_together,
    an_outer_draw_keeps_what_the_inner_one_sets,
    draw_id_counts_parts_and_never_merged_draws: DRAW_PARAMETERS,
);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
#[vertex(instance)]
struct Instance {
    extra: u32,
}

// Instance `i` writes pixel `i`.
program! {
    struct PlotInstances {
        vertex: inline r"#version 450
            in uint value;
            in uint extra;
            flat out uint carried;
            void main() {
                carried = value + extra;
                gl_PointSize = 1;
                gl_Position = vec4((gl_InstanceIndex + 0.5) / 4 - 1, 0, 0, 1);
            }",
        fragment: "tests/render/fixtures/value.frag",
        input: (Number, Instance),
    }
}

program! {
    struct PlotDrawId {
        vertex: inline r"#version 460
            in uint value;
            flat out uint carried;
            void main() {
                carried = value + gl_DrawID;
                gl_PointSize = 1;
                gl_Position = vec4((gl_VertexIndex + 0.5) / 4 - 1, 0, 0, 1);
            }",
        fragment: "tests/render/fixtures/value.frag",
        input: Number,
    }
}

fn tens(device: &Device) -> Result<Buffer<Number>> {
    device.buffer(&numbers([10, 20, 30, 40, 50, 60, 70, 80]))
}

fn instances(device: &Device) -> Result<Buffer<Instance>> {
    device.buffer(&[0, 1, 2, 3, 4, 5, 6, 7].map(|row| Instance { extra: 100 * row }))
}

fn args(vertices: Range<u32>) -> DrawArgs {
    let vertex_count = vertices.len() as u32;
    DrawArgs { vertex_count, instance_count: 1, first_vertex: vertices.start, first_instance: 0 }
}

/// The row that `draw` makes with `pipeline`.
fn row<P: Program>(
    device: &Device,
    pipeline: &Pipeline<P>,
    draw: impl for<'a, 'b> FnOnce(&'a mut Bound<'b, P>) -> Result<&'a mut Bound<'b, P>>,
) -> Result<Vec<u32>> {
    draw_row(device, device.encoder(), |pass| draw(&mut pass.bind(pipeline)?).map(drop))
}

fn the_first_instance_counts_direct_or_indirect(device: &Device) -> Outcome {
    let pipeline = device.pipeline(PlotInstances, &row_desc())?;
    let (streams, index) = ((&tens(device)?, &instances(device)?), device.buffer(&[0_u16])?);
    let indirect =
        device.buffer(&[DrawArgs { instance_count: 2, first_instance: 5, ..args(0..1) }])?;
    for got in [
        row(device, &pipeline, |b| b.draw(Draw::new(streams).range(0..1).instances(5..7)))?,
        row(device, &pipeline, |b| b.draw(Draw::indexed(streams, &index).instances(5..7)))?,
        row(device, &pipeline, |b| b.draw_indirect(streams, &indirect))?,
    ] {
        assert_result_eq!(got, [0, 0, 0, 0, 0, 510, 610, 0]);
    }
    Ok(())
}

fn indirect_draws_take_each_element(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, tens(device)?);
    let none = DrawArgs { instance_count: 0, ..args(0..8) };
    let all = [args(0..1), args(1..3), none, args(4..4), args(6..7)];
    let (buffer, wanted) = (device.buffer(&all)?, [0, 20, 30, 0, 0, 0, 70, 0]);
    assert_result_eq!(
        row(device, &plot, |b| b.draw_indirect(&vertices, buffer.slice(1..)?))?,
        wanted
    );
    let transient = row(device, &plot, |b| {
        let args = b.transient(&all[1..])?;
        b.draw_indirect(&vertices, args)
    })?;
    assert_result_eq!(transient, wanted);
    Ok(())
}

fn indexed_indirect_draws_take_each_element(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, tens(device)?);
    let args = device.buffer(&[(0, 1, 0), (1, 2, -3)].map(
        |(first_index, index_count, base_vertex)| DrawIndexedArgs {
            index_count,
            instance_count: 1,
            first_index,
            base_vertex,
            first_instance: 0,
        },
    ))?;
    for indices in [
        IndexBuffer::from(device.buffer(&[7_u8, 3, 5])?),
        device.buffer(&[7_u16, 3, 5])?.into(),
        device.buffer(&[7_u32, 3, 5])?.into(),
    ] {
        let mesh = Draw::indexed(&vertices, &indices);
        let got = row(device, &plot, |b| b.draw_indexed_indirect(mesh, &args))?;
        assert_result_eq!(got, [10, 0, 30, 0, 0, 0, 0, 80], "{indices:?}");
    }
    Ok(())
}

#[derive(Bindings)]
struct Survivors {
    args: StorageMut<DrawArgs>,
    values: StorageMut<u32>,
}

program! {
    struct KeepOdd {
        compute: inline r"#version 450
            layout(local_size_x = 8) in;
            buffer Args { uint vertexCount, instanceCount, firstVertex, firstInstance; } args;
            buffer Values { uint values[]; };
            void main() {
                uint value = gl_LocalInvocationIndex;
                if (value % 2 == 1) values[atomicAdd(args.vertexCount, 1)] = value;
            }",
        bindings: Survivors,
    }
}

fn compute_writes_vertices_and_arguments(device: &Device) -> Outcome {
    let (args, values) = (device.buffer(&[args(0..0)])?, device.buffer(&[99; 8])?);
    let survivors = Survivors { args: StorageMut::new(&args), values: StorageMut::new(&values) };
    let keep_odd = device.pipeline(KeepOdd, &PipelineDesc::compute())?;
    let plot = device.pipeline(Plot, &row_desc())?;
    let mut encoder = device.encoder();
    encoder.compute(&keep_odd)?.group_once(&survivors)?.dispatch([1; 3])?;
    let mut got = draw_row(device, encoder, |pass| {
        pass.bind(&plot)?.draw_indirect(&values.cast()?, &args).map(drop)
    })?;
    got[..4].sort();
    assert_result_eq!(got, [1, 3, 5, 7, 0, 0, 0, 0]);
    Ok(())
}

fn draw_many_gives_each_part_its_own_data(device: &Device) -> Outcome {
    let pipeline = device.pipeline(PlotInstances, &row_desc())?;
    let streams = (&tens(device)?, &instances(device)?);
    let parts = [Part::new(2..3).instances(0..1), Part::new(1..1), Part::new(0..1).instances(3..5)];
    let got = row(device, &pipeline, |b| b.draw_many(streams, parts))?;
    assert_result_eq!(got, [30, 0, 0, 310, 410, 0, 0, 0]);
    for indices in [
        IndexBuffer::from(device.buffer(&[0_u8, 6, 5, 4])?.slice(1..)?),
        device.buffer(&[0_u16, 6, 5, 4])?.slice(1..)?.into(),
    ] {
        let (mesh, parts) = (Draw::indexed(streams, &indices), parts.map(|p| p.base_vertex(-1)));
        let got = row(device, &pipeline, |b| b.draw_many(mesh, parts))?;
        assert_result_eq!(got, [40, 0, 0, 360, 460, 0, 0, 0], "{indices:?}");
    }
    Ok(())
}

fn draw_many_draws_nothing_if_one_part_is_wrong(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, tens(device)?);
    let got = row(device, &plot, |bound| {
        let parts = [Part::new(0..2), Part::new(7..9)];
        assert_fails(bound.draw_many(&vertices, parts), ErrorKind::OutOfRange, &["7..9"]);
        bound.draw_many(&vertices, [Part::new(4..5)])
    })?;
    assert_result_eq!(got, [0, 0, 0, 0, 50, 0, 0, 0]);
    Ok(())
}

/// The side of the square that [`Scatter`] draws to.
const SIDE: u32 = 256;

// A vertex's value is a pixel, and each instance moves on by one. The pixel says who wrote it.
program! {
    struct Scatter {
        vertex: inline r"#version 450
            in uint value;
            flat out uint carried;
            void main() {
                uint pixel = value + gl_InstanceIndex;
                carried = 4 * gl_VertexIndex + gl_InstanceIndex + 1;
                gl_PointSize = 1;
                gl_Position = vec4((vec2(pixel % 256, pixel / 256) + 0.5) / vec2(128, -128) + vec2(-1, 1), 0, 1);
            }",
        fragment: "tests/render/fixtures/value.frag",
        input: Number,
    }
}

fn every_draw_of_a_run_is_made_in_order(device: &Device) -> Outcome {
    assert_runs_are_drawn(device, [0..1, 1..2])
}

fn a_run_keeps_each_draws_instances_together(device: &Device) -> Outcome {
    assert_runs_are_drawn(device, [0..2, 1..3])
}

/// Draws runs of several lengths, with and without indices, for each range of instances.
fn assert_runs_are_drawn(device: &Device, instances: [Range<u32>; 2]) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(8);
    let kinds =
        [false, true].map(|indexed| instances.clone().map(|instances| (indexed, instances)));
    // The longest is more than either backend puts in one multi-draw.
    let runs = [1, 2, 7, 2100].into_iter().flat_map(|len| {
        let mut kinds = kinds.concat();
        rng.shuffle(&mut kinds);
        kinds.into_iter().map(move |kind| (len, kind))
    });
    let draws = Vec::from_iter(runs.flat_map(|(len, kind)| vec![kind; len]));
    // A draw has a pixel of its own, and one that the draws next to it may also write.
    let shared = 3 * draws.len() as u32;
    let vertices = (0..draws.len() as u32).flat_map(|n| [3 * n, shared + n - rng.u32(..=n.min(2))]);
    let vertices = Vec::from_iter(vertices.map(|value| Number { value }));
    // Indices run the other way, so that they matter.
    let indices = Vec::from_iter((0..vertices.len() as u16).rev());

    let target = device.texture(&TextureDesc::target(Format::R32Uint, [SIDE; 2]))?;
    let (pipeline, mut encoder) = (device.pipeline(Scatter, &row_desc())?, device.encoder());
    let buffers = (device.buffer(&vertices)?, device.buffer(&indices)?);
    let mut pass = encoder.render(target.keep())?;
    let (mut bound, mut wanted) = (pass.bind(&pipeline)?, vec![0; (SIDE * SIDE) as usize]);
    for (own, (indexed, instances)) in (0..).step_by(2).zip(draws) {
        let mesh = Draw::indexed(&buffers.0, indexed.then_some(&buffers.1));
        let mut draw = mesh.range(own..own + 2);
        if indexed {
            let first = rng.u32(..indices.len() as u32 - 1);
            let base_vertex = own as i32 - i32::from(indices[first as usize + 1]);
            draw = mesh.range(first..first + 2).base_vertex(base_vertex);
        }
        bound.draw(draw.instances(instances.clone()))?;
        for (instance, vertex) in
            instances.flat_map(|instance| [(instance, own), (instance, own + 1)])
        {
            let pixel = vertices[vertex as usize].value + instance;
            wanted[pixel as usize] = 4 * vertex + instance + 1;
        }
    }
    drop(pass);
    let got = read_texture::<u32>(device, encoder, &target)?;
    let wrong = (0..).zip(got.into_iter().zip(wanted)).find(|(_, (got, wanted))| got != wanted);
    assert_result_eq!(wrong, None, "a pixel, what it has, and what it should have");
    Ok(())
}

fn an_outer_draw_keeps_what_the_inner_one_sets(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, tens(device)?);
    let (odd, last) = (device.buffer(&[1_u16, 3, 5])?, device.buffer(&[7_u8])?);
    let inner = Draw::indexed(&vertices, &odd).range(1..3).base_vertex(-1);
    let (outer, absent) = (Draw::new(inner), None::<&Buffer<u8>>);
    for (got, drawn) in [
        (row(device, &plot, |b| b.draw(outer))?, &[2, 4][..]),
        (row(device, &plot, |b| b.draw(Draw::indexed(outer, absent)))?, &[2, 4]),
        (row(device, &plot, |b| b.draw(outer.range(0..1)))?, &[0]),
        (row(device, &plot, |b| b.draw(outer.base_vertex(0)))?, &[3, 5]),
        (row(device, &plot, |b| b.draw(Draw::new(inner.instances(0..0))))?, &[]),
        (row(device, &plot, |b| b.draw(Draw::indexed(inner, &last)))?, &[7]),
        (
            row(device, &plot, |b| {
                b.draw_many(Draw::new(Draw::indexed(&vertices, &odd)), [Part::ALL])
            })?,
            &[1, 3, 5],
        ),
    ] {
        let value = |pixel| if drawn.contains(&pixel) { 10 * (pixel + 1) } else { 0 };
        assert_result_eq!(got, Vec::from_iter((0..ROW).map(value)));
    }
    Ok(())
}

fn draw_id_counts_parts_and_never_merged_draws(device: &Device) -> Outcome {
    let (pipeline, vertices) = (device.pipeline(PlotDrawId, &row_desc())?, tens(device)?);
    let ranges = [0..1, 1..3, 3..3, 3..4];
    let indices = device.buffer(&[0_u16, 1, 2, 3])?;
    for indices in [None, Some(&indices)] {
        let mesh = Draw::indexed(&vertices, indices);
        let singly = row(device, &pipeline, |bound| {
            ranges.iter().try_fold(bound, |bound, range| bound.draw(mesh.range(range.clone())))
        })?;
        assert_result_eq!(singly[..4], [10, 20, 30, 40]);
        let many = row(device, &pipeline, |b| b.draw_many(mesh, ranges.clone().map(Part::new)))?;
        assert_result_eq!(many[..4], [10, 21, 31, 43]);
    }
    let args = device.buffer(&ranges.map(args))?;
    assert_result_eq!(
        row(device, &pipeline, |b| b.draw_indirect(&vertices, &args))?[..4],
        [10, 21, 31, 43]
    );
    Ok(())
}

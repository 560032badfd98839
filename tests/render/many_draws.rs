//! Instances, indirect draws, `draw_many` and draws that merge.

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
    consecutive_draws_keep_their_ranges_and_order,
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

fn args(vertices: std::ops::Range<u32>) -> DrawArgs {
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
        assert_eq!(got, [0, 0, 0, 0, 0, 510, 610, 0]);
    }
    Ok(())
}

fn indirect_draws_take_each_element(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, tens(device)?);
    let none = DrawArgs { instance_count: 0, ..args(0..8) };
    let all = [args(0..1), args(1..3), none, args(4..4), args(6..7)];
    let (buffer, wanted) = (device.buffer(&all)?, [0, 20, 30, 0, 0, 0, 70, 0]);
    assert_eq!(row(device, &plot, |b| b.draw_indirect(&vertices, buffer.slice(1..)?))?, wanted);
    let transient = row(device, &plot, |b| {
        let args = b.transient(&all[1..])?;
        b.draw_indirect(&vertices, args)
    })?;
    assert_eq!(transient, wanted);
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
        assert_eq!(got, [10, 0, 30, 0, 0, 0, 0, 80], "{indices:?}");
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
    assert_eq!(got, [1, 3, 5, 7, 0, 0, 0, 0]);
    Ok(())
}

fn draw_many_gives_each_part_its_own_data(device: &Device) -> Outcome {
    let pipeline = device.pipeline(PlotInstances, &row_desc())?;
    let streams = (&tens(device)?, &instances(device)?);
    let parts = [Part::new(2..3).instances(0..1), Part::new(1..1), Part::new(0..1).instances(3..5)];
    let got = row(device, &pipeline, |b| b.draw_many(streams, parts))?;
    assert_eq!(got, [30, 0, 0, 310, 410, 0, 0, 0]);
    for indices in [
        IndexBuffer::from(device.buffer(&[0_u8, 6, 5, 4])?.slice(1..)?),
        device.buffer(&[0_u16, 6, 5, 4])?.slice(1..)?.into(),
    ] {
        let (mesh, parts) = (Draw::indexed(streams, &indices), parts.map(|p| p.base_vertex(-1)));
        let got = row(device, &pipeline, |b| b.draw_many(mesh, parts))?;
        assert_eq!(got, [40, 0, 0, 360, 460, 0, 0, 0], "{indices:?}");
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
    assert_eq!(got, [0, 0, 0, 0, 50, 0, 0, 0]);
    Ok(())
}

fn consecutive_draws_keep_their_ranges_and_order(device: &Device) -> Outcome {
    let pipeline = device.pipeline(PlotInstances, &row_desc())?;
    let streams = (&tens(device)?, &instances(device)?);
    let indices = device.buffer(&[0_u16, 1, 2, 3, 4, 5, 6, 7])?;
    let mut rng = fastrand::Rng::with_seed(8);
    // Runs of every length, some longer than one multi-draw may be.
    for longest in [1, 3, 20, 5000] {
        let mut wanted = [0; 8];
        let got = row(device, &pipeline, |bound| {
            for _ in 0..6 {
                let (instance, indexed) = (rng.u32(0..8), rng.bool());
                for _ in 0..rng.u32(longest / 2..=longest) {
                    let (first, base) = (rng.u32(0..4), if indexed { rng.u32(0..5) } else { 0 });
                    let draw = Draw::indexed(streams, indexed.then_some(&indices));
                    let draw = draw.range(first..first + 1).instances(instance..instance + 1);
                    bound.draw(draw.base_vertex(base as i32))?;
                    wanted[instance as usize] = 10 * (first + base + 1) + 100 * instance;
                }
            }
            Ok(bound)
        })?;
        assert_eq!(got, wanted, "runs of up to {longest}");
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
        assert_eq!(singly[..4], [10, 20, 30, 40]);
        let many = row(device, &pipeline, |b| b.draw_many(mesh, ranges.clone().map(Part::new)))?;
        assert_eq!(many[..4], [10, 21, 31, 43]);
    }
    let args = device.buffer(&ranges.map(args))?;
    assert_eq!(
        row(device, &pipeline, |b| b.draw_indirect(&vertices, &args))?[..4],
        [10, 21, 31, 43]
    );
    Ok(())
}

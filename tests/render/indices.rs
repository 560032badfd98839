//! Indexed draws. Each is compared with the same vertices, gathered here and drawn without indices.

use lockstride::Topology::*;
use lockstride::*;

use crate::harness::{Image, Outcome, assert_fails, run};
use crate::topologies::{Dot, Flat, SIZE, desc, picture, picture_of};

/// Makes each `fn name<I>` a test of all three index types, and of `u8` where it must be widened.
macro_rules! for_each_index_type {
    ($($name:ident $(: $capability:ident)?,)*) => {
        mod each_type {
            use super::*;
            $(fn $name(device: &Device) -> Outcome {
                super::$name::<u8>(device)?;
                super::$name::<u16>(device)?;
                super::$name::<u32>(device)?;
                let plain = DeviceDesc::default().optional_extensions(false);
                run(device.adapter().api.into(), plain, |device| {
                    let needs = Capabilities::empty() $(| Capabilities::$capability)?;
                    if device.capabilities().contains(needs) { super::$name::<u8>(device) } else { Ok(()) }
                });
                Ok(())
            })*
            on_both_backends! { $($name $(: $capability)?,)* }
        }
    };
}

for_each_index_type! {
    one_of_three_indices_is_rewritten_between_passes,
    ranges_and_slices_start_at_any_index,
    the_base_vertex_is_signed,
    restart_splits_a_strip,
    indices_may_be_optional_transient_or_untyped,
    many_parts_share_the_indices,
    a_loop_of_indices_closes,
    reaching_past_the_buffers_is_safe,
    indirect_draws_read_the_same_indices: INDEXED_INDIRECT,
}

on_both_backends! {
    without_restart_the_largest_index_is_a_vertex,
    lists_cannot_restart,
}

/// The same indices in a wider type, restarts included.
pub(crate) fn widened<I: Index + From<u8>>(indices: &[u8]) -> Vec<I> {
    indices
        .iter()
        .map(|&index| if index == u8::RESTART { I::RESTART } else { index.into() })
        .collect()
}

/// Scattered vertices, and a pipeline for lists of them.
struct Mesh<'a> {
    device: &'a Device,
    dots: Vec<Dot>,
    vertices: Buffer<Dot>,
    list: Pipeline<Flat>,
}

impl<'a> Mesh<'a> {
    fn new(device: &'a Device, count: usize) -> Result<Self> {
        let (dots, list) = (Dot::scattered(count), device.pipeline(Flat, &desc(Triangles))?);
        Ok(Self { device, vertices: device.buffer(&dots)?, dots, list })
    }

    fn indices<I: Index + From<u8>>(&self, indices: &[u8]) -> Result<Buffer<I>> {
        self.device.buffer(&widened(indices))
    }

    #[track_caller]
    fn assert_shows(&self, image: &Image, triangles: &[u32]) {
        let corners = triangles.iter().copied();
        image.assert_close(&picture_of(self.device, &self.list, &self.dots, corners).unwrap());
    }

    #[track_caller]
    fn assert_draws(&self, geometry: impl Geometry<Dot>, triangles: &[u32]) {
        self.assert_shows(&picture(self.device, &self.list, geometry).unwrap(), triangles);
    }
}

fn one_of_three_indices_is_rewritten_between_passes<I: Index + From<u8>>(
    device: &Device,
) -> Outcome {
    let mesh = Mesh::new(device, 8)?;
    let indices = mesh.indices::<I>(&[5, 1, 3])?;
    let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, SIZE))?;
    let mut encoder = device.encoder();
    let draw = |encoder: &mut Encoder| {
        let clear = target.clear([0.0, 0.0, 0.0, 1.0]);
        encoder.render(clear)?.bind(&mesh.list)?.draw(Draw::indexed(&mesh.vertices, &indices))?;
        encoder.read_texture(&target)
    };
    let before = draw(&mut encoder)?;
    encoder.write_buffer(&indices.slice(1..2)?, &[6.into()])?;
    let (after, stored) = (draw(&mut encoder)?, encoder.read_buffer(&indices)?);
    device.submit(encoder)?;
    mesh.assert_shows(&Image { size: SIZE, pixels: before.wait(device)? }, &[5, 1, 3]);
    mesh.assert_shows(&Image { size: SIZE, pixels: after.wait(device)? }, &[5, 6, 3]);
    assert_result!(stored.wait(device)? == widened::<I>(&[5, 6, 3]));
    Ok(())
}

fn ranges_and_slices_start_at_any_index<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 13)?;
    let order = [7, 2, 9, 0, 12, 5, 3, 11, 1, 8, 4];
    let indices = mesh.indices::<I>(&order)?;
    for first in 0..5 {
        let wanted = widened(&order[first as usize..][..6]);
        mesh.assert_draws(Draw::indexed(&mesh.vertices, &indices).range(first..first + 7), &wanted);
        mesh.assert_draws(
            Draw::indexed(&mesh.vertices, indices.slice(first as usize..)?).range(0..6),
            &wanted,
        );
    }
    mesh.assert_draws(Draw::indexed(&mesh.vertices, indices.slice(3..)?).range(2..5), &[5, 3, 11]);
    mesh.assert_draws(Draw::indexed(&mesh.vertices, indices.slice(3..3)?), &[]);
    Ok(())
}

fn the_base_vertex_is_signed<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 310)?;
    let all = Draw::indexed(&mesh.vertices, mesh.indices::<I>(&[3, 4, 5])?);
    mesh.assert_draws(all.clone().base_vertex(-3), &[0, 1, 2]);
    // The sum does not wrap at the width of the index.
    mesh.assert_draws(all.base_vertex(300), &[303, 304, 305]);
    Ok(())
}

fn restart_splits_a_strip<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 10)?;
    let strips = device.pipeline(Flat, &desc(TriangleStrip).primitive_restart(true))?;
    let indices = mesh.indices::<I>(&[0, 1, 2, 3, u8::RESTART, 4, 5, 6, 7])?;
    // Restarts are found before the base vertex is added.
    for base in [0, 2] {
        let draw = Draw::indexed(&mesh.vertices, &indices).base_vertex(base as i32);
        let four_triangles = [0, 1, 2, 1, 3, 2, 4, 5, 6, 5, 7, 6].map(|index| index + base);
        mesh.assert_shows(&picture(device, &strips, draw)?, &four_triangles);
    }
    Ok(())
}

fn without_restart_the_largest_index_is_a_vertex(device: &Device) -> Outcome {
    let body = |device: &Device| {
        let mesh = Mesh::new(device, 65536)?;
        let strips = device.pipeline(Flat, &desc(TriangleStrip))?;
        let restarting = device.pipeline(Flat, &desc(TriangleStrip).primitive_restart(true))?;
        for (pipeline, largest, indices) in [
            (&strips, 255, IndexBuffer::from(mesh.indices::<u8>(&[0, 1, 255, 3])?)),
            (&strips, 65535, mesh.indices::<u16>(&[0, 1, 255, 3])?.into()),
            // Nor does a narrower type's largest index restart a wider one.
            (&restarting, 255, device.buffer(&[0u16, 1, 255, 3])?.into()),
            (&restarting, 65535, device.buffer(&[0u32, 1, 65535, 3])?.into()),
        ] {
            let drawn = picture(device, pipeline, Draw::indexed(&mesh.vertices, indices))?;
            mesh.assert_shows(&drawn, &[0, 1, largest, 1, 3, largest]);
        }
        Ok(())
    };
    run(device.adapter().api.into(), DeviceDesc::default().optional_extensions(false), body);
    body(device)
}

fn lists_cannot_restart(device: &Device) -> Outcome {
    for topology in [Points, Lines, Triangles] {
        let refused = device.pipeline(Flat, &desc(topology).primitive_restart(true));
        assert_fails(refused, ErrorKind::Topology, &["restart", &format!("{topology:?}")]);
    }
    Ok(())
}

fn indices_may_be_optional_transient_or_untyped<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 6)?;
    let indices = mesh.indices::<I>(&[4, 0, 2])?;
    for (indices, wanted) in [(Some(&indices), &[4, 0, 2][..]), (None, &[0, 1, 2, 3, 4, 5])] {
        mesh.assert_draws(Draw::indexed(&mesh.vertices, indices), wanted);
    }
    let untyped = IndexBuffer::new(&indices.cast()?, I::TYPE)?;
    mesh.assert_draws(Draw::indexed(&mesh.vertices, untyped), &[4, 0, 2]);
    let transient = Image::draw(device, SIZE, |pass| {
        let indices = pass.transient(&widened::<I>(&[1, 4, 0, 2]))?.slice(1..)?;
        pass.bind(&mesh.list)?.draw(Draw::indexed(&mesh.vertices, indices)).map(drop)
    })?;
    mesh.assert_shows(&transient, &[4, 0, 2]);
    Ok(())
}

fn many_parts_share_the_indices<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 12)?;
    let all = Draw::indexed(&mesh.vertices, mesh.indices::<I>(&[0, 9, 2, 4, 7, 1, 3])?.slice(1..)?);
    let parts = [Part::new(3..6).base_vertex(-1), Part::new(0..3).base_vertex(2)];
    let drawn =
        Image::draw(device, SIZE, |pass| pass.bind(&mesh.list)?.draw_many(all, parts).map(drop))?;
    mesh.assert_shows(&drawn, &[6, 0, 2, 11, 4, 6]);
    Ok(())
}

fn a_loop_of_indices_closes<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 12)?;
    let draw = Draw::indexed(&mesh.vertices, mesh.indices::<I>(&[0, 9, 2, 4, 7, 1, 3])?);
    let [loops, strips] =
        [LineLoop, LineStrip].map(|topology| device.pipeline(Flat, &desc(topology)));
    picture(device, &loops?, draw.range(1..6).base_vertex(1))?.assert_close(&picture_of(
        device,
        &strips?,
        &mesh.dots,
        [10, 3, 5, 8, 2, 10],
    )?);
    Ok(())
}

fn reaching_past_the_buffers_is_safe<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 3)?;
    let all = Draw::indexed(&mesh.vertices, mesh.indices::<I>(&[0, 1, 2, 0, 200, u8::RESTART])?);
    for base in [0, -100, i32::MAX, i32::MIN] {
        picture(device, &mesh.list, all.clone().base_vertex(base))?;
    }
    let past = picture(device, &mesh.list, all.clone().range(3..7));
    assert_fails(past, ErrorKind::OutOfRange, &["indices 3..7", "the 6 of"]);
    mesh.assert_draws(all.range(0..3), &[0, 1, 2]);
    Ok(())
}

fn indirect_draws_read_the_same_indices<I: Index + From<u8>>(device: &Device) -> Outcome {
    let mesh = Mesh::new(device, 10)?;
    let strips = device.pipeline(Flat, &desc(TriangleStrip).primitive_restart(true))?;
    let all =
        Draw::indexed(&mesh.vertices, mesh.indices::<I>(&[9, 3, 4, 5, u8::RESTART, 6, 7, 8])?);
    let args = DrawIndexedArgs {
        index_count: 7,
        instance_count: 1,
        first_index: 1,
        base_vertex: -3,
        first_instance: 0,
    };
    let drawn = Image::draw(device, SIZE, |pass| {
        let args = pass.transient(&[args])?;
        pass.bind(&strips)?.draw_indexed_indirect(all, args).map(drop)
    })?;
    mesh.assert_shows(&drawn, &[0, 1, 2, 3, 4, 5]);
    Ok(())
}

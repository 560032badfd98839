//! Dropping, forgetting and mixing up handles, and reading what was never written.

use std::any::Any;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;
use crate::probe::{Probe, probed};

on_both_backends!(
    groups_views_and_slices_own_what_they_refer_to,
    forgotten_guards_and_encoders_do_no_harm,
    a_new_mesh_is_not_mistaken_for_a_dropped_one,
    indices_past_the_vertices_are_safe,
    new_resources_read_as_zeros_in_reused_memory,
    what_belongs_to_another_device_is_refused,
    what_belongs_to_another_encoder_is_refused,
    an_unsubmitted_readback_is_an_error,
);

probed!(
    a_dropped_object_waits_for_older_encoders_and_the_gpu,
    pending_uploads_hold_what_they_fill,
    transient_memory_is_recycled,
    buffers_are_never_pooled,
    survivors_of_the_device_are_inert,
);

#[test]
fn everything_drops_in_any_order_with_work_in_flight() {
    // Each number picks one of the 24 orders of four things.
    for (backend, mut order) in BACKENDS.into_iter().flat_map(|b| (0..24).map(move |n| (b, n))) {
        Probe::run(backend, |device, probe| {
            probe.state().slow = true;
            let (mut surface, buffer) = (probe.surface(&device)?, device.buffer(&[RED])?);
            let pipeline = device.pipeline(Tinted, &rgba8_desc())?;
            let (frame, mut encoder) = (surface.acquire(&device)?.unwrap(), device.encoder());
            let mut pass = encoder.render(frame.clear(BLACK))?;
            pass.bind(&pipeline)?.group_once(&Tint::new(&buffer))?.draw(Draw::count(3))?;
            drop(pass);
            device.submit(encoder)?;
            frame.present()?;

            let mut things: Vec<Box<dyn Any>> =
                vec![Box::new(device), Box::new(surface), Box::new(pipeline), Box::new(buffer)];
            for left in (1..=4).rev() {
                drop(things.remove(order % left));
                order /= left;
                things
                    .iter()
                    .filter_map(|thing| thing.downcast_ref())
                    .try_for_each(Device::poll)?;
            }
            Ok(())
        });
    }
}

fn groups_views_and_slices_own_what_they_refer_to(device: &Device) -> Outcome {
    let desc = TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]).array(2);
    let view = device.texture_with(&desc, &[RED, GREEN].map(rgba8))?.layer(1)?;
    let group = device.group(&Source::nearest(device, &view)?)?;
    let slice = device.buffer(&[1, 2, 3])?.slice(2..)?;
    drop(view);
    device.wait()?;
    // These would take the place of anything freed.
    let _others = (device.texture(&desc)?, device.buffer(&[0; 3])?);
    let blit = device.pipeline(Textured, &rgba8_desc())?;
    let image = Image::draw(device, [1, 1], |pass| {
        pass.bind(&blit)?.group(&group)?.draw(Draw::count(3))?;
        drop((blit, group));
        device.wait()
    })?;
    assert_result_eq!(image.pixels, [rgba8(GREEN)]);
    assert_result_eq!(read_buffer(device, device.encoder(), &slice)?, [3]);
    Ok(())
}

fn forgotten_guards_and_encoders_do_no_harm(device: &Device) -> Outcome {
    let (plot, row) = (device.pipeline(Plot, &row_desc())?, row_target(device)?);
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let sums = device.buffer(&[1])?;
    let operands = Operands::new(&device.buffer(&[2])?, &sums);
    let record = || -> Result<Encoder> {
        let mut encoder = device.encoder();
        let mut compute = encoder.compute(&accumulate)?;
        compute.group_once(&operands)?.dispatch([1; 3])?;
        std::mem::forget(compute);
        let mut pass = encoder.render(row.keep())?;
        pass.push_scope("never closed")?;
        pass.bind(&plot)?.draw(&sums.cast()?)?;
        std::mem::forget(pass);
        Ok(encoder)
    };
    drop(record()?);
    device.submit(record()?)?;
    std::mem::forget(record()?);
    assert_result_eq!(read_texture::<u32>(device, record()?, &row)?[0], 17);
    Ok(())
}

fn a_new_mesh_is_not_mistaken_for_a_dropped_one(device: &Device) -> Outcome {
    let (plot, row) = (device.pipeline(Plot, &row_desc())?, row_target(device)?);
    for mesh in 0..4 {
        let (vertices, indices) =
            (device.buffer(&numbers([mesh + 1; 4]))?, device.buffer(&[mesh])?);
        let mut encoder = device.encoder();
        encoder.render(row.keep())?.bind(&plot)?.draw(Draw::indexed(&vertices, &indices))?;
        device.submit(encoder)?;
        drop((vertices, indices));
        device.wait()?;
    }
    assert_result_eq!(read_texture::<u32>(device, device.encoder(), &row)?[..5], [1, 2, 3, 4, 0]);

    // The same goes for targets, textures, samplers, groups and pipelines.
    for color in [RED, GREEN, BLUE] {
        let desc = TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]);
        let image = Image::draw(device, [1, 1], |pass| {
            let source = Source::nearest(device, &device.texture_with(&desc, &rgba8(color))?)?;
            let blit = device.pipeline(Textured, &rgba8_desc())?;
            pass.bind(&blit)?.group(&device.group(&source)?)?.draw(Draw::count(3)).map(drop)
        })?;
        assert_result_eq!(image.pixels, [rgba8(color)]);
        device.wait()?;
    }
    Ok(())
}

fn indices_past_the_vertices_are_safe(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, device.buffer(&numbers([7; 4]))?);
    let _neighbour = device.buffer(&[99; 64])?;
    let indices = device.buffer(BufferDesc::new(&[0, 5, 1 << 28, u32::MAX - 1]).label("wild"))?;
    let row = draw_row(device, device.encoder(), |pass| {
        let (mut bound, mesh) = (pass.bind(&plot)?, Draw::indexed(&vertices, &indices));
        assert_fails(bound.draw(mesh.range(2..5)), ErrorKind::OutOfRange, &["2..5", "wild"]);
        for base_vertex in [i32::MIN, -1, i32::MAX, 0] {
            bound.draw(mesh.base_vertex(base_vertex))?;
        }
        let far = DrawArgs {
            vertex_count: 9,
            instance_count: 1,
            first_vertex: 1 << 30,
            first_instance: 0,
        };
        let args = bound.transient(&[far])?;
        bound.draw_indirect(&vertices, args)?.draw(mesh.range(0..1)).map(drop)
    })?;
    assert_result!(row[0] == 7 && row.iter().all(|value| matches!(value, 0 | 7)), "{row:?}");

    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let (sums, after) = (device.buffer(&[0; 4])?, device.buffer(&[5; 4])?);
    let mut encoder = device.encoder();
    let operands = Operands::new(&vertices.cast()?, &sums);
    encoder.compute(&accumulate)?.group_once(&operands)?.dispatch([4096, 1, 1])?;
    assert_result_eq!(read_buffer(device, encoder, &after)?, [5; 4]);
    Ok(())
}

fn new_resources_read_as_zeros_in_reused_memory(device: &Device) -> Outcome {
    let desc = TextureDesc::target(Format::Rgba8Unorm, [32, 32]);
    for _ in 0..3 {
        let buffer = device.buffer(BufferDesc::<u8>::zeroed(4093))?;
        let (texture, resolved) = (device.texture(&desc.array(2).mips(2))?, device.texture(&desc)?);
        let (small, multisampled) = (texture.mip(1)?, device.texture(&desc.samples(4))?);
        let mut encoder = device.encoder();
        encoder.render(multisampled.keep().resolve(&resolved))?;
        let readbacks = [
            encoder.read_buffer(&buffer)?,
            encoder.read_texture(&small)?,
            encoder.read_texture(&resolved)?,
        ];
        encoder.write_buffer(&buffer, &[0xFF; 4093])?;
        for target in [&small, &multisampled, &resolved] {
            encoder.render(target.clear(WHITE))?;
        }
        device.submit(encoder)?;
        for readback in readbacks {
            assert!(readback.wait(device)?.iter().all(|&byte| byte == 0));
        }
        drop((buffer, texture, small, multisampled, resolved));
        device.wait()?;
    }
    Ok(())
}

fn what_belongs_to_another_device_is_refused(device: &Device) -> Outcome {
    #[track_caller]
    fn foreign<T>(result: Result<T>) {
        assert_fails(result, ErrorKind::Foreign, &["another device"]);
    }
    let other = Device::headless(Backend::from(device.adapter().api))?;
    let [(words, texture, sampler, plot), (ours, target, own_sampler, own_plot)] = [&other, device]
        .map(|d| {
            let (words, texture) =
                (d.buffer(&[0_u32; 4]).unwrap(), rgba8_target(d, [2, 2]).unwrap());
            (
                words,
                texture,
                d.sampler(&SamplerDesc::LINEAR).unwrap(),
                d.pipeline(Plot, &row_desc()).unwrap(),
            )
        });
    foreign(device.group(&Operands::new(&words, &ours)));
    foreign(device.group(&Source { source: <Sampler2D>::new(&texture, &own_sampler) }));
    foreign(device.group(&Source { source: <Sampler2D>::new(&target, &sampler) }));

    let mut encoder = device.encoder();
    foreign(encoder.write_buffer(&words, &[1]));
    foreign(encoder.copy_buffer(&words, &ours));
    foreign(encoder.copy_buffer(&ours, &words));
    foreign(encoder.read_buffer(&words));
    foreign(encoder.write_texture(&texture, &[0_u32; 4]));
    foreign(encoder.read_texture::<u8>(&texture));
    foreign(encoder.copy_texture(&target, &texture));
    foreign(encoder.copy_buffer_to_texture(&words, &target, target.region(0)));
    foreign(encoder.copy_texture_to_buffer(&texture, texture.region(0), &ours));
    foreign(encoder.generate_mips(&texture));
    foreign(encoder.render(texture.keep()));
    foreign(encoder.compute(&other.pipeline(Accumulate, &PipelineDesc::compute())?));
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    foreign(encoder.compute(&accumulate)?.group(&other.group(&Operands::new(&words, &words))?));
    foreign(encoder.compute(&accumulate)?.group_once(&Operands::new(&ours, &words)));
    let readback = encoder.read_buffer(&ours)?;
    draw_row(device, encoder, |pass| {
        foreign(pass.bind(&plot));
        let (mut bound, vertices) = (pass.bind(&own_plot)?, ours.cast::<Number>()?);
        foreign(bound.draw(&words.cast()?));
        foreign(bound.draw(Draw::indexed(&vertices, &words)));
        foreign(bound.draw_many(Draw::indexed(&vertices, &words), [Part::ALL]));
        foreign(bound.draw_indirect(&vertices, &words.cast()?));
        Ok(())
    })?;
    foreign(readback.wait(&other));
    foreign(readback.is_ready(&other));
    foreign(device.submit(other.encoder()));
    assert_usable(&other)?;
    Ok(assert_usable(device)?)
}

fn what_belongs_to_another_encoder_is_refused(device: &Device) -> Outcome {
    let (plot, buffer) = (device.pipeline(Plot, &row_desc())?, device.buffer(&[RED])?);
    let tinted = device.pipeline(Tinted, &rgba8_desc())?;
    // The second round reuses the first one's recordings and memory.
    let mut stale = Vec::new();
    for _ in 0..2 {
        let mut maker = device.encoder();
        stale.push((maker.transient(&numbers([1]))?, maker.transient(&[RED])?));
        for &(vertices, color) in &stale {
            let (mut encoder, tint) = (device.encoder(), Tint { tint: Uniform::transient(color) });
            assert_fails(device.group(&tint), ErrorKind::Foreign, &["transient"]);
            assert_fails(encoder.copy_buffer(color, &buffer), ErrorKind::Foreign, &["transient"]);
            draw_row(device, encoder, |pass| {
                assert_fails(pass.bind(&plot)?.draw(vertices), ErrorKind::Foreign, &["transient"]);
                Ok(())
            })?;
            Image::draw(device, [1, 1], |pass| {
                assert_fails(
                    pass.bind(&tinted)?.group_once(&tint),
                    ErrorKind::Foreign,
                    &["transient"],
                );
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn an_unsubmitted_readback_is_an_error(device: &Device) -> Outcome {
    let (buffer, mut open, mut discarded) =
        (device.buffer(&[4])?, device.encoder(), device.encoder());
    let (early, never) = (open.read_buffer(&buffer)?, discarded.read_buffer(&buffer)?);
    drop(discarded);
    for readback in [&early, &never] {
        assert_fails(readback.wait(device), ErrorKind::NotSubmitted, &[]);
        assert_fails(readback.is_ready(device), ErrorKind::NotSubmitted, &[]);
    }
    device.submit(open)?;
    assert_result_eq!(early.wait(device)?, [4]);
    assert_fails(never.wait(device), ErrorKind::NotSubmitted, &[]);
    Ok(())
}

fn a_dropped_object_waits_for_older_encoders_and_the_gpu(device: Device, probe: &Probe) -> Outcome {
    probe.state().slow = true;
    let bytes = || (device.memory().bytes, device.memory().waiting_bytes);
    let (buffer, mut older) = (device.buffer(&[3_u8; 1024])?, device.encoder());
    let readback = older.read_buffer(&buffer)?;
    assert_eq!(bytes(), (1024, 0));
    // The encoder counts no reference, so this is the last.
    drop(buffer);
    let _newer = device.encoder();
    device.wait()?;
    assert_eq!(bytes(), (1024, 1024), "an older encoder is open");
    device.submit(older)?;
    assert!(!readback.is_ready(&device)?);
    assert_eq!(bytes(), (1024, 1024), "its work has not finished");
    assert_result_eq!(readback.wait(&device)?, [3; 1024]);
    assert_eq!(bytes(), (0, 0), "a newer encoder holds nothing back");
    Ok(())
}

fn pending_uploads_hold_what_they_fill(device: Device, probe: &Probe) -> Outcome {
    probe.state().slow = true;
    drop(device.texture_with(&TextureDesc::sampled(Format::R8Uint, [4, 4]), &[1_u8; 16])?);
    drop(device.encoder());
    device.poll()?;
    assert_eq!(device.memory().waiting_bytes, 16);
    device.wait()?;
    assert_eq!(device.memory().objects, 0);
    Ok(())
}

fn transient_memory_is_recycled(device: Device, probe: &Probe) -> Outcome {
    let mut counts = Vec::new();
    for round in 0..6 {
        let mut encoder = device.encoder();
        encoder.transient(&[0_u8; 1000])?;
        assert_eq!(device.memory().pooled_bytes, 0);
        if round % 2 == 0 {
            device.submit(encoder)?;
        } else {
            drop(encoder)
        }
        device.wait()?;
        counts.push((probe.alive(), device.memory().pooled_bytes));
    }
    assert!(counts[0].1 >= 1000 && counts.iter().all(|&count| count == counts[0]), "{counts:?}");
    // Memory that nothing asks for any more goes back by itself.
    (0..100).try_for_each(|_| device.submit(device.encoder()).map(drop))?;
    assert_eq!(device.memory().pooled_bytes, 0);
    Ok(())
}

fn buffers_are_never_pooled(device: Device, _: &Probe) -> Outcome {
    let (a, b) = (device.buffer(&[1_u8, 2])?, device.buffer(&[3_u8])?);
    assert_ne!(a.object()?.handle, b.object()?.handle);
    assert_eq!(a.object()?.handle, a.slice(1..)?.object()?.handle);
    assert_eq!([&a, &b, &a.slice(1..)?].map(Buffer::byte_offset), [0, 0, 1]);
    Ok(())
}

fn survivors_of_the_device_are_inert(device: Device, probe: &Probe) -> Outcome {
    let (loader, plot) = (device.loader(), device.pipeline(Plot, &row_desc())?);
    let (vertices, row) = (device.buffer(&numbers([1]))?, row_target(&device)?);
    let group = device.group(&Tint::new(&device.buffer(&[RED])?))?;
    device.wait()?;
    let mut encoder = device.encoder();
    encoder.write_buffer(&vertices, &numbers([2]))?;
    encoder.transient(&[0])?;
    let readback = encoder.read_buffer(&vertices)?;
    encoder.render(row.keep())?;
    let mut pass = encoder.render(row.keep())?;
    drop(device);
    // Only the encoder's recorder and its three pieces of mapped memory may be left.
    assert!(probe.alive() <= 4, "{} objects are left", probe.alive());

    let transient = pass.transient(&numbers([3]))?;
    pass.bind(&plot)?.draw(&vertices)?.draw(transient)?;
    drop(pass);
    assert_fails(encoder.read_buffer(&vertices), ErrorKind::DeviceLost, &["dropped"]);
    assert_fails(loader.buffer(&[1]), ErrorKind::DeviceLost, &["dropped"]);
    assert_fails(row_target(&loader), ErrorKind::DeviceLost, &["dropped"]);
    assert_fails(row.view(Dimension::D2Array, .., ..), ErrorKind::DeviceLost, &["dropped"]);
    assert_fails(vertices.object(), ErrorKind::DeviceLost, &["dropped"]);
    loader.encoder().render(row.keep())?;
    assert_eq!(loader.memory(), Memory::default());

    let successor = Device::headless(Backend::from(loader.adapter().api))?;
    assert_fails(readback.wait(&successor), ErrorKind::Foreign, &[]);
    assert_fails(successor.submit(encoder), ErrorKind::Foreign, &[]);
    drop((group, plot, vertices, row, readback));
    Ok(assert_usable(&successor)?)
}

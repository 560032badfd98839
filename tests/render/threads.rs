//! Recording and loading on other threads.

use std::sync::mpsc;
use std::thread;

use lockstride::*;

use crate::fixtures::stamp::*;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    encoders_record_side_by_side,
    an_encoder_moves_between_threads,
    a_loader_thread_works_while_frames_are_submitted,
    a_thread_makes_a_material_while_the_device_is_blocked,
    threads_make_pipelines_while_the_device_draws,
    making_a_pipeline_elsewhere_runs_no_shader,
    a_thread_makes_pipelines_for_every_kind_of_target,
);

/// What may cross threads.
const _: () = {
    const fn shared<T: Send + Sync + Clone>() {}
    const fn sent<T: Send>() {}
    shared::<(Loader, Buffer<Number>, Texture, Sampler, Group<Tint>, Pipeline<Flat>, Error)>();
    sent::<(Encoder, Readback<u8>, Timer, Timing, Transient<u8>)>();
};

/// What may not. For a type that is `Send`, the marker could not be inferred.
const _: [fn(); 2] = {
    trait NotSend<Marker> {
        fn check() {}
    }
    impl<T> NotSend<()> for T {}
    impl<T: Send> NotSend<u8> for T {}
    [<Device as NotSend<_>>::check, <Surface as NotSend<_>>::check]
};

fn encoders_record_side_by_side(device: &Device) -> Outcome {
    let (plot, row) = (device.pipeline(Plot, &row_desc())?, row_target(device)?);
    let loader = device.loader();
    // Each thread covers a shorter start of the row, so the order of submission shows.
    let record = |thread: u32| -> Result<Encoder> {
        let mut encoder = loader.encoder();
        for round in 0..=20 {
            let vertices = loader.buffer(&numbers([100 * thread + round; 8]))?;
            encoder
                .render(row.keep())?
                .bind(&plot)?
                .draw(&vertices.slice(2 * thread as usize..)?)?;
        }
        Ok(encoder)
    };
    let encoders = thread::scope(|scope| {
        [0, 1, 2, 3].map(|thread| scope.spawn(move || record(thread))).map(|t| t.join().unwrap())
    });
    encoders.into_iter().try_for_each(|encoder| device.submit(encoder?).map(drop))?;
    let got = read_texture::<u32>(device, device.encoder(), &row)?;
    assert_result_eq!(got, [320, 320, 220, 220, 120, 120, 20, 20]);
    Ok(())
}

fn an_encoder_moves_between_threads(device: &Device) -> Outcome {
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let sums = device.buffer(&[0])?;
    let group = device.group(&Operands::new(&device.buffer(&[1])?, &sums))?;
    let mut encoder = device.encoder();
    for _ in 0..3 {
        let (accumulate, group) = (accumulate.clone(), group.clone());
        let step = move || -> Result<Encoder> {
            encoder.compute(&accumulate)?.group(&group)?.dispatch([1; 3])?;
            Ok(encoder)
        };
        encoder = thread::spawn(step).join().unwrap()?;
    }
    // The last handles go on a thread with no context.
    thread::spawn(move || drop((accumulate, group))).join().unwrap();
    assert_result_eq!(read_buffer(device, encoder, &sums)?, [13]);
    Ok(())
}

fn a_loader_thread_works_while_frames_are_submitted(device: &Device) -> Outcome {
    let (loader, (sender, receiver)) = (device.loader(), mpsc::sync_channel(4));
    let loading = thread::spawn(move || -> Result<()> {
        for asset in 0..60_u8 {
            // Some are large enough to be staged on their own, and some are never used.
            let side = if asset % 20 == 0 { 512 } else { 4 };
            let texels = vec![asset; (side * side) as usize];
            let desc = TextureDesc::sampled(Format::R8Unorm, [side, side]).all_mips();
            drop((loader.buffer(&texels)?, loader.texture(&desc)?));
            let smallest = loader.texture_with(&desc, &texels)?.mip(desc.mips - 1)?;
            sender.send((asset, loader.buffer(&texels)?, smallest)).unwrap();
        }
        Ok(())
    });
    let mut count = 0;
    for (asset, buffer, texture) in receiver {
        let mut encoder = device.encoder();
        let texel = encoder.read_texture::<u8>(&texture)?;
        assert_result_eq!(
            read_buffer(device, encoder, &buffer.slice(buffer.len() - 1..)?)?,
            [asset]
        );
        assert_result_eq!(texel.wait(device)?, [asset]);
        count += 1;
    }
    loading.join().unwrap()?;
    device.wait()?;
    assert_eq!((count, device.memory().objects), (60, 0));
    Ok(())
}

fn a_thread_makes_a_material_while_the_device_is_blocked(device: &Device) -> Outcome {
    let (textured, group) = elsewhere(device, |loader| -> Result<_> {
        let desc = TextureDesc::sampled(Format::Rgba8Unorm, [2, 1]);
        let texture = loader.texture_with(&desc, &[rgba8(RED), rgba8(GREEN)])?;
        let source = Sampler2D::new(&texture, &loader.sampler(&SamplerDesc::NEAREST)?);
        Ok((loader.pipeline(Textured, &rgba8_desc())?, loader.group(&Source { source })?))
    })?;
    let image = Image::draw(device, [4, 1], |pass| {
        pass.bind(&textured)?.group(&group)?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(image.pixels, [RED, RED, GREEN, GREEN].map(rgba8));
    Ok(())
}

fn threads_make_pipelines_while_the_device_draws(device: &Device) -> Outcome {
    let (loader, (sender, made)) = (&device.loader(), mpsc::channel());
    let mut count = 0;
    thread::scope(|scope| {
        // More than OpenGL has compilers for, so that some wait their turn.
        for (thread, sender) in std::iter::repeat_n(sender, 10).enumerate() {
            let values = [1, 2].map(|round| 10 * thread as u32 + round);
            scope.spawn(move || {
                values.map(|value| drop(sender.send((value, stamp(loader, value)))))
            });
        }
        made.into_iter().try_for_each(|(value, stamp)| {
            count += 1;
            assert_stamps(device, &stamp?, value)
        })
    })?;
    device.wait()?;
    assert_eq!((count, device.memory().objects), (20, 0));
    Ok(())
}

/// OpenGL's compilers draw and dispatch nothing with each, to have the driver finish it.
fn making_a_pipeline_elsewhere_runs_no_shader(device: &Device) -> Outcome {
    let sums = device.buffer(&[0])?;
    let group = device.group(&Operands::new(&device.buffer(&[1])?, &sums))?;
    for expected in [1, 4] {
        let made = elsewhere(device, |it| it.pipeline(Accumulate, &PipelineDesc::compute()))?;
        let mut encoder = device.encoder();
        encoder.compute(&made)?.group(&group)?.dispatch([1; 3])?;
        assert_result_eq!(read_buffer(device, encoder, &sums)?, [expected]);
    }
    Ok(())
}

/// Those draws must be valid too.
fn a_thread_makes_pipelines_for_every_kind_of_target(device: &Device) -> Outcome {
    use Format::*;
    let plot = elsewhere(device, |loader| {
        let blended = PipelineDesc::new(TargetFormats::new([Bgra8Srgb, Depth32FloatStencil8]));
        let sampled = PipelineDesc::new(TargetFormats::new([Rgba8Unorm]).with_samples(4));
        let shadow = PipelineDesc::new(TargetFormats::new([Depth32Float]));
        for desc in [blended.blend(Blend::ALPHA), sampled, shadow] {
            loader.pipeline(Flat, &desc)?;
        }
        loader.pipeline(Plot, &row_desc())
    })?;
    let vertices = device.buffer(&numbers([5; 8]))?;
    let row = draw_row(device, device.encoder(), |it| it.bind(&plot)?.draw(&vertices).map(drop))?;
    assert_result_eq!(row, [5; 8]);
    Ok(())
}

#[test]
fn dropping_the_device_stops_compiling_threads_with_an_error() {
    for backend in BACKENDS {
        let errors = DriverErrors::default();
        let device = open(backend, &errors.watch(DeviceDesc::default().pipeline_cache([])));
        let (sender, started) = mpsc::sync_channel(0);
        let threads = [(); 3].map(|()| {
            let (loader, sender) = (device.loader(), sender.clone());
            thread::spawn(move || -> Result<()> {
                loop {
                    let tint = Tint::new(&loader.buffer(&[RED])?);
                    let made = (stamp(&loader, 1)?, loader.sampler(&SamplerDesc::LINEAR)?);
                    drop((made, loader.group(&tint)?, loader.pipeline_cache()?));
                    let _ = sender.send(());
                }
            })
        });
        drop(sender);
        started.iter().take(9).for_each(|()| device.poll().unwrap());
        drop((started, device));
        for thread in threads {
            assert_fails(thread.join().unwrap(), ErrorKind::DeviceLost, &["dropped"]);
        }
        errors.assert_none();
    }
}

#[test]
fn dropping_the_device_stops_busy_threads_with_an_error() {
    for backend in BACKENDS {
        let errors = DriverErrors::default();
        let device = open(backend, &errors.watch(DeviceDesc::default()));
        let plot = device.pipeline(Plot, &row_desc()).unwrap();
        // Until the receiver goes, it keeps the threads from outrunning the device.
        let (sender, started) = mpsc::sync_channel(0);
        let threads = [(); 3].map(|()| {
            let (loader, plot, sender) = (device.loader(), plot.clone(), sender.clone());
            thread::spawn(move || -> Result<()> {
                loop {
                    let (row, vertices) = (row_target(&loader)?, loader.buffer(&numbers([1]))?);
                    let mut encoder = loader.encoder();
                    encoder.write_buffer(&vertices, &numbers([2]))?;
                    encoder.render(row.keep())?.bind(&plot)?.draw(&vertices)?;
                    let _ = sender.send(());
                }
            })
        });
        drop(sender);
        started.iter().take(30).for_each(|()| device.poll().unwrap());
        drop((started, device, plot));
        for thread in threads {
            assert_fails(thread.join().unwrap(), ErrorKind::DeviceLost, &["dropped"]);
        }
        errors.assert_none();
    }
}

#[test]
fn devices_on_one_thread_do_not_disturb_each_other() -> Outcome {
    let errors = DriverErrors::default();
    let backends = [Backend::Gl, Backend::Gl, Backend::Vulkan];
    let mut devices =
        Vec::from(backends.map(|backend| open(backend, &errors.watch(DeviceDesc::default()))));
    while let Some(last) = devices.pop() {
        // Equal steps in turn give equal OpenGL names to different objects.
        let all = Vec::from_iter(devices.iter().chain([&last]).zip(1..));
        let buffers = Vec::from_iter(all.iter().map(|(device, value)| device.buffer(&[*value])));
        all.iter().try_for_each(|(device, _)| assert_usable(device))?;
        for ((device, value), buffer) in all.into_iter().zip(buffers) {
            assert_result_eq!(read_buffer(device, device.encoder(), &buffer?)?, [value]);
        }
        // It goes while another device's context is current.
        devices.iter().try_for_each(assert_usable)?;
    }
    errors.assert_none();
    Ok(())
}

//! Running out of memory, and losing the device or the window.

use std::collections::BTreeSet;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;
use crate::probe::{Plant, Probe, probed};

probed!(
    new_resources_keep_their_contents_through_failed_submits,
    a_failed_call_leaves_its_encoder_usable,
    an_outdated_window_is_configured_again,
    a_lost_window_is_an_error_and_a_new_one_works,
    a_frame_is_no_use_once_it_is_gone,
    a_frame_can_only_be_drawn_to,
    a_readback_fails_once_the_device_is_lost,
    a_reset_that_no_call_reports_is_noticed,
);

/// Makes every kind of fallible call to the backend, and checks what comes of it.
fn scene(device: &Device, probe: &Probe) -> Result<()> {
    let mut surface = probe.surface(device)?;
    let blit = device.pipeline(Textured, &rgba8_desc())?;
    let desc = TextureDesc::sampled(Format::Rgba8Unorm, [2, 2]).all_mips();
    let texture = device.texture_with(&desc, &[rgba8(GREEN); 4])?;
    let group = device.group(&Source::nearest(device, &texture.mip(1)?)?)?;
    let (target, large) = (rgba8_target(device, [2, 2])?, device.buffer(&vec![7_u8; 1 << 18])?);

    let frame = surface.acquire(device)?.expect("the window has an area");
    let mut encoder = device.encoder();
    encoder.write_buffer(&large, &[1])?;
    for target in [&frame, &target] {
        encoder.render(target.clear(RED))?.bind(&blit)?.group(&group)?.draw(Draw::count(3))?;
    }
    let (pixels, bytes) =
        (encoder.read_texture::<[u8; 4]>(&target)?, encoder.read_buffer(&large.slice(..2)?)?);
    device.submit(encoder)?;
    frame.present()?;
    assert_result_eq!(
        (pixels.wait(device)?, bytes.wait(device)?),
        (vec![rgba8(GREEN); 4], vec![1, 7])
    );
    Ok(())
}

/// Fails each call of the scene in turn, on a new device, and lets `afterwards` look at it.
fn fail_each_call(backend: Backend, kind: ErrorKind, afterwards: fn(&Device, &Probe) -> Outcome) {
    let mut calls = BTreeSet::new();
    for turn in 0.. {
        let mut failed = None;
        Probe::run(backend, |device, probe| {
            // Otherwise the calls would depend on how soon the GPU finishes.
            probe.state().slow = true;
            probe.state().fault = Some((turn, kind));
            let result = scene(&device, probe);
            failed = probe.state().failed;
            match failed {
                None => return Ok(result?),
                // A recorder that cannot be emptied is replaced, and the caller need not know.
                Some("reset") if result.is_ok() => {}
                Some(_) => assert_fails(result, kind, &["made to fail"]),
            }
            afterwards(&device, probe)
        });
        let Some(call) = failed else { break };
        calls.insert(call);
    }
    let made = ["buffer", "mapped", "texture", "view", "sampler", "layout", "group", "pipeline"];
    assert!(made.iter().all(|what| calls.contains(&*format!("create_{what}"))), "{calls:?}");
    assert!(calls.is_superset(&["submit", "configure", "acquire", "present"].into()), "{calls:?}");
}

#[test]
fn out_of_memory_anywhere_leaves_the_device_working() {
    for backend in BACKENDS {
        fail_each_call(backend, ErrorKind::OutOfMemory, |device, probe| {
            scene(device, probe)?;
            device.wait()?;
            // Only the layout of the scene's group stays.
            assert_eq!((device.memory().objects, device.memory().bytes), (1, 0));
            Ok(())
        });
    }
}

#[test]
fn a_device_lost_anywhere_fails_every_later_call() {
    for backend in BACKENDS {
        fail_each_call(backend, ErrorKind::DeviceLost, |device, probe| {
            assert_fails(scene(device, probe), ErrorKind::DeviceLost, &[]);
            assert_fails(device.submit(device.encoder()), ErrorKind::DeviceLost, &[]);
            assert_fails(device.poll(), ErrorKind::DeviceLost, &[]);
            assert_fails(device.wait(), ErrorKind::DeviceLost, &[]);
            Ok(())
        });
    }
}

fn fail_next(probe: &Probe, kind: ErrorKind) {
    probe.state().fault = Some((0, kind));
}

fn new_resources_keep_their_contents_through_failed_submits(
    device: Device,
    probe: &Probe,
) -> Outcome {
    for turn in 0.. {
        let desc = TextureDesc::sampled(Format::R32Uint, [1, 1]);
        let (buffer, texture) = (device.buffer(&[turn])?, device.texture_with(&desc, &[turn])?);
        drop(device.buffer(&[9])?);
        let mut encoder = device.encoder();
        encoder.write_buffer(&buffer, &[99])?;
        let readback = encoder.read_buffer(&buffer)?;
        probe.state().fault = Some((turn, ErrorKind::OutOfMemory));
        let submitted = device.submit(encoder);
        probe.state().fault = None;
        if submitted.is_ok() {
            assert_result!(turn >= 2 && readback.wait(&device)? == [99]);
            break;
        }
        // The encoder ran not at all, and the uploads are tried again.
        assert_fails(readback.wait(&device), ErrorKind::NotSubmitted, &[]);
        assert_result_eq!(read_buffer(&device, device.encoder(), &buffer)?, [turn]);
        assert_result_eq!(read_texture::<u32>(&device, device.encoder(), &texture)?, [turn]);
    }
    Ok(())
}

fn a_failed_call_leaves_its_encoder_usable(device: Device, probe: &Probe) -> Outcome {
    let plot = device.pipeline(Plot, &row_desc())?;
    let row = draw_row(&device, device.encoder(), |pass| {
        let mut bound = pass.bind(&plot)?;
        let vertices = bound.transient(&numbers([1, 2]))?;
        fail_next(probe, ErrorKind::OutOfMemory);
        assert_fails(bound.transient(&vec![0_u8; 1 << 20]), ErrorKind::OutOfMemory, &[]);
        let more = bound.transient(&numbers([3]))?;
        bound.draw(vertices)?.draw(more).map(drop)
    })?;
    assert_result_eq!(row[..3], [3, 2, 0]);
    Ok(())
}

fn submitted_readback(device: &Device) -> Result<Readback<u32>> {
    let mut encoder = device.encoder();
    let readback = encoder.read_buffer(&device.buffer(&[1])?)?;
    device.submit(encoder).map(|_| readback)
}

fn a_readback_fails_once_the_device_is_lost(device: Device, probe: &Probe) -> Outcome {
    let readback = submitted_readback(&device)?;
    // A wait may succeed on a device that is lost already.
    device.wait()?;
    fail_next(probe, ErrorKind::DeviceLost);
    assert_fails(device.poll(), ErrorKind::DeviceLost, &[]);
    assert_fails(readback.wait(&device), ErrorKind::DeviceLost, &[]);
    Ok(())
}

fn a_reset_that_no_call_reports_is_noticed(device: Device, probe: &Probe) -> Outcome {
    probe.state().slow = true;
    let readback = submitted_readback(&device)?;
    probe.state().plant = Some(Plant::Reset);
    assert_fails(readback.wait(&device), ErrorKind::DeviceLost, &["reset"]);
    Ok(())
}

#[test]
fn a_device_that_cannot_wait_leaks_what_the_gpu_may_use() -> Outcome {
    // What is leaked would outlast the other tests' drivers.
    with_env(&[], || {
        for backend in BACKENDS {
            let desc = DeviceDesc::default().validation(Validation::Off);
            let (device, probe) = Probe::open(backend, &desc)?;
            probe.state().slow = true;
            drop(submitted_readback(&device)?);
            let alive = probe.alive();
            probe.state().plant = Some(Plant::FailingWaits);
            drop(device);
            assert_eq!(probe.alive(), alive, "on {backend}");
        }
        Ok(())
    })
}

/// Whether a frame was shown.
fn show(device: &Device, surface: &mut Surface) -> Result<bool> {
    let Some(frame) = surface.acquire(device)? else { return Ok(false) };
    let mut encoder = device.encoder();
    encoder.render(frame.clear(BLUE))?;
    device.submit(encoder)?;
    frame.present().map(|()| true)
}

fn an_outdated_window_is_configured_again(device: Device, probe: &Probe) -> Outcome {
    let mut surface = probe.surface(&device)?;
    for (outdated, shown, configured) in
        [(0, true, 1), (0, true, 1), (1, true, 2), (u32::MAX, false, 3), (0, true, 4)]
    {
        probe.state().outdated = outdated;
        assert_eq!(show(&device, &mut surface)?, shown, "outdated {outdated} times");
        assert_eq!(probe.state().configured, configured);
    }
    // Only the newest two images are left.
    device.wait()?;
    assert_eq!(device.memory().objects, 2);
    Ok(())
}

fn a_lost_window_is_an_error_and_a_new_one_works(device: Device, probe: &Probe) -> Outcome {
    let mut surface = probe.surface(&device)?;
    let frame = surface.acquire(&device)?.unwrap();
    fail_next(probe, ErrorKind::SurfaceLost);
    assert_fails(frame.present(), ErrorKind::SurfaceLost, &["present"]);
    fail_next(probe, ErrorKind::SurfaceLost);
    assert_fails(show(&device, &mut surface), ErrorKind::SurfaceLost, &["configure"]);

    surface = probe.surface(&device)?;
    assert!(show(&device, &mut surface)?);
    fail_next(probe, ErrorKind::SurfaceLost);
    assert_fails(show(&device, &mut surface), ErrorKind::SurfaceLost, &["acquire"]);
    Ok(assert_usable(&device)?)
}

fn a_frame_is_no_use_once_it_is_gone(device: Device, probe: &Probe) -> Outcome {
    let mut surface = probe.surface(&device)?;
    let endings: [fn(Frame<'_>); 3] =
        [|f| f.present().unwrap(), |f| drop(f), |f| std::mem::forget(f)];
    for end in endings {
        let frame = surface.acquire(&device)?.unwrap();
        let (kept, mut late) = (Texture::clone(&frame), device.encoder());
        late.render(frame.clear(RED))?;
        end(frame);
        // By then the same image may belong to a later frame.
        assert!(show(&device, &mut surface)?);
        assert_fails(device.encoder().render(kept.keep()), ErrorKind::FrameExpired, &[]);
        let _later = surface.acquire(&device)?.unwrap();
        assert_fails(device.submit(late), ErrorKind::FrameExpired, &[]);
    }
    Ok(())
}

fn a_frame_can_only_be_drawn_to(device: Device, probe: &Probe) -> Outcome {
    let (mut surface, other) = (probe.surface(&device)?, rgba8_target(&device, [2, 2])?);
    let (frame, mut encoder) = (surface.acquire(&device)?.unwrap(), device.encoder());
    assert_fails(encoder.read_texture::<u8>(&frame), ErrorKind::Usage, &["frame"]);
    assert_fails(encoder.copy_texture(&other, &frame), ErrorKind::Usage, &["frame"]);
    assert_fails(device.group(&Source::nearest(&device, &frame)?), ErrorKind::Usage, &["frame"]);
    // A view would outlast the frame.
    assert_fails(frame.view(Dimension::D2Array, .., ..), ErrorKind::Usage, &["frame"]);
    Ok(())
}

//! What the core asks of a swapchain, seen through the probe's.

use lockstride::*;

use crate::fixtures::RED;
use crate::harness::{Outcome, assert_fails};
use crate::probe::{Probe, probed};

probed!(a_dropped_frame_makes_no_new_images, acquiring_waits_for_the_oldest_frame_in_flight);

fn a_dropped_frame_makes_no_new_images(device: Device, probe: &Probe) -> Outcome {
    let mut surface = probe.surface(&device)?;
    for round in 0..12 {
        let frame = surface.acquire(&device)?.expect("the window has an area");
        match round % 3 {
            0 => drop(frame),
            1 => std::mem::forget(frame),
            _ => frame.present()?,
        }
    }
    assert_eq!(probe.state().configured, 1);
    Ok(())
}

fn acquiring_waits_for_the_oldest_frame_in_flight(device: Device, probe: &Probe) -> Outcome {
    let desc = |frames| SurfaceDesc::new([2, 2]).frames_in_flight(frames);
    probe.state().slow = true;
    for frames in 1..=3 {
        let mut surface = probe.surface_with(&device, desc(frames))?;
        for earlier in 0..8 {
            let frame = surface.acquire(&device)?.expect("the window has an area");
            // Each frame leaves a buffer behind, which is freed once that frame is finished.
            let unfinished = u64::from(earlier.min(frames - 1));
            assert_eq!(device.memory().waiting_bytes / 1024, unfinished, "{earlier} of {frames}");
            let (mut encoder, buffer) = (device.encoder(), device.buffer(&[0_u8; 1024])?);
            encoder.write_buffer(&buffer, &[1])?;
            encoder.render(frame.clear(RED))?;
            drop(buffer);
            device.submit(encoder)?;
            frame.present()?;
        }
        device.wait()?;
    }
    for frames in [0, 4, u32::MAX] {
        let refused = probe.surface_with(&device, desc(frames));
        assert_fails(refused, ErrorKind::Size, &["1 to 3", &frames.to_string()]);
    }
    Ok(())
}

//! A Vulkan swapchain is made again once for each change, and not otherwise.

use lockstride::*;

use super::driver::{Gpu, script, with_gpus};
use crate::desktop::*;
use crate::harness::Outcome;

fn on_desktop(body: impl FnOnce(&Desktop) -> Outcome) -> Outcome {
    let gpu = Gpu::new(c"Fickle", ash::vk::PhysicalDeviceType::DISCRETE_GPU);
    with_gpus(&[gpu], || Desktop::run(Backend::Vulkan, body))
}

/// Shows 20 frames, and returns how many swapchains there have been.
fn swapchains_after_a_while(
    device: &Device,
    surface: &mut Surface,
) -> crate::common::Result<usize> {
    (0..20).try_for_each(|_| show(device, surface, 1.0))?;
    Ok(script().swapchains.len())
}

#[test]
fn one_that_is_suboptimal_from_the_start_is_kept_until_the_window_changes() -> Outcome {
    on_desktop(|desktop| {
        script().suboptimal = true;
        let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
        assert_eq!(swapchains_after_a_while(&device, &mut surface)?, 1);
        // The surface is not told.
        window.resize([200, 100])?;
        assert_eq!(swapchains_after_a_while(&device, &mut surface)?, 2);
        window.assert_shows(&picture([200, 100], 188, 255))
    })
}

#[test]
fn one_that_turns_suboptimal_is_replaced_once_each_time() -> Outcome {
    on_desktop(|desktop| {
        let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
        for (suboptimal, swapchains) in [(false, 1), (true, 2), (true, 2), (false, 2), (true, 3)] {
            script().suboptimal = suboptimal;
            assert_eq!(swapchains_after_a_while(&device, &mut surface)?, swapchains);
        }
        window.assert_shows(&picture(SIZE, 188, 255))
    })
}

#[test]
fn timeouts_and_dropped_frames_replace_nothing() -> Outcome {
    on_desktop(|desktop| {
        let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
        for _ in 0..4 {
            script().timeouts = 3;
            (0..3).for_each(|_| assert!(surface.acquire(&device).unwrap().is_none()));
            (0..5).try_for_each(|_| acquire(&device, &mut surface).map(drop))?;
            show(&device, &mut surface, 1.0)?;
        }
        assert_eq!(script().swapchains.len(), 1);
        window.assert_shows(&picture(SIZE, 188, 255))
    })
}

#[test]
fn each_frame_in_flight_adds_an_image() -> Outcome {
    on_desktop(|desktop| {
        for frames in 1..=3 {
            let desc = SurfaceDesc::new(SIZE).frames_in_flight(frames);
            let (_window, device, mut surface) = desktop.open(desc)?;
            show(&device, &mut surface, 0.0)?;
        }
        let images = std::mem::take(&mut script().swapchains);
        assert_eq!(images, [0, 1, 2].map(|more| images[0] + more));
        Ok(())
    })
}

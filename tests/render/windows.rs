//! Surfaces, judged by what the screen shows.

use std::sync::Arc;

use lockstride::*;

use crate::desktop::*;
use crate::harness::{Outcome, assert_fails};

/// Makes `name::gl` and `name::vk` tests of each `fn name(desktop: &Desktop) -> Outcome`.
macro_rules! in_windows {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn gl() -> super::Outcome {
                super::Desktop::run(lockstride::Backend::Gl, super::$name)
            }

            #[test]
            fn vk() -> super::Outcome {
                super::Desktop::run(lockstride::Backend::Vulkan, super::$name)
            }
        }
    )*};
}

in_windows! {
    a_frame_is_upright_and_encoded_as_asked,
    vsync_switches_off_and_on,
    resizing_skips_empty_sizes_and_resumes,
    a_resize_that_the_surface_has_not_heard_of_is_harmless,
    offscreen_passes_between_frames_leave_the_window_alone,
    one_device_draws_to_several_windows,
    dropped_and_forgotten_frames_show_nothing,
    an_expired_frame_is_refused,
    device_surface_and_window_drop_in_any_order,
    a_new_surface_or_device_takes_over_a_window,
    a_new_window_follows_one_of_the_other_backend,
    a_surface_may_be_made_before_the_last_is_dropped,
    misuse_is_an_error_and_drawing_goes_on,
    a_handle_without_its_optional_parts_opens,
    any_number_of_frames_in_flight_shows_the_last,
    frames_that_are_never_shown_take_no_more_memory,
}

// Windows has one display, and a window there stays with the API that first drew to it.
#[cfg(not(windows))]
in_windows! {
    a_window_passes_from_one_backend_to_the_other,
    a_window_of_another_display_is_refused,
    a_device_may_be_opened_before_the_last_is_dropped,
}

fn a_frame_is_upright_and_encoded_as_asked(desktop: &Desktop) -> Outcome {
    for (srgb, half) in [(true, 188), (false, 128)] {
        let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE).srgb(srgb))?;
        assert_eq!(surface.format().is_srgb(), srgb);
        show(&device, &mut surface, 0.0)?;
        window.assert_shows(&picture(SIZE, half, 0))?;
    }
    Ok(())
}

fn vsync_switches_off_and_on(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE).vsync(false))?;
    for (vsync, green) in [(false, 255), (true, 0), (false, 255)] {
        surface.set_vsync(vsync);
        // More frames than a swapchain has images, with no wait between them.
        (0..8).try_for_each(|_| show(&device, &mut surface, 0.5))?;
        show(&device, &mut surface, f32::from(green) / 255.0)?;
        window.assert_shows(&picture(SIZE, 188, green))?;
    }
    Ok(())
}

fn resizing_skips_empty_sizes_and_resumes(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    for size in [SIZE, [800, 600], [0, 0], [800, 0], [1, 1], [640, 480]] {
        surface.resize(size);
        if size.contains(&0) {
            assert!(surface.acquire(&device)?.is_none());
            continue;
        }
        window.resize(size)?;
        show(&device, &mut surface, 1.0)?;
        // The only pixel of the smallest window has its centre on the corner: either colour is right.
        if size != [1, 1] {
            window.assert_shows(&picture(size, 188, 255))?;
        }
        assert_eq!(acquire(&device, &mut surface)?.size(), size);
    }
    Ok(())
}

fn a_resize_that_the_surface_has_not_heard_of_is_harmless(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    for size in [[200, 100], [32, 32]] {
        let frame = acquire(&device, &mut surface)?;
        window.resize(size)?;
        device.submit(record(&device, &frame, 0.0)?)?;
        frame.present()?;
        show(&device, &mut surface, 0.0)?;
        surface.resize(size);
        show(&device, &mut surface, 1.0)?;
        window.assert_shows(&picture(size, 188, 255))?;
    }
    Ok(())
}

fn offscreen_passes_between_frames_leave_the_window_alone(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    let offscreen = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [8, 8]))?;
    for size in [SIZE, [200, 100]] {
        device.submit(record(&device, &offscreen, 0.0)?)?;
        window.resize(size)?;
        surface.resize(size);
        let frame = acquire(&device, &mut surface)?;
        device.submit(record(&device, &frame, 1.0)?)?;
        // This pass leaves a small scissor and no channel to write.
        let masked = PipelineDesc::new(offscreen.formats()).write_mask(Channels::empty());
        let (pipeline, mut encoder) = (device.pipeline(Corner, &masked)?, device.encoder());
        encoder.render(offscreen.keep())?.bind(&pipeline)?.draw(Draw::count(3))?;
        device.submit(encoder)?;
        frame.present()?;
        window.assert_shows(&picture(size, 188, 255))?;
    }
    Ok(())
}

fn one_device_draws_to_several_windows(desktop: &Desktop) -> Outcome {
    let (left, device, mut first) = desktop.open(SurfaceDesc::new(SIZE))?;
    let right = desktop.server.window(100, [40, 80])?;
    let mut second = device.surface(right.clone(), &SurfaceDesc::new([40, 80]).srgb(false))?;
    for _ in 0..4 {
        let (a, b) = (acquire(&device, &mut first)?, acquire(&device, &mut second)?);
        device.submit(record(&device, &a, 0.0)?)?;
        device.submit(record(&device, &b, 1.0)?)?;
        b.present()?;
        a.present()?;
    }
    left.assert_shows(&picture(SIZE, 188, 0))?;
    right.assert_shows(&picture([40, 80], 128, 255))?;

    // The device does not depend on the window that it was opened for.
    drop((first, left));
    show(&device, &mut second, 0.0)?;
    right.assert_shows(&picture([40, 80], 128, 0))
}

fn dropped_and_forgotten_frames_show_nothing(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    show(&device, &mut surface, 0.0)?;
    for round in 0..12 {
        let frame = acquire(&device, &mut surface)?;
        if round % 3 != 0 {
            device.submit(record(&device, &frame, 0.5)?)?;
        }
        if round % 2 == 0 { drop(frame) } else { std::mem::forget(frame) }
    }
    device.wait()?;
    window.assert_shows(&picture(SIZE, 188, 0))?;

    // A frame that nothing drew to has unspecified contents, but presenting it is no error.
    acquire(&device, &mut surface)?.present()?;
    show(&device, &mut surface, 1.0)?;
    window.assert_shows(&picture(SIZE, 188, 255))
}

fn an_expired_frame_is_refused(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    let endings: [fn(Frame<'_>); 3] =
        [|frame| frame.present().unwrap(), |frame| drop(frame), |frame| std::mem::forget(frame)];
    for end in endings {
        let frame = acquire(&device, &mut surface)?;
        let (kept, late) = (Texture::clone(&frame), record(&device, &frame, 0.5)?);
        end(frame);
        show(&device, &mut surface, 0.0)?;
        assert_fails(device.encoder().render(kept.keep()), ErrorKind::FrameExpired, &["frame"]);
        // Not even if the same image is in use again for a later frame.
        let _later = acquire(&device, &mut surface)?;
        assert_fails(device.submit(late), ErrorKind::FrameExpired, &["frame"]);
    }
    show(&device, &mut surface, 1.0)?;
    window.assert_shows(&picture(SIZE, 188, 255))?;

    let frame = acquire(&device, &mut surface)?;
    let late = record(&device, &frame, 0.5)?;
    std::mem::forget(frame);
    drop(surface);
    assert_fails(device.submit(late), ErrorKind::FrameExpired, &["frame"]);
    Ok(())
}

fn device_surface_and_window_drop_in_any_order(desktop: &Desktop) -> Outcome {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
        show(&device, &mut surface, 0.0)?;
        // One frame is on its way to the window, and one is drawn but never presented.
        let frame = acquire(&device, &mut surface)?;
        device.submit(record(&device, &frame, 1.0)?)?;
        let image = Texture::clone(&frame);
        drop(frame);
        let alive = Arc::downgrade(&window);
        let mut parts: [Option<Box<dyn std::any::Any>>; 3] =
            [Some(Box::new(window)), Some(Box::new(device)), Some(Box::new(surface))];
        order.into_iter().for_each(|index| parts[index] = None);
        drop(image);
        assert_eq!(alive.strong_count(), 0, "the window leaked after dropping {order:?}");
    }
    Ok(())
}

fn other(backend: Backend) -> Backend {
    if backend == Backend::Gl { Backend::Vulkan } else { Backend::Gl }
}

/// Opens a device on each backend in turn, for the window that `window` gives.
fn hand_over(
    desktop: &Desktop,
    backends: [Backend; 3],
    window: impl Fn() -> crate::common::Result<Arc<Window>>,
) -> Outcome {
    for (backend, green) in backends.into_iter().zip([0, 255, 0]) {
        let window = window()?;
        let (device, mut surface) = desktop.connect(backend, &window, SurfaceDesc::new(SIZE))?;
        show(&device, &mut surface, f32::from(green) / 255.0)?;
        window.assert_shows(&picture(SIZE, 188, green))?;

        // A new surface may also follow a dropped one on the same device.
        drop(surface);
        let mut surface = device.surface(window.clone(), &SurfaceDesc::new(SIZE).srgb(false))?;
        show(&device, &mut surface, f32::from(green) / 255.0)?;
        window.assert_shows(&picture(SIZE, 128, green))?;
    }
    Ok(())
}

fn a_new_surface_or_device_takes_over_a_window(desktop: &Desktop) -> Outcome {
    let window = desktop.server.window(0, SIZE)?;
    hand_over(desktop, [desktop.backend; 3], || Ok(window.clone()))
}

fn a_new_window_follows_one_of_the_other_backend(desktop: &Desktop) -> Outcome {
    let backends = [desktop.backend, other(desktop.backend), desktop.backend];
    hand_over(desktop, backends, || desktop.server.window(0, SIZE))
}

#[cfg(not(windows))]
fn a_window_passes_from_one_backend_to_the_other(desktop: &Desktop) -> Outcome {
    let window = desktop.server.window(0, SIZE)?;
    let backends = [desktop.backend, other(desktop.backend), desktop.backend];
    hand_over(desktop, backends, || Ok(window.clone()))
}

#[cfg(not(windows))]
fn a_device_may_be_opened_before_the_last_is_dropped(desktop: &Desktop) -> Outcome {
    let (window, old, mut old_surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    show(&old, &mut old_surface, 0.0)?;
    let (device, mut surface) =
        desktop.connect(desktop.backend, &window, SurfaceDesc::new(SIZE))?;
    drop((old_surface, old));
    show(&device, &mut surface, 1.0)?;
    window.assert_shows(&picture(SIZE, 188, 255))
}

fn a_surface_may_be_made_before_the_last_is_dropped(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    show(&device, &mut surface, 0.0)?;
    let with_one = device.memory().objects;
    surface = device.surface(window.clone(), &SurfaceDesc::new(SIZE).srgb(false))?;
    drop(acquire(&device, &mut surface)?);
    assert!(device.memory().objects <= with_one, "the window has two sets of images");
    show(&device, &mut surface, 1.0)?;
    window.assert_shows(&picture(SIZE, 128, 255))
}

#[cfg(not(windows))]
fn a_window_of_another_display_is_refused(desktop: &Desktop) -> Outcome {
    let (_window, device, _surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    let stranger = Server::start()?.window(0, SIZE)?;
    let surface = device.surface(stranger, &SurfaceDesc::new(SIZE));
    assert_fails(surface, ErrorKind::Unsupported, &["display"]);
    Ok(())
}

fn misuse_is_an_error_and_drawing_goes_on(desktop: &Desktop) -> Outcome {
    let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    let headless = Device::new(desktop.backend, &desktop.errors.watch(DeviceDesc::default()))?;
    assert_fails(surface.acquire(&headless), ErrorKind::Foreign, &["surface"]);
    let spare = desktop.server.window(100, SIZE)?;
    assert_fails(headless.surface(spare, &SurfaceDesc::new(SIZE)), ErrorKind::Unsupported, &[]);

    let frame = acquire(&device, &mut surface)?;
    assert_fails(device.encoder().read_texture::<u8>(&frame), ErrorKind::Usage, &["frame"]);
    drop(frame);

    surface.resize([u32::MAX, 1]);
    let error = surface.acquire(&device).expect_err("no device draws to a window so wide");
    assert!(matches!(error.kind(), ErrorKind::Limit { name: "max_texture_size", .. }), "{error}");
    surface.resize(SIZE);
    show(&device, &mut surface, 1.0)?;
    window.assert_shows(&picture(SIZE, 188, 255))
}

/// An XCB handle may lack its visual, and a Win32 one its `hinstance`.
fn a_handle_without_its_optional_parts_opens(desktop: &Desktop) -> Outcome {
    let mut window = desktop.server.window(0, SIZE)?;
    Arc::get_mut(&mut window).expect("it is new").is_bare = true;
    let (device, mut surface) =
        desktop.connect(desktop.backend, &window, SurfaceDesc::new(SIZE))?;
    show(&device, &mut surface, 1.0)?;
    window.assert_shows(&picture(SIZE, 188, 255))
}

fn any_number_of_frames_in_flight_shows_the_last(desktop: &Desktop) -> Outcome {
    for frames in 1..=3 {
        let desc = SurfaceDesc::new(SIZE).frames_in_flight(frames);
        let (window, device, mut surface) = desktop.open(desc)?;
        (0..8).try_for_each(|_| show(&device, &mut surface, 0.5))?;
        show(&device, &mut surface, 1.0)?;
        window.assert_shows(&picture(SIZE, 188, 255))?;
    }
    Ok(())
}

fn frames_that_are_never_shown_take_no_more_memory(desktop: &Desktop) -> Outcome {
    let (_window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
    drop(acquire(&device, &mut surface)?);
    let first = device.memory();
    let image_bytes = u64::from(SIZE[0] * SIZE[1] * 4);
    assert!(first.objects > 0 && first.bytes == first.objects as u64 * image_bytes, "{first:?}");
    for frame in 0..300 {
        if frame % 10 == 9 {
            // The images are made again, with no submit that would free the old ones.
            surface.resize([1, 1]);
            surface.resize(SIZE);
        }
        drop(acquire(&device, &mut surface)?);
        assert_eq!(device.memory(), first, "after frame {frame}");
    }
    Ok(())
}

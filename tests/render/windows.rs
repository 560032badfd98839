//! Surfaces, judged by what an X server shows.

use std::sync::Arc;

use lockstride::*;

use crate::common::Result;
use crate::harness::{DriverErrors, Image, Outcome, assert_fails};
use crate::xvfb::{Server, Window};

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
    a_window_passes_from_one_backend_to_the_other,
    a_surface_may_be_made_before_the_last_is_dropped,
    a_window_of_another_display_is_refused,
    misuse_is_an_error_and_drawing_goes_on,
}

const SIZE: [u32; 2] = [96, 64];

program! {
    struct Corner {
        vertex: inline r"
            #version 450
            // Counter-clockwise, and past the top left quarter of the target.
            void main() {
                vec2 corners[] = vec2[](vec2(0.0), vec2(0.0, 3.0), vec2(-3.0, 0.0));
                gl_Position = vec4(corners[gl_VertexIndex], 0.0, 1.0);
            }",
        fragment: inline r"
            #version 450
            out vec4 colour;
            void main() { colour = vec4(1.0, 0.5, 0.0, 1.0); }",
    }
}

struct Desktop {
    backend: Backend,
    server: Arc<Server>,
    errors: DriverErrors,
}

impl Desktop {
    fn run(backend: Backend, body: fn(&Self) -> Outcome) -> Outcome {
        let desktop = Self { backend, server: Server::start()?, errors: Default::default() };
        let outcome = body(&desktop);
        desktop.errors.assert_none();
        outcome
    }

    fn open(&self, desc: SurfaceDesc) -> Result<(Arc<Window>, Device, Surface)> {
        let window = self.server.window(0, desc.size)?;
        let (device, surface) = self.connect(self.backend, &window, desc)?;
        Ok((window, device, surface))
    }

    fn connect(
        &self,
        backend: Backend,
        window: &Arc<Window>,
        desc: SurfaceDesc,
    ) -> Result<(Device, Surface)> {
        let validated = self.errors.watch(DeviceDesc::default());
        Ok(Device::windowed(backend, &validated, window.clone(), &desc)?)
    }
}

/// Records an orange top left quarter, on a background with this much green and half blue.
fn record(device: &Device, target: &Texture, green: f32) -> Result<Encoder> {
    let pipeline =
        device.pipeline(Corner, &PipelineDesc::new(target.formats()).cull(Cull::Back))?;
    let mut encoder = device.encoder();
    encoder.render(target.clear([0.0, green, 0.5, 1.0]))?.bind(&pipeline)?.draw(Draw::count(3))?;
    Ok(encoder)
}

fn acquire<'a>(device: &'a Device, surface: &'a mut Surface) -> Result<Frame<'a>> {
    Ok(surface.acquire(device)?.ok_or("the frame was skipped")?)
}

fn show(device: &Device, surface: &mut Surface, green: f32) -> Result {
    let frame = acquire(device, surface)?;
    device.submit(record(device, &frame, green)?)?;
    Ok(frame.present()?)
}

/// What `record` draws, where 0.5 is stored as `half`.
fn picture(size: [u32; 2], half: u8, green: u8) -> Image {
    let inside = |x, y| x < size[0] / 2 && y < size[1] / 2;
    Image::from_fn(
        size,
        |x, y| if inside(x, y) { [255, half, 0, 255] } else { [0, green, half, 255] },
    )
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

fn a_window_passes_from_one_backend_to_the_other(desktop: &Desktop) -> Outcome {
    let window = desktop.server.window(0, SIZE)?;
    let other = if desktop.backend == Backend::Gl { Backend::Vulkan } else { Backend::Gl };
    for (backend, green) in [(desktop.backend, 0), (other, 255), (desktop.backend, 0)] {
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

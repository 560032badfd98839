//! Real windows to draw to and take screenshots of.

#[cfg_attr(not(windows), path = "xvfb.rs")]
#[cfg_attr(windows, path = "win32.rs")]
mod system;

use std::sync::Arc;
use std::time::Duration;

use lockstride::*;

pub(crate) use self::system::{Server, Window};
use crate::common::Result;
use crate::harness::{self, DriverErrors, Image, Outcome, close};

pub(crate) const SIZE: [u32; 2] = [96, 64];

program! {
    pub(crate) struct Corner {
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

pub(crate) struct Desktop {
    pub(crate) backend: Backend,
    pub(crate) server: Arc<Server>,
    pub(crate) errors: DriverErrors,
}

impl Desktop {
    pub(crate) fn run(backend: Backend, body: impl FnOnce(&Self) -> Outcome) -> Outcome {
        // Windows has one screen for all tests, and their windows must not cover each other.
        static SCREEN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _alone = cfg!(windows).then(|| SCREEN.lock());
        let desktop = Self { backend, server: Server::start()?, errors: Default::default() };
        let outcome = body(&desktop);
        desktop.errors.assert_none();
        outcome
    }

    pub(crate) fn open(&self, desc: SurfaceDesc) -> Result<(Arc<Window>, Device, Surface)> {
        let window = self.server.window(0, desc.size)?;
        let (device, surface) = self.connect(self.backend, &window, desc)?;
        Ok((window, device, surface))
    }

    pub(crate) fn connect(
        &self,
        backend: Backend,
        window: &Arc<Window>,
        desc: SurfaceDesc,
    ) -> Result<(Device, Surface)> {
        let validated = self.errors.watch(DeviceDesc::default());
        Ok(Device::windowed(backend, &validated, window.clone(), &desc)?)
    }
}

impl Window {
    /// Asserts that the window comes to show `expected`. Neither API says when a frame has arrived.
    #[track_caller]
    pub(crate) fn assert_shows(&self, expected: &Image) -> Result {
        for _ in 0..if harness::draws() { 200 } else { 0 } {
            if self.screenshot()?.pixels.iter().zip(&expected.pixels).all(|(&a, &b)| close(a, b)) {
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        self.screenshot()?.assert_close(expected);
        Ok(())
    }
}

/// Records an orange top left quarter, on a background with this much green and half blue.
pub(crate) fn record(device: &Device, target: &Texture, green: f32) -> Result<Encoder> {
    let pipeline =
        device.pipeline(Corner, &PipelineDesc::new(target.formats()).cull(Cull::Back))?;
    let mut encoder = device.encoder();
    encoder.render(target.clear([0.0, green, 0.5, 1.0]))?.bind(&pipeline)?.draw(Draw::count(3))?;
    Ok(encoder)
}

pub(crate) fn acquire<'a>(device: &'a Device, surface: &'a mut Surface) -> Result<Frame<'a>> {
    Ok(surface.acquire(device)?.ok_or("the frame was skipped")?)
}

pub(crate) fn show(device: &Device, surface: &mut Surface, green: f32) -> Result {
    let frame = acquire(device, surface)?;
    device.submit(record(device, &frame, green)?)?;
    Ok(frame.present()?)
}

/// What `record` draws, where 0.5 is stored as `half`.
pub(crate) fn picture(size: [u32; 2], half: u8, green: u8) -> Image {
    let inside = |x, y| x < size[0] / 2 && y < size[1] / 2;
    Image::from_fn(
        size,
        |x, y| if inside(x, y) { [255, half, 0, 255] } else { [0, green, half, 255] },
    )
}

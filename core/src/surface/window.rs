//! A window's surface, and its frames.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use lockstride_types::{Format, Result};

#[cfg(target_os = "linux")]
use super::wayland::Pacer;
use crate::desc::{DeliverOnDrop, DeviceDesc, TargetFormats, TextureDesc};
use crate::device::Device;
use crate::driver::{
    Acquired, Connect, PresentMode, Swapchain, SwapchainDesc, Window, WindowHandle,
};
use crate::error::{Label, ensure, within};
use crate::resource::Texture;
use crate::store::unique_id;

const MAX_FRAMES_IN_FLIGHT: usize = 3;

/// What a [`Surface`] is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct SurfaceDesc {
    /// The window's size in pixels.
    pub size: [u32; 2],
    /// Whether what is drawn is encoded as sRGB. On by default.
    pub srgb: bool,
    /// Whether frames wait for the display. On by default.
    pub vsync: bool,
    /// How many frames may be unfinished, the one being recorded included: 1 to 3, and 2 by default.
    pub frames_in_flight: u32,
}

impl SurfaceDesc {
    /// An sRGB surface with vsync, for a window of this size.
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, srgb: true, vsync: true, frames_in_flight: 2 }
    }

    /// Switches sRGB encoding on or off.
    pub fn srgb(self, srgb: bool) -> Self {
        Self { srgb, ..self }
    }

    /// Switches vsync on or off.
    pub fn vsync(self, vsync: bool) -> Self {
        Self { vsync, ..self }
    }

    /// Trades latency for throughput. With 1, [`Surface::acquire`] waits for the GPU to finish the
    /// last frame, so input read after it is shown soonest. With 3, a slow frame is best hidden.
    pub fn frames_in_flight(self, frames_in_flight: u32) -> Self {
        Self { frames_in_flight, ..self }
    }
}

/// A window that a device draws to. It stays on the device's thread, and keeps the window open.
pub struct Surface {
    device: u64,
    desc: SurfaceDesc,
    format: Format,
    images: Vec<Texture>,
    state: State,
    /// The last submission before each of the latest presents, newest first.
    presented: [u64; MAX_FRAMES_IN_FLIGHT],
    /// Waits for the display in the driver's place.
    pacer: Option<Pacer>,
    swapchain: Box<dyn Swapchain>,
}

enum State {
    /// The images must be made again: the window changed, or a call to the swapchain failed.
    Stale,
    /// No image is acquired.
    Ready,
    /// This image is acquired. Only presenting gives one back, so a dropped frame's serves the next.
    Holding(usize),
}

impl Device {
    /// Opens a device that can draw to `window`, with a surface for it.
    pub fn windowed(
        backend: impl Connect,
        desc: &DeviceDesc,
        window: Arc<impl WindowHandle + 'static>,
        surface: &SurfaceDesc,
    ) -> Result<(Self, Surface)> {
        let _messages = DeliverOnDrop(&desc.messages);
        let driver = backend.connect(desc, Some(&(window.clone() as _)))?;
        let device = Self::from_driver(driver, desc);
        let surface = device.surface(window, surface)?;
        Ok((device, surface))
    }

    /// Makes a surface for another window of the same display. The device must come from [`Device::windowed`].
    pub fn surface(
        &self,
        window: Arc<impl WindowHandle + 'static>,
        desc: &SurfaceDesc,
    ) -> Result<Surface> {
        let frames = desc.frames_in_flight;
        let allowed = (1..=MAX_FRAMES_IN_FLIGHT).contains(&(frames as usize));
        ensure!(allowed, Size, "1 to {MAX_FRAMES_IN_FLIGHT} frames may be in flight, not {frames}");
        let window: Window = window;
        let swapchain = self.timeline().call(|driver| driver.create_swapchain(window.clone()))?;
        Ok(Surface {
            device: self.shared().id(),
            desc: *desc,
            format: swapchain.format(desc.srgb)?,
            images: Vec::new(),
            state: State::Stale,
            presented: [0; _],
            pacer: Pacer::new(&window),
            swapchain,
        })
    }
}

impl Surface {
    /// The format of its frames.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The formats of a pass that draws to a frame alone.
    pub fn formats(&self) -> TargetFormats {
        TargetFormats::new([self.format])
    }

    /// Follows the window to a new size, which may be empty.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.change(SurfaceDesc { size, ..self.desc });
    }

    /// Switches vsync on or off.
    pub fn set_vsync(&mut self, vsync: bool) {
        self.change(self.desc.vsync(vsync));
    }

    /// Waits for the next frame to draw. `None` means skip it: the window has no area just now, or
    /// gave no image for a second.
    pub fn acquire<'a>(&'a mut self, device: &'a Device) -> Result<Option<Frame<'a>>> {
        ensure!(
            self.device == device.shared().id(),
            Foreign,
            "the surface belongs to another device"
        );
        if self.desc.size.contains(&0) {
            return Ok(None);
        }
        let oldest = self.presented[self.desc.frames_in_flight as usize - 1];
        if oldest > device.timeline().completed() {
            device.wait_for(oldest)?;
        }
        if let Some(pacer) = self.pacer() {
            pacer.wait();
        }
        let Some(image) = self.next_image(device)? else { return Ok(None) };
        self.images[image].set_lease(unique_id());
        Ok(Some(Frame { surface: self, device, image }))
    }

    fn change(&mut self, desc: SurfaceDesc) {
        if desc != self.desc {
            (self.desc, self.state) = (desc, State::Stale);
        }
    }

    fn pacer(&mut self) -> Option<&mut Pacer> {
        self.pacer.as_mut().filter(|_| self.desc.vsync)
    }

    fn next_image(&mut self, device: &Device) -> Result<Option<usize>> {
        // A second try covers a window that changed since the last frame.
        for _ in 0..2 {
            match std::mem::replace(&mut self.state, State::Stale) {
                State::Stale => self.configure(device)?,
                State::Ready => {}
                State::Holding(image) => return Ok(Some(self.hold(image))),
            }
            if self.images.is_empty() {
                break;
            }
            // SAFETY: it has images, and any that was acquired has been presented or replaced.
            match device.timeline().call(|_| unsafe { self.swapchain.acquire() })? {
                Acquired::Image(image) => return Ok(Some(self.hold(image))),
                Acquired::Outdated => {}
                Acquired::TimedOut => {
                    self.state = State::Ready;
                    break;
                }
            }
        }
        Ok(None)
    }

    fn hold(&mut self, image: usize) -> usize {
        self.state = State::Holding(image);
        image
    }

    fn configure(&mut self, device: &Device) -> Result<()> {
        let SurfaceDesc { size, srgb, vsync, frames_in_flight } = self.desc;
        within!(
            device.limits(),
            max_texture_size,
            size[0].max(size[1]),
            "the window's longer side"
        );
        let is_first = self.images.is_empty();
        if is_first {
            // A window has one swapchain at a time, and a dropped one may still be waiting.
            device.wait()?;
        }
        self.release_images();
        let mode = match self.pacer() {
            Some(_) => PresentMode::Mailbox,
            None if vsync => PresentMode::Fifo,
            None => PresentMode::Immediate,
        };
        let (size, objects) = device.timeline().call(|_| {
            // SAFETY: without a lease, the old images cannot be submitted.
            unsafe {
                self.swapchain.configure(&SwapchainDesc { size, srgb, mode, frames_in_flight })
            }
        })?;
        let (shared, desc) = (device.shared(), TextureDesc::target(self.format, size));
        let bytes = u32::try_from(desc.mip_bytes(0)).unwrap_or(u32::MAX);
        self.images.extend(objects.into_iter().map(|object| {
            let owned = shared.own(object, bytes, Label::unnamed(&"frame"));
            Texture::of_window(owned, &desc)
        }));
        // Nothing else frees the old images of a program that resizes but does not submit.
        if is_first { Ok(()) } else { device.wait() }
    }

    fn release_images(&mut self) {
        self.images.drain(..).for_each(|image| image.set_lease(0));
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        self.release_images();
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Surface").field(&self.desc).field(&self.format).finish()
    }
}

/// The next image of a window. It dereferences to a [`Texture`] that passes can draw to.
///
/// Its contents are unspecified until cleared. Submit what draws to it, then present it. Dropping
/// it instead shows nothing.
#[derive(Debug)]
#[must_use = "a frame is shown only when it is presented"]
pub struct Frame<'a> {
    surface: &'a mut Surface,
    device: &'a Device,
    image: usize,
}

impl Frame<'_> {
    /// Shows the frame once the work submitted so far is done.
    pub fn present(self) -> Result<()> {
        let (surface, mut timeline) = (&mut *self.surface, self.device.timeline());
        if let Some(pacer) = surface.pacer() {
            pacer.before_present();
        }
        surface.state = State::Stale;
        // SAFETY: the image was acquired for this frame.
        timeline.call(|_| unsafe { surface.swapchain.present(self.image) })?;
        surface.state = State::Ready;
        surface.presented.rotate_right(1);
        surface.presented[0] = timeline.submitted();
        Ok(())
    }
}

impl Deref for Frame<'_> {
    type Target = Texture;

    fn deref(&self) -> &Texture {
        &self.surface.images[self.image]
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.set_lease(0);
    }
}

/// Only Wayland needs one.
#[cfg(not(target_os = "linux"))]
enum Pacer {}

#[cfg(not(target_os = "linux"))]
impl Pacer {
    fn new(_: &Window) -> Option<Self> {
        None
    }

    fn before_present(&mut self) {}

    fn wait(&mut self) {}
}

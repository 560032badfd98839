//! Drawing to windows.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::device::unique_id;
use crate::driver::{Swapchain, WindowHandle};
use crate::error::{Label, ensure, within};
use crate::{Device, Format, Result, TargetFormats, Texture, TextureDesc};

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
}

impl SurfaceDesc {
    /// An sRGB surface with vsync, for a window of this size.
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, srgb: true, vsync: true }
    }

    /// Switches sRGB encoding on or off.
    pub fn srgb(self, srgb: bool) -> Self {
        Self { srgb, ..self }
    }

    /// Switches vsync on or off.
    pub fn vsync(self, vsync: bool) -> Self {
        Self { vsync, ..self }
    }
}

/// A window that a device draws to. It stays on the device's thread, and keeps the window open.
pub struct Surface {
    device: u64,
    desc: SurfaceDesc,
    format: Format,
    images: Vec<Texture>,
    /// Whether the images must be made again: the window changed, or a frame was not presented.
    stale: bool,
    swapchain: Box<dyn Swapchain>,
}

impl Device {
    /// Makes a surface for another window of the same display. The device must come from [`Device::windowed`].
    pub fn surface(
        &self,
        window: Arc<impl WindowHandle + 'static>,
        desc: &SurfaceDesc,
    ) -> Result<Surface> {
        let swapchain = self.timeline().call(|driver| driver.create_swapchain(window))?;
        let (device, format) = (self.shared.id, swapchain.format(desc.srgb)?);
        Ok(Surface { device, desc: *desc, format, images: Vec::new(), stale: true, swapchain })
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
        self.stale |= size != self.desc.size;
        self.desc.size = size;
    }

    /// Switches vsync on or off.
    pub fn set_vsync(&mut self, vsync: bool) {
        self.stale |= vsync != self.desc.vsync;
        self.desc.vsync = vsync;
    }

    /// Waits for the next frame to draw. `None` means skip it: the window has no area just now.
    pub fn acquire<'a>(&'a mut self, device: &'a Device) -> Result<Option<Frame<'a>>> {
        ensure!(self.device == device.shared.id, Foreign, "the surface belongs to another device");
        if self.desc.size.contains(&0) {
            return Ok(None);
        }
        // A second try covers a window that changed since the last frame.
        for _ in 0..2 {
            if self.stale {
                self.configure(device)?;
            }
            // Only presenting clears this, so that a lost or forgotten frame is recovered from.
            self.stale = true;
            if self.images.is_empty() {
                break;
            }
            // SAFETY: it has images, and any that was acquired has been presented or replaced.
            if let Some(image) = device.timeline().call(|_| unsafe { self.swapchain.acquire() })? {
                lease(&self.images[image], unique_id());
                return Ok(Some(Frame { surface: self, device, image }));
            }
        }
        Ok(None)
    }

    fn configure(&mut self, device: &Device) -> Result<()> {
        let [width, height] = self.desc.size;
        within!(device.limits(), max_texture_size, width.max(height), "the window's longer side");
        if self.images.is_empty() {
            // A window has one swapchain at a time, and a dropped one may still be waiting.
            device.wait()?;
        }
        self.release_images();
        let (size, objects) = device.timeline().call(|_| {
            // SAFETY: the size is not empty, and without a lease the old images cannot be submitted.
            unsafe { self.swapchain.configure(&self.desc) }
        })?;
        let desc = TextureDesc::target(self.format, size);
        self.images.extend(objects.into_iter().map(|object| {
            let owned = device.shared.own(object, Label::unnamed(&"frame"));
            Texture::new(owned, &desc, Some(AtomicU64::new(0)))
        }));
        Ok(())
    }

    fn release_images(&mut self) {
        self.images.drain(..).for_each(|image| lease(&image, 0));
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

fn lease(image: &Texture, frame: u64) {
    if let Some(lease) = &image.0.lease {
        lease.store(frame, Relaxed);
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
        let swapchain = &mut self.surface.swapchain;
        // SAFETY: the image was acquired for this frame.
        self.device.timeline().call(|_| unsafe { swapchain.present(self.image) })?;
        self.surface.stale = false;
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
        lease(self, 0);
    }
}

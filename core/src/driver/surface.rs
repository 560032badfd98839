//! Windows.

use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle};

use super::object::Object;
use crate::error::{ensure, error};
use crate::{Error, Format, Result};

/// A window from any windowing library.
pub trait WindowHandle: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> WindowHandle for W {}

/// A shared window, kept open by whatever draws to it.
pub type Window = Arc<dyn WindowHandle>;

/// A connection to a window system. A driver can make sense only of its own one's windows.
#[derive(Clone, Copy, Debug)]
pub struct Display(RawDisplayHandle);

impl Display {
    /// The one that `window` belongs to.
    pub fn of(window: &Window) -> Result<Self> {
        let display = window.display_handle().map_err(|error| error!(SurfaceLost, "{error}"))?;
        Ok(Self(display.as_raw()))
    }

    /// Checks that `window` belongs to it.
    pub fn check(self, window: &Window) -> Result<()> {
        let same = self.0 == Self::of(window)?.0;
        ensure!(same, Unsupported, "the window is on another display than the device's first");
        Ok(())
    }
}

/// The error of a device that was opened for no window.
pub fn headless() -> Error {
    error!(Unsupported, "a headless device cannot present: open it with `Device::windowed`")
}

/// Makes swapchains.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Surfaces {
    /// A swapchain for `window`, with no images yet.
    fn create_swapchain(&mut self, window: Window) -> Result<Box<dyn Swapchain>>;
}

/// What a swapchain's images are made for.
#[derive(Clone, Copy, Debug)]
pub struct SwapchainDesc {
    /// The size that the user gave, which is not empty.
    pub size: [u32; 2],
    /// Whether what is drawn is encoded as sRGB.
    pub srgb: bool,
    /// When a presented image is shown.
    pub mode: PresentMode,
    /// The most frames that the core lets the GPU fall behind by, from 1 to 3.
    pub frames_in_flight: u32,
}

/// When a presented image is shown, in Vulkan's terms. A backend takes the nearest that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentMode {
    /// In turn, one at each refresh. Acquiring or presenting waits for that.
    Fifo,
    /// At the next refresh, unless a newer one replaces it. Nothing waits for the display.
    Mailbox,
    /// At once, which may tear.
    Immediate,
}

/// What came of asking a swapchain for an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acquired {
    /// Later submissions may draw to the image with this index.
    Image(usize),
    /// The window changed, so the swapchain must be configured again.
    Outdated,
    /// No image came free in time. The swapchain is still good.
    TimedOut,
}

/// The images that a window shows in turn. It may be dropped before or after the driver.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Swapchain {
    /// The format that its images will have.
    fn format(&self, srgb: bool) -> Result<Format>;

    /// Replaces the images, and returns their size with a texture for each. None, if the window
    /// has no area.
    ///
    /// # Safety
    ///
    /// The old images will not be used again.
    unsafe fn configure(&mut self, desc: &SwapchainDesc) -> Result<([u32; 2], Vec<Object>)>;

    /// Waits for a free image.
    ///
    /// # Safety
    ///
    /// It has images, and none is acquired.
    unsafe fn acquire(&mut self) -> Result<Acquired>;

    /// Shows an image once the work submitted so far is done.
    ///
    /// # Safety
    ///
    /// The image is acquired.
    unsafe fn present(&mut self, image: usize) -> Result<()>;
}

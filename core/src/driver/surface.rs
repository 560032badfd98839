//! Windows.

use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle};

use super::Object;
use crate::error::{ensure, error};
use crate::{Format, Result, SurfaceDesc};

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

/// Makes swapchains.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Surfaces {
    /// A swapchain for `window`, with no images yet.
    fn create_swapchain(&mut self, window: Window) -> Result<Box<dyn Swapchain>>;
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
    /// The size is not empty. The old images will not be used again.
    unsafe fn configure(&mut self, desc: &SurfaceDesc) -> Result<([u32; 2], Vec<Object>)>;

    /// Waits for an image that later submissions may draw to. `None` asks to be configured again.
    ///
    /// # Safety
    ///
    /// It has images, and none is acquired.
    unsafe fn acquire(&mut self) -> Result<Option<usize>>;

    /// Shows an image once the work submitted so far is done.
    ///
    /// # Safety
    ///
    /// The image is acquired.
    unsafe fn present(&mut self, image: usize) -> Result<()>;
}

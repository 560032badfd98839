//! A window that is only a few textures, and that checks the core's side of the contract.

use std::sync::Arc;

use lockstride::driver::{Acquired, Object, Swapchain, SwapchainDesc};
use lockstride::*;
use winit::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};

use super::Probe;

struct NoWindow;

impl HasWindowHandle for NoWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        Err(HandleError::NotSupported)
    }
}

impl HasDisplayHandle for NoWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Err(HandleError::NotSupported)
    }
}

impl Probe {
    /// A plain surface of 2x2 pixels.
    pub(crate) fn surface(&self, device: &Device) -> Result<Surface> {
        self.surface_with(device, SurfaceDesc::new([2, 2]))
    }

    pub(crate) fn surface_with(&self, device: &Device, desc: SurfaceDesc) -> Result<Surface> {
        self.state().loader = Some(device.loader());
        device.surface(Arc::new(NoWindow), &desc.srgb(false))
    }
}

pub(super) struct MockSwapchain {
    probe: Probe,
    loader: Loader,
    usable: bool,
    acquired: Option<usize>,
    frames: usize,
}

impl MockSwapchain {
    pub(super) fn new(probe: &Probe) -> Self {
        let loader = probe.state().loader.take().expect("`Probe::surface` leaves one");
        Self { probe: probe.clone(), loader, usable: false, acquired: None, frames: 0 }
    }
}

// SAFETY: its images are ordinary targets of the device.
unsafe impl Swapchain for MockSwapchain {
    fn format(&self, _: bool) -> Result<Format> {
        Ok(Format::Rgba8Unorm)
    }

    unsafe fn configure(&mut self, desc: &SwapchainDesc) -> Result<([u32; 2], Vec<Object>)> {
        (self.usable, self.acquired) = (false, None);
        self.probe.attempt("configure")?;
        let image = || self.loader.texture(&TextureDesc::target(Format::Rgba8Unorm, desc.size));
        let images = vec![image()?.object()?, image()?.object()?];
        self.usable = true;
        self.probe.state().configured += 1;
        Ok((desc.size, images))
    }

    unsafe fn acquire(&mut self) -> Result<Acquired> {
        assert!(self.usable && self.acquired.is_none(), "the swapchain has no image to give");
        self.probe.attempt("acquire")?;
        let outdated = &mut self.probe.state().outdated;
        self.usable = *outdated == 0;
        *outdated = outdated.saturating_sub(1);
        self.frames += 1;
        self.acquired = self.usable.then_some(self.frames % 2);
        Ok(self.acquired.map_or(Acquired::Outdated, Acquired::Image))
    }

    unsafe fn present(&mut self, image: usize) -> Result<()> {
        assert_eq!(self.acquired.take(), Some(image), "the image is not acquired");
        self.probe.attempt("present")
    }
}

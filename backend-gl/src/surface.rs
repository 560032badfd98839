//! Windows. Frames are drawn to a texture with row 0 at the top, and flipped into the window.

use std::num::NonZeroU32;
use std::sync::Arc;

use glow::{HasContext, NativeFramebuffer};
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use lockstride_core::driver::{
    self, Acquired, Display, Object, PresentMode, SwapchainDesc, Window,
};
use lockstride_core::{Error, ErrorKind, Format, Result, TextureDesc};
use raw_window_handle::RawWindowHandle;

use crate::context::config::platform_error;
use crate::context::own::Context;
use crate::context::sibling::Sibling;
use crate::framebuffer;
use crate::gpu::Gpu;
use crate::texture::Texture;

pub(crate) struct Swapchain {
    /// Holds the frame's texture.
    framebuffer: Option<NativeFramebuffer>,
    size: [i32; 2],
    /// Made with the first images, when any earlier surface of the window is gone.
    surface: Option<Surface<WindowSurface>>,
    window: Window,
    gpu: Arc<Gpu>,
}

fn context(gpu: &Gpu) -> Result<&Context> {
    gpu.own_context().filter(|context| context.window.is_some()).ok_or_else(driver::headless)
}

impl Swapchain {
    pub(crate) fn new(gpu: &Arc<Gpu>, window: Window) -> Result<Self> {
        if let Some(first) = &context(gpu)?.window {
            Display::of(first)?.check(&window)?;
        }
        Ok(Self { framebuffer: None, size: [0; 2], surface: None, window, gpu: gpu.clone() })
    }

    fn enter(&self) -> Result<(&Context, &Surface<WindowSurface>)> {
        let lost = || Error::new(ErrorKind::SurfaceLost, "the window has no surface");
        let (context, surface) = (context(&self.gpu)?, self.surface.as_ref().ok_or_else(lost)?);
        // For WGL, glutin tells only whether the context is current, with whichever window.
        if cfg!(windows) || !surface.is_current(&context.raw) {
            context.raw.make_current(surface).map_err(platform_error)?;
        }
        Ok((context, surface))
    }

    /// While the window is bound, any work makes Mesa take the next back buffer, at the window's size
    /// just then. A later resize would show one frame late.
    ///
    /// # Safety
    ///
    /// The context is current.
    unsafe fn unbind_window(&self) {
        // SAFETY: the context is current, and the framebuffer is its own.
        unsafe { self.gpu.bind_framebuffer(glow::FRAMEBUFFER, self.framebuffer) };
    }

    /// Gives the surface its new size in time for the next frame, or else replaces it.
    fn resize(&mut self, size @ [width, height]: [NonZeroU32; 2]) -> Result<()> {
        let context = context(&self.gpu)?;
        let handle = self.window.window_handle().map(|handle| handle.as_raw());
        let follows = |surface: &Surface<WindowSurface>| match handle {
            // EGL may keep an X window's old size until after the next swap.
            Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)) => false,
            // So it does here once it has taken a back buffer, but it says so.
            Ok(RawWindowHandle::Wayland(_)) => {
                surface.resize(&context.raw, width, height);
                [surface.width(), surface.height()] == size.map(|side| Some(side.get()))
            }
            _ => true,
        };
        if !self.surface.as_ref().is_some_and(follows) {
            context.leave_window()?;
            // A window has one surface at a time.
            self.surface = None;
            // SAFETY: the field that holds the window is dropped after this one.
            self.surface = Some(unsafe { context.surface(&self.window, size) }?);
        }
        Ok(())
    }
}

// SAFETY: the context runs the copy after the drawing, and the next drawing after the copy.
unsafe impl driver::Swapchain for Swapchain {
    fn format(&self, srgb: bool) -> Result<Format> {
        Ok(if srgb { Format::Rgba8Srgb } else { Format::Rgba8Unorm })
    }

    unsafe fn configure(&mut self, desc: &SwapchainDesc) -> Result<([u32; 2], Vec<Object>)> {
        self.resize(desc.size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN)))?;
        let (gpu, (context, surface)) = (&self.gpu, self.enter()?);
        let interval = match desc.mode {
            PresentMode::Fifo => SwapInterval::Wait(NonZeroU32::MIN),
            PresentMode::Mailbox | PresentMode::Immediate => SwapInterval::DontWait,
        };
        if let Err(error) = surface.set_swap_interval(&context.raw, interval) {
            log::warn!("the window keeps its vsync setting: {error}");
        }
        let texture = Texture::new(gpu, &TextureDesc::target(self.format(desc.srgb)?, desc.size));
        // SAFETY: the context is current, and the core checked the size.
        unsafe {
            texture.store("frame")?;
            let new = framebuffer::create(gpu, [&texture].into_iter());
            std::mem::replace(&mut self.framebuffer, new)
                .into_iter()
                .for_each(|old| gpu.delete_framebuffer(old));
            // A context that was first made current with no window draws to no buffer of it.
            // Mesa takes `BACK` for the front buffer unless the window's framebuffer is bound.
            gpu.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
            gpu.named_framebuffer_draw_buffer(None, glow::BACK);
            self.unbind_window();
        }
        self.size = desc.size.map(|side| side as i32);
        Ok((desc.size, vec![Object::new(Arc::new(texture))]))
    }

    unsafe fn acquire(&mut self) -> Result<Acquired> {
        Ok(Acquired::Image(0))
    }

    unsafe fn present(&mut self, _: usize) -> Result<()> {
        let (gpu, (context, surface), [width, height]) = (&self.gpu, self.enter()?, self.size);
        // The bytes are already encoded, and the last pass's scissor does not apply.
        let suspended = [glow::FRAMEBUFFER_SRGB, glow::SCISSOR_TEST];
        // SAFETY: the context is current with this window.
        unsafe {
            suspended.into_iter().for_each(|state| gpu.disable(state));
            // Mesa follows a resized window only while its framebuffer is bound.
            gpu.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
            gpu.viewport(0, 0, width, height);
            gpu.blit_named_framebuffer(
                self.framebuffer,
                None,
                0,
                0,
                width,
                height,
                0,
                height,
                width,
                0,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
            suspended.into_iter().for_each(|state| gpu.enable(state));
        }
        surface.swap_buffers(&context.raw).map_err(platform_error)?;
        // SAFETY: the context is still current.
        unsafe { self.unbind_window() };
        Ok(())
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A surface that is current would be destroyed only later, perhaps after its window.
        if let Ok(context) = context(&self.gpu)
            && context.leave_window().is_ok()
        {
            // SAFETY: the context is current, and this is its object.
            self.framebuffer
                .into_iter()
                .for_each(|old| unsafe { self.gpu.delete_framebuffer(old) });
            // The last owner may be on another thread, where the context must not be current.
            context.release();
        }
    }
}

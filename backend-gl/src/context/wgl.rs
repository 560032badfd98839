//! Contexts through WGL.
//!
//! WGL does nothing without a window, and a window's pixel format can be set only once. So formats
//! are listed and tried on hidden windows, and the user's is left alone until its first frame.

use std::num::NonZeroU32;

use glutin::config::{AsRawConfig, Config, ConfigTemplateBuilder, RawConfig};
use glutin::context::PossiblyCurrentContext;
use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use lockstride_core::Result;
use lockstride_core::driver::{Window, no_driver};
use raw_window_handle::{RawWindowHandle, WindowsDisplayHandle};
use windows_sys::Win32::Graphics::Gdi::{GetDC, ReleaseDC};
use windows_sys::Win32::Graphics::OpenGL::GetPixelFormat;

use super::config::{find_configs, handle, window_surface};
use super::hidden::HiddenWindow;

/// The one OpenGL driver that Windows gives a process.
pub(crate) struct Screen {
    display: Display,
    /// The window whose device context answers questions about pixel formats.
    asked: HiddenWindow,
    pub(super) window: Option<Window>,
}

impl Screen {
    /// The screens that need no window of the user's. The only one counts as a GPU's.
    pub(crate) fn headless(of_gpus: bool) -> Vec<Result<Self>> {
        Vec::from_iter(of_gpus.then(|| Self::new(None)))
    }

    pub(crate) fn of(window: &Window) -> Result<Self> {
        Self::new(Some(window.clone()))
    }

    pub(super) fn new(window: Option<Window>) -> Result<Self> {
        let asked = HiddenWindow::new()?;
        let api = DisplayApiPreference::Wgl(Some(asked.handle()));
        // SAFETY: the window is alive, and glutin uses it only during the call.
        let display = unsafe { Display::new(WindowsDisplayHandle::new().into(), api) }
            .map_err(|error| no_driver(format_args!("WGL cannot start: {error}")))?;
        Ok(Self { display, asked, window })
    }

    /// The configurations to try, best first. Each is one that the window takes.
    pub(super) fn configs(&self) -> Result<impl Iterator<Item = Result<Config>>> {
        let template =
            ConfigTemplateBuilder::new().compatible_with_native_window(self.asked.handle());
        // SAFETY: `self` keeps the window alive.
        let mut configs = unsafe { find_configs(&self.display, template) }?;
        if let Some(format @ 1..) = self.window.as_ref().map(pixel_format).transpose()? {
            configs.retain(|config| config.raw_config() == RawConfig::Wgl(format));
            if configs.is_empty() {
                return Err(no_driver(format_args!(
                    "the window already has pixel format {format}, which is not double-buffered \
                     8-bit colour, and Windows cannot change it"
                )));
            }
        }
        Ok(configs.into_iter().map(Ok))
    }
}

/// Zero if none has been set.
fn pixel_format(window: &Window) -> Result<i32> {
    let RawWindowHandle::Win32(handle) = handle(window)? else {
        return Err(no_driver("WGL draws only to Win32 windows"));
    };
    // SAFETY: `window` keeps the handle valid, and the device context is given back.
    unsafe {
        let device_context = GetDC(handle.hwnd.get());
        let format = GetPixelFormat(device_context);
        ReleaseDC(handle.hwnd.get(), device_context);
        Ok(format)
    }
}

/// A hidden window with the context's pixel format. Each context has its own, since GDI allows a
/// device context on one thread at a time.
pub(super) struct Home {
    surface: Surface<WindowSurface>,
    window: HiddenWindow,
}

impl Home {
    pub(super) fn new(config: &Config) -> Result<Self> {
        let window = HiddenWindow::new()?;
        // SAFETY: the window is dropped after the surface.
        let surface = unsafe { window_surface(config, window.handle(), [NonZeroU32::MIN; 2]) }?;
        Ok(Self { surface, window })
    }

    pub(super) fn window(&self) -> Option<RawWindowHandle> {
        Some(self.window.handle())
    }

    pub(super) fn enter(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        context.make_current(&self.surface)
    }
}

//! Contexts beside an adopted one on WGL.

use glutin::context::{AsRawContext, RawContext, Robustness};
use lockstride_core::Result;
use lockstride_core::driver::no_driver;
use windows_sys::Win32::Graphics::OpenGL::*;

use super::own::{Context, core_4_5};
use super::sibling::Sibling;
use super::wgl::Screen;

struct Adopted(HGLRC);

impl AsRawContext for Adopted {
    fn raw_context(&self) -> RawContext {
        RawContext::Wgl(self.0 as _)
    }
}

/// A context that shares the current one's objects. They must agree on what a reset does.
///
/// # Safety
///
/// The current context outlives the result and its siblings.
pub(crate) unsafe fn guest(loses_on_reset: bool) -> Result<Box<dyn Sibling>> {
    // SAFETY: these only read this thread's state.
    let (host, device_context) = unsafe { (wglGetCurrentContext(), wglGetCurrentDC()) };
    if host == 0 {
        return Err(no_driver("the adopted context is not WGL's"));
    }
    let screen = Screen::new(None);
    // Starting WGL makes a context of its own current for a moment.
    // SAFETY: both are the caller's, and were current together just now.
    unsafe { wglMakeCurrent(device_context, host) };
    let robustness = match loses_on_reset {
        true => Robustness::RobustLoseContextOnReset,
        false => Robustness::RobustNoResetNotification,
    };
    // Contexts of one driver share objects whatever their pixel formats.
    let screen = screen?;
    let config = screen.configs()?.next().ok_or_else(|| no_driver("WGL has no pixel format"))??;
    let attributes = core_4_5(robustness).with_sharing(&Adopted(host));
    Ok(Box::new(Context::not_current(&config, attributes, None)?))
}

//! Making a context, and making it current.

use std::ffi::{CStr, c_void};
use std::num::NonZeroU32;

use glutin::config::Config;
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use lockstride_core::driver::{Window, no_driver};
use lockstride_core::{Adapter, Error, ErrorKind, Result};

use super::config::{handle, platform_error, window_surface};
#[cfg(not(windows))]
use super::egl::{Home, Screen};
use super::sibling::Sibling;
#[cfg(windows)]
use super::wgl::{Home, Screen};
use crate::adapter;

/// A context that the backend made.
pub(crate) struct Context {
    pub(crate) raw: PossiblyCurrentContext,
    home: Home,
    config: Config,
    /// What it was made with. Contexts that share objects must agree on their robustness.
    attributes: ContextAttributesBuilder,
    /// The window that it was opened for, which keeps the connection to the display open.
    pub(crate) window: Option<Window>,
}

// SAFETY: EGL and WGL let any thread use or destroy a context that no other thread has current. The
// backend moves only a new sibling, which is current nowhere, or a context that it has released.
unsafe impl Send for Context {}

impl Context {
    /// Makes a context on the best of the screen's configurations that works, and makes it current.
    pub(crate) fn new(screen: &Screen, debug: bool) -> Result<Self> {
        let window = screen.window.as_ref();
        let (mut context_refused, mut window_refused) = (None, None);
        for config in screen.configs()? {
            let config = match config {
                Ok(config) => config,
                Err(error) => {
                    window_refused.get_or_insert(error);
                    continue;
                }
            };
            match Self::robust(&config, window, debug) {
                Ok(context) => return Ok(context),
                Err(error) => context_refused = context_refused.or(Some((error, config))),
            }
        }
        Err(no_driver(match (context_refused, window_refused) {
            (Some((error, config)), _) => format!(
                "OpenGL 4.5 with robust access is needed, but making that context failed: {error}{}",
                Self::best_effort(&config, window).unwrap_or_default()
            ),
            (None, Some(error)) => format!("the window takes no configuration: {error}"),
            (None, None) => "the driver has no configuration for desktop OpenGL".into(),
        }))
    }

    /// What the driver gives when anything will do, for the end of a message.
    fn best_effort(config: &Config, window: Option<&Window>) -> Result<String> {
        let any = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(2, 0))));
        let Adapter { name, driver, .. } = Self::current(config, any, window)?.adapter()?;
        Ok(format!(" (the driver gives {driver} on {name})"))
    }

    fn robust(config: &Config, window: Option<&Window>, debug: bool) -> Result<Self> {
        let with =
            |robustness| Self::current(config, core_4_5(robustness).with_debug(debug), window);
        with(Robustness::RobustLoseContextOnReset)
            .or_else(|_| with(Robustness::RobustNoResetNotification))
    }

    fn current(
        config: &Config,
        attributes: ContextAttributesBuilder,
        window: Option<&Window>,
    ) -> Result<Self> {
        let context = Self::not_current(config, attributes, window)?;
        context.leave_window()?;
        Ok(context)
    }

    pub(super) fn not_current(
        config: &Config,
        attributes: ContextAttributesBuilder,
        window: Option<&Window>,
    ) -> Result<Self> {
        let home = Home::new(config)?;
        let built = attributes.clone().build(home.window());
        // SAFETY: the only window named is the home's, which is dropped after the context.
        let raw = unsafe { config.display().create_context(config, &built) };
        let raw = raw.map_err(platform_error)?.treat_as_possibly_current();
        Ok(Self { raw, home, config: config.clone(), attributes, window: window.cloned() })
    }

    /// # Safety
    ///
    /// `window` outlives the surface.
    pub(crate) unsafe fn surface(
        &self,
        window: &Window,
        size: [NonZeroU32; 2],
    ) -> Result<Surface<WindowSurface>> {
        // SAFETY: the caller keeps the window alive.
        let surface = unsafe { window_surface(&self.config, handle(window)?, size) };
        // EGL has one code for no memory and for a window that is taken, which is far likelier.
        surface.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => {
                let message = format_args!("the window may already have a surface: {error}");
                Error::new(ErrorKind::Driver, message)
            }
            _ => error,
        })
    }

    /// Makes it current with none of the user's windows.
    pub(crate) fn leave_window(&self) -> Result<()> {
        self.home.enter(&self.raw).map_err(platform_error)
    }

    pub(crate) fn loader(&self) -> impl Fn(&CStr) -> *const c_void + use<> {
        let display = self.config.display();
        move |name| display.get_proc_address(name)
    }

    /// Makes it current, and says which GPU it is on.
    pub(crate) fn adapter(&self) -> Result<Adapter> {
        // SAFETY: the context is current.
        self.functions().map(|gl| unsafe { adapter::adapter(&gl) })
    }

    /// Makes it current, and says whether a device can be opened on it.
    pub(crate) fn check_usable(&self) -> Result<()> {
        // SAFETY: the context is current.
        unsafe { adapter::check_usable(&self.functions()?) }
    }

    fn functions(&self) -> Result<glow::Context> {
        self.enter()?;
        // SAFETY: the context is current, and the loader is its own.
        Ok(unsafe { glow::Context::from_loader_function_cstr(self.loader()) })
    }
}

impl Sibling for Context {
    #[inline]
    fn enter(&self) -> Result<()> {
        if self.raw.is_current() { Ok(()) } else { self.leave_window() }
    }

    fn release(&self) {
        if self.raw.is_current() {
            let _ = self.raw.make_not_current_in_place();
        }
    }

    fn sibling(&self) -> Result<Box<dyn Sibling>> {
        let attributes = self.attributes.clone().with_sharing(&self.raw);
        Ok(Box::new(Self::not_current(&self.config, attributes, self.window.as_ref())?))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A current context would be destroyed only when its thread moves on.
        self.release();
    }
}

pub(super) fn core_4_5(robustness: Robustness) -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 5))))
        .with_profile(GlProfile::Core)
        .with_robustness(robustness)
}

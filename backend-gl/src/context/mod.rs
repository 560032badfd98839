//! Making a context, and making it current.
//!
//! `egl` and `wgl` each give a [`Screen`], which offers configurations, and a `Home`, where a context
//! is current while it draws to no window.

#[cfg_attr(not(windows), path = "egl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
mod platform;

#[cfg(windows)]
mod hidden;

use std::ffi::{CStr, c_void};
use std::num::NonZeroU32;

use glutin::config::{Api, ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use lockstride_core::driver::Window;
use lockstride_core::{Adapter, Error, ErrorKind, Result};
use raw_window_handle::RawWindowHandle;

use self::platform::Home;
pub(crate) use self::platform::Screen;
use crate::adapter::adapter;

pub(crate) fn no_driver(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NoDriver, message)
}

pub(crate) fn platform_error(error: glutin::error::Error) -> Error {
    use glutin::error::ErrorKind as Kind;
    let kind = match error.error_kind() {
        Kind::OutOfMemory => ErrorKind::OutOfMemory,
        Kind::ContextLost => ErrorKind::DeviceLost,
        Kind::BadSurface | Kind::BadNativeWindow | Kind::BadCurrentSurface => {
            ErrorKind::SurfaceLost
        }
        _ => ErrorKind::Driver,
    };
    Error::new(kind, error)
}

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
        let Adapter { name, driver, .. } = Self::current(config, any, window)?.adapter();
        Ok(format!(" (the driver gives {driver} on {name})"))
    }

    fn robust(config: &Config, window: Option<&Window>, debug: bool) -> Result<Self> {
        let with = |robustness| {
            let attributes = ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 5))))
                .with_profile(GlProfile::Core)
                .with_robustness(robustness)
                .with_debug(debug);
            Self::current(config, attributes, window)
        };
        with(Robustness::RobustLoseContextOnReset)
            .or_else(|_| with(Robustness::RobustNoResetNotification))
    }

    /// A second context that shares this one's objects. It is current nowhere, so that another
    /// thread can take it and [`enter`](Self::enter) it.
    ///
    /// WGL may refuse if this one is current on another thread.
    pub(crate) fn sibling(&self) -> Result<Self> {
        let attributes = self.attributes.clone().with_sharing(&self.raw);
        Self::not_current(&self.config, attributes, self.window.as_ref())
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

    fn not_current(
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

    #[inline]
    pub(crate) fn enter(&self) -> Result<()> {
        if self.raw.is_current() { Ok(()) } else { self.leave_window() }
    }

    /// Makes it current with none of the user's windows.
    pub(crate) fn leave_window(&self) -> Result<()> {
        self.home.enter(&self.raw).map_err(platform_error)
    }

    pub(crate) fn release(&self) {
        if self.raw.is_current() {
            let _ = self.raw.make_not_current_in_place();
        }
    }

    pub(crate) fn loader(&self) -> impl Fn(&CStr) -> *const c_void + use<> {
        let display = self.config.display();
        move |name| display.get_proc_address(name)
    }

    /// Panics unless the context is current.
    pub(crate) fn adapter(&self) -> Adapter {
        assert!(self.raw.is_current(), "only a current context tells its name");
        // SAFETY: the context is current, and the loader is its own.
        unsafe { adapter(&glow::Context::from_loader_function_cstr(self.loader())) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A current context would be destroyed only when its thread moves on.
        self.release();
    }
}

fn handle(window: &Window) -> Result<RawWindowHandle> {
    let lost = |error| Error::new(ErrorKind::SurfaceLost, error);
    Ok(window.window_handle().map_err(lost)?.as_raw())
}

/// # Safety
///
/// `window` outlives the surface.
unsafe fn window_surface(
    config: &Config,
    window: RawWindowHandle,
    [width, height]: [NonZeroU32; 2],
) -> Result<Surface<WindowSurface>> {
    let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(window, width, height);
    // SAFETY: the caller keeps the window alive.
    unsafe { config.display().create_window_surface(config, &attributes) }.map_err(platform_error)
}

/// The configurations that fit `template`, best first.
///
/// # Safety
///
/// A window that `template` names is alive.
unsafe fn find_configs(display: &Display, template: ConfigTemplateBuilder) -> Result<Vec<Config>> {
    let template =
        template.with_api(Api::OPENGL).with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
    // SAFETY: the caller keeps the window alive.
    let configs = unsafe { display.find_configs(template.build()) }.map_err(no_driver)?;
    let mut configs = Vec::from_iter(configs);
    // Frames are copied to the window, so it needs nothing but opaque 8-bit colour. Windows' own
    // unaccelerated formats would otherwise win, and they give OpenGL 1.1.
    let rgb8 = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    configs.sort_by_cached_key(|config| {
        let extras = (config.num_samples(), config.alpha_size(), config.depth_size());
        (!config.hardware_accelerated(), config.color_buffer_type() != rgb8, extras)
    });
    Ok(configs)
}

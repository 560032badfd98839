//! Making a context, through EGL or WGL, and making it current.

use std::ffi::{CStr, c_void};
use std::num::NonZeroU32;

use glow::HasContext;
use glutin::api::egl;
use glutin::config::{Api, ColorBufferType, Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use lockstride_core::driver::Window;
use lockstride_core::{AdapterKind, Error, ErrorKind, Result};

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
    /// WGL makes a context current only with a surface.
    home: Option<Surface<WindowSurface>>,
    pub(crate) raw: PossiblyCurrentContext,
    pub(crate) config: Config,
    /// Keeps the connection to the display open.
    pub(crate) window: Option<Window>,
    /// What it was made with. Contexts that share objects must agree on their robustness.
    attributes: ContextAttributesBuilder,
}

// SAFETY: EGL and WGL let any thread use or destroy a context that no other thread has current. The
// backend moves only a new sibling, which is current nowhere, or a context that it has released.
unsafe impl Send for Context {}

/// The adapters that need no display, best first.
pub(crate) fn headless_devices() -> Result<Vec<(AdapterKind, egl::device::Device)>> {
    let devices = egl::device::Device::query_devices();
    let devices =
        devices.map_err(|error| no_driver(format_args!("EGL lists no devices: {error}")))?;
    let mut devices = Vec::from_iter(devices.map(|device| {
        let kind = match device.extensions() {
            has if has.contains("EGL_MESA_device_software") => AdapterKind::Software,
            has if has.contains("EGL_NV_device_cuda") => AdapterKind::Discrete,
            _ => AdapterKind::Other,
        };
        (kind, device)
    }));
    devices.sort_by_key(|&(kind, _)| kind);
    Ok(devices)
}

impl Context {
    pub(crate) fn headless(device: &egl::device::Device, debug: bool) -> Result<Self> {
        // SAFETY: no native display is given, so none can go away.
        let display =
            unsafe { egl::display::Display::with_device(device, None) }.map_err(no_driver)?;
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
        Self::new(&Display::Egl(display), template, None, debug)
    }

    pub(crate) fn windowed(window: &Window, debug: bool) -> Result<Self> {
        let handle = window.window_handle().map_err(no_driver)?.as_raw();
        #[cfg(windows)]
        let api = DisplayApiPreference::Wgl(Some(handle));
        #[cfg(not(windows))]
        let api = DisplayApiPreference::Egl;
        // SAFETY: the context keeps the window, and so its display, alive.
        let display =
            unsafe { Display::new(window.display_handle().map_err(no_driver)?.as_raw(), api) };
        let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle);
        Self::new(&display.map_err(no_driver)?, template, Some(window.clone()), debug)
    }

    fn new(
        display: &Display,
        template: ConfigTemplateBuilder,
        window: Option<Window>,
        debug: bool,
    ) -> Result<Self> {
        let template = template
            .with_api(Api::OPENGL)
            .with_alpha_size(0)
            .with_depth_size(0)
            .with_stencil_size(0);
        // SAFETY: the window in the template is alive.
        let configs = unsafe { display.find_configs(template.build()) }.map_err(no_driver)?;
        // Frames are copied to the window, so it needs nothing but opaque 8-bit colour.
        let rgb8 = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
        let config = configs.min_by_key(|c| {
            (c.color_buffer_type() != rgb8, c.num_samples(), c.alpha_size(), c.depth_size())
        });
        let config = config
            .ok_or_else(|| no_driver("the driver has no configuration for desktop OpenGL"))?;

        let modern = |robustness| {
            let attributes = ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 5))));
            Self::with(
                &config,
                attributes
                    .with_profile(GlProfile::Core)
                    .with_robustness(robustness)
                    .with_debug(debug),
                &window,
            )
        };
        modern(Robustness::RobustLoseContextOnReset)
            .or_else(|_| modern(Robustness::RobustNoResetNotification))
            .map_err(|error| {
                let any = ContextAttributesBuilder::new()
                    .with_context_api(ContextApi::OpenGl(Some(Version::new(2, 0))));
                let found = Self::with(&config, any, &window)
                    .map_or(error.to_string(), |context| context.describe());
                no_driver(format_args!(
                    "OpenGL 4.5 with robust access is needed, but the driver gives: {found}"
                ))
            })
    }

    fn with(
        config: &Config,
        attributes: ContextAttributesBuilder,
        window: &Option<Window>,
    ) -> Result<Self> {
        let context = Self::not_current(config, attributes, window)?;
        context.leave_window()?;
        Ok(context)
    }

    /// A second context that shares this one's objects. It is current nowhere, so that another
    /// thread can take it and [`enter`](Self::enter) it.
    pub(crate) fn sibling(&self) -> Result<Self> {
        let attributes = self.attributes.clone().with_sharing(&self.raw);
        Self::not_current(&self.config, attributes, &self.window)
    }

    fn not_current(
        config: &Config,
        attributes: ContextAttributesBuilder,
        window: &Option<Window>,
    ) -> Result<Self> {
        let handle =
            window.as_ref().map(|window| window.window_handle().map_err(no_driver)).transpose()?;
        let built = attributes.clone().build(handle.map(|handle| handle.as_raw()));
        // SAFETY: the context keeps the window alive.
        let raw = unsafe { config.display().create_context(config, &built) };
        let raw = raw.map_err(platform_error)?.treat_as_possibly_current();
        let mut context =
            Self { home: None, raw, config: config.clone(), window: window.clone(), attributes };
        if let Some(window) = window.as_ref().filter(|_| cfg!(windows)) {
            context.home = Some(context.surface(window, [NonZeroU32::MIN; 2])?);
        }
        Ok(context)
    }

    /// The caller keeps `window` alive for as long as the surface.
    pub(crate) fn surface(
        &self,
        window: &Window,
        [width, height]: [NonZeroU32; 2],
    ) -> Result<Surface<WindowSurface>> {
        let handle =
            window.window_handle().map_err(|error| Error::new(ErrorKind::SurfaceLost, error))?;
        let attributes =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(handle.as_raw(), width, height);
        // SAFETY: see above.
        unsafe { self.config.display().create_window_surface(&self.config, &attributes) }
            .map_err(platform_error)
    }

    #[inline]
    pub(crate) fn enter(&self) -> Result<()> {
        if self.raw.is_current() { Ok(()) } else { self.leave_window() }
    }

    /// Makes it current with no window, or with its first where it must have one.
    pub(crate) fn leave_window(&self) -> Result<()> {
        let entered = match (&self.home, &self.raw) {
            (Some(home), raw) => raw.make_current(home),
            (None, PossiblyCurrentContext::Egl(raw)) => raw.make_current_surfaceless(),
            #[cfg(windows)]
            (None, PossiblyCurrentContext::Wgl(raw)) => raw.make_current_surfaceless(),
            #[allow(unreachable_patterns, reason = "another crate may switch glutin's GLX on")]
            _ => unreachable!("displays are EGL or WGL"),
        };
        entered.map_err(platform_error)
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

    fn describe(&self) -> String {
        // SAFETY: the context has just been made current.
        unsafe {
            let gl = glow::Context::from_loader_function_cstr(self.loader());
            format!(
                "{} on {}",
                gl.get_parameter_string(glow::VERSION),
                gl.get_parameter_string(glow::RENDERER)
            )
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A current context would be destroyed only when its thread moves on.
        self.release();
    }
}

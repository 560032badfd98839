//! Contexts through EGL, on X11, on Wayland, or on a device with no display.

use std::num::NonZeroU32;

use glutin::api::egl;
use glutin::config::{Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::display::{Display, DisplayApiPreference};
use lockstride_core::driver::{Window, no_driver};
use lockstride_core::{Error, ErrorKind, Result};
use raw_window_handle::{RawWindowHandle, XcbWindowHandle};

use super::config::{find_configs, handle, window_surface};

/// An `EGLDisplay`.
pub(crate) struct Screen {
    display: Display,
    pub(super) window: Option<Window>,
}

impl Screen {
    /// The screens that need no window: those of GPUs, or else the one that Mesa has without any.
    pub(crate) fn headless(of_gpus: bool) -> Vec<Result<Self>> {
        let devices = match egl::device::Device::query_devices() {
            Ok(devices) => devices,
            Err(error) if of_gpus => {
                return vec![Err(no_driver(format_args!("EGL lists no devices: {error}")))];
            }
            Err(_) => return Vec::new(),
        };
        let is_gpu = |device: &egl::device::Device| {
            !device.extensions().contains("EGL_MESA_device_software")
        };
        Vec::from_iter(devices.filter(|device| is_gpu(device) == of_gpus).map(|device| {
            // SAFETY: no native display is given, so none can go away.
            let display = unsafe { egl::display::Display::with_device(&device, None) };
            Ok(Self { display: Display::Egl(display.map_err(no_driver)?), window: None })
        }))
    }

    pub(crate) fn of(window: &Window) -> Result<Self> {
        let native = window.display_handle().map_err(no_driver)?.as_raw();
        // SAFETY: the screen and its contexts keep the window, and so its display, alive.
        let display = unsafe { Display::new(native, DisplayApiPreference::Egl) }
            .map_err(|error| no_driver(format_args!("EGL cannot open the display: {error}")))?;
        Ok(Self { display, window: Some(window.clone()) })
    }

    /// The configurations to try, best first, or for each why the window refuses it.
    pub(super) fn configs(&self) -> Result<impl Iterator<Item = Result<Config>>> {
        let template = ConfigTemplateBuilder::new();
        let window = self.window.as_ref().map(handle).transpose()?;
        let template = match window {
            None => template.with_surface_type(ConfigSurfaceTypes::empty()),
            // A visual is optional, but glutin matches no configuration to a missing one.
            Some(RawWindowHandle::Xcb(XcbWindowHandle { visual_id: None, .. })) => template,
            Some(window) => template.compatible_with_native_window(window),
        };
        // SAFETY: `self` keeps the window alive.
        let configs = unsafe { find_configs(&self.display, template) }?;
        // A listed configuration can still be refused: NVIDIA's PRIME offloading lists such ones first.
        let taken = move |config: Config| {
            if let Some(window) = window {
                // SAFETY: the iterator borrows `self` and its window, and the surface goes at once.
                unsafe { window_surface(&config, window, [NonZeroU32::MIN; 2]) }?;
            }
            Ok(config)
        };
        // `EGL_BAD_ALLOC` also says that the window has a surface already, which may yet be dropped.
        let is_busy = move |config: &Config| {
            taken(config.clone()).is_err_and(|error: Error| error.kind() == ErrorKind::OutOfMemory)
        };
        let last_resort = configs.clone().into_iter().filter(is_busy).map(Ok);
        Ok(configs.into_iter().map(taken).chain(last_resort))
    }
}

/// EGL makes a context current with no surface at all.
pub(super) struct Home;

impl Home {
    pub(super) fn new(_: &Config) -> Result<Self> {
        Ok(Self)
    }

    pub(super) fn window(&self) -> Option<RawWindowHandle> {
        None
    }

    pub(super) fn enter(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        match context {
            PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
            #[allow(unreachable_patterns, reason = "another crate may switch glutin's GLX on")]
            _ => unreachable!("the display is EGL's"),
        }
    }
}

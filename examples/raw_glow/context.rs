//! An OpenGL 4.5 context with no window to see: what an engine already has.

use std::ffi::{CStr, c_void};

use glutin::config::{Api, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(crate) struct Context {
    raw: PossiblyCurrentContext,
    #[cfg(windows)]
    surface: glutin::surface::Surface<glutin::surface::WindowSurface>,
}

fn template() -> ConfigTemplateBuilder {
    ConfigTemplateBuilder::new().with_api(Api::OPENGL)
}

/// Robust access is what `adopt_context` asks for. The derive alone does not need it.
fn attributes() -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 5))))
        .with_robustness(Robustness::RobustNoResetNotification)
}

impl Context {
    pub(crate) fn function(&self, name: &CStr) -> *const c_void {
        self.raw.display().get_proc_address(name)
    }
}

/// EGL needs no window.
#[cfg(not(windows))]
impl Context {
    /// Makes one, and makes it current.
    pub(crate) fn new() -> Result<Self> {
        use glutin::api::egl;
        let on = |device| -> Result<Self> {
            let template =
                template().with_surface_type(glutin::config::ConfigSurfaceTypes::empty());
            // SAFETY: no window or display handles are passed.
            let raw = unsafe {
                let display = Display::Egl(egl::display::Display::with_device(&device, None)?);
                let config = display.find_configs(template.build())?.next().ok_or("no config")?;
                display.create_context(&config, &attributes().build(None))?
            };
            let context = Self { raw: raw.treat_as_possibly_current() };
            context.make_current().map(|()| context)
        };
        let found = egl::device::Device::query_devices()?.find_map(|device| on(device).ok());
        Ok(found.ok_or("no EGL device offers OpenGL 4.5")?)
    }

    pub(crate) fn make_current(&self) -> Result<()> {
        let PossiblyCurrentContext::Egl(raw) = &self.raw;
        Ok(raw.make_current_surfaceless()?)
    }
}

/// WGL needs a window, which is never shown and goes when the thread ends.
#[cfg(windows)]
impl Context {
    /// Makes one, and makes it current.
    pub(crate) fn new() -> Result<Self> {
        use std::num::NonZero;
        use std::ptr::null;

        use glutin::display::DisplayApiPreference::Wgl;
        use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
        use raw_window_handle::{Win32WindowHandle, WindowsDisplayHandle};
        use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
        use windows_sys::Win32::UI::WindowsAndMessaging::{CreateWindowExW, WS_POPUP};

        // SAFETY: the strings are static, and the window outlives what stays on this thread.
        unsafe {
            let (class, program) = (windows_sys::w!("STATIC"), GetModuleHandleW(null()));
            let id = CreateWindowExW(0, class, class, WS_POPUP, 0, 0, 1, 1, 0, 0, program, null());
            let id = NonZero::new(id).ok_or_else(std::io::Error::last_os_error)?;
            let mut window = Win32WindowHandle::new(id);
            window.hinstance = NonZero::new(program);
            let (window, one) = (window.into(), NonZero::<u32>::MIN);

            let display = Display::new(WindowsDisplayHandle::new().into(), Wgl(Some(window)))?;
            let template = template().compatible_with_native_window(window).build();
            let config = display.find_configs(template)?.find(GlConfig::hardware_accelerated);
            let config = config.ok_or("no accelerated pixel format")?;
            let surface = SurfaceAttributesBuilder::<WindowSurface>::new().build(window, one, one);
            let surface = display.create_window_surface(&config, &surface)?;
            let raw = display.create_context(&config, &attributes().build(Some(window)))?;
            let context = Self { raw: raw.treat_as_possibly_current(), surface };
            context.make_current().map(|()| context)
        }
    }

    pub(crate) fn make_current(&self) -> Result<()> {
        Ok(self.raw.make_current(&self.surface)?)
    }
}

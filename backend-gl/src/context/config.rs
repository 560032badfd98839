//! What EGL and WGL do alike: configurations, surfaces and errors.

use std::num::NonZeroU32;

use glutin::config::{Api, ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use lockstride_core::driver::{Window, no_driver};
use lockstride_core::{Error, ErrorKind, Result};
use raw_window_handle::RawWindowHandle;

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

pub(super) fn handle(window: &Window) -> Result<RawWindowHandle> {
    let lost = |error| Error::new(ErrorKind::SurfaceLost, error);
    Ok(window.window_handle().map_err(lost)?.as_raw())
}

/// # Safety
///
/// `window` outlives the surface.
pub(super) unsafe fn window_surface(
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
pub(super) unsafe fn find_configs(
    display: &Display,
    template: ConfigTemplateBuilder,
) -> Result<Vec<Config>> {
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

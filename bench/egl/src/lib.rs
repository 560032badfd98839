//! An OpenGL context for the contenders that do not make their own.

use khronos_egl as egl;
use std::{ffi::c_void, ptr};

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

/// A surfaceless OpenGL 4.5 core context with robust access, current until the process ends.
pub struct Context(egl::DynamicInstance<egl::EGL1_5>);

impl Context {
    /// Makes the context on this thread.
    pub fn current() -> Self {
        // SAFETY: the system's libEGL is trusted to be EGL.
        let api = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() };
        let api = api.expect("libEGL is installed");
        // SAFETY: the surfaceless platform takes the default display, which is null.
        let display = unsafe {
            api.get_platform_display(
                PLATFORM_SURFACELESS_MESA,
                ptr::null_mut(),
                &[egl::ATTRIB_NONE],
            )
        };
        let display = display.expect("EGL has the surfaceless platform");
        api.initialize(display).unwrap();
        api.bind_api(egl::OPENGL_API).unwrap();
        let wanted =
            [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = api.choose_first_config(display, &wanted).unwrap().expect("an OpenGL config");
        let attributes = [
            [egl::CONTEXT_MAJOR_VERSION, 4],
            [egl::CONTEXT_MINOR_VERSION, 5],
            [egl::CONTEXT_OPENGL_ROBUST_ACCESS, egl::TRUE as egl::Int],
            [egl::NONE; 2],
        ];
        let context = api.create_context(display, config, None, attributes.as_flattened());
        let context = context.expect("the driver has OpenGL 4.5 with robust access");
        api.make_current(display, None, None, Some(context)).unwrap();
        Self(api)
    }

    /// The address of an OpenGL function, or null.
    pub fn load(&self, name: &str) -> *const c_void {
        self.0.get_proc_address(name).map_or(ptr::null(), |function| function as *const c_void)
    }
}

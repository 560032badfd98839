//! Contexts beside an adopted one on EGL. glutin cannot take a display that it did not open.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use libloading::Library;
use lockstride_core::Result;
use lockstride_core::driver::no_driver;

use super::sibling::Sibling;

type Raw = *mut c_void;

const NONE: i32 = 0x3038;
const CONFIG_ID: i32 = 0x3028;
const OPENGL_API: u32 = 0x30A2;
const MAJOR_VERSION: i32 = 0x3098;
const MINOR_VERSION: i32 = 0x30FB;
const FLAGS: i32 = 0x30FC;
const ROBUST_ACCESS_BIT: i32 = 4;
const RESET_STRATEGY: i32 = 0x31BD;
const NO_RESET_NOTIFICATION: i32 = 0x31BE;
const LOSE_CONTEXT_ON_RESET: i32 = 0x31BF;

/// What the guests of one context have in common.
struct Family {
    display: Raw,
    config: Raw,
    reset_strategy: i32,
    bind_api: unsafe extern "system" fn(u32) -> u32,
    create_context: unsafe extern "system" fn(Raw, Raw, Raw, *const i32) -> Raw,
    destroy_context: unsafe extern "system" fn(Raw, Raw) -> u32,
    make_current: unsafe extern "system" fn(Raw, Raw, Raw, Raw) -> u32,
    _library: Library,
}

// SAFETY: any thread may call EGL with these handles.
unsafe impl Send for Family {}
// SAFETY: as above.
unsafe impl Sync for Family {}

struct Guest {
    raw: Raw,
    family: Arc<Family>,
}

// SAFETY: it moves only while it is current nowhere.
unsafe impl Send for Guest {}

/// A context that shares the current one's objects. They must agree on what a reset does.
///
/// # Safety
///
/// The current context's display outlives the result and its siblings.
pub(crate) unsafe fn guest(loses_on_reset: bool) -> Result<Box<dyn Sibling>> {
    type Current = unsafe extern "system" fn() -> Raw;
    type Query = unsafe extern "system" fn(Raw, Raw, i32, *mut i32) -> u32;
    type Choose = unsafe extern "system" fn(Raw, *const i32, *mut Raw, i32, *mut i32) -> u32;
    // SAFETY: EGL's functions have these signatures, and each pointer is to one live value.
    unsafe {
        let egl = Library::new("libEGL.so.1").map_err(no_driver)?;
        let host = function::<Current>(&egl, "eglGetCurrentContext")?();
        if host.is_null() {
            return Err(no_driver("the adopted context is not EGL's"));
        }
        let display = function::<Current>(&egl, "eglGetCurrentDisplay")?();
        let (mut id, mut config, mut found) = (0, null_mut(), 0);
        function::<Query>(&egl, "eglQueryContext")?(display, host, CONFIG_ID, &mut id);
        // A context can do without a configuration, and then so do its guests.
        if id != 0 {
            let choose = function::<Choose>(&egl, "eglChooseConfig")?;
            choose(display, [CONFIG_ID, id, NONE].as_ptr(), &mut config, 1, &mut found);
        }
        let family = Family {
            display,
            config,
            reset_strategy: if loses_on_reset {
                LOSE_CONTEXT_ON_RESET
            } else {
                NO_RESET_NOTIFICATION
            },
            bind_api: function(&egl, "eglBindAPI")?,
            create_context: function(&egl, "eglCreateContext")?,
            destroy_context: function(&egl, "eglDestroyContext")?,
            make_current: function(&egl, "eglMakeCurrent")?,
            _library: egl,
        };
        Guest::beside(host, Arc::new(family))
    }
}

/// # Safety
///
/// `F` is that function's type.
unsafe fn function<F: Copy>(egl: &Library, name: &str) -> Result<F> {
    // SAFETY: the caller's contract.
    unsafe { egl.get(name.as_bytes()) }.map(|function| *function).map_err(no_driver)
}

impl Guest {
    /// # Safety
    ///
    /// `host` is a live context of the family's display.
    unsafe fn beside(host: Raw, family: Arc<Family>) -> Result<Box<dyn Sibling>> {
        let attributes = [
            [MAJOR_VERSION, 4],
            [MINOR_VERSION, 5],
            [FLAGS, ROBUST_ACCESS_BIT],
            [RESET_STRATEGY, family.reset_strategy],
            [NONE; 2],
        ];
        // SAFETY: the caller's contract, and the attributes end in `NONE`.
        let raw = unsafe {
            (family.bind_api)(OPENGL_API);
            (family.create_context)(family.display, family.config, host, attributes.as_ptr().cast())
        };
        if raw.is_null() {
            return Err(no_driver("EGL makes no context that shares the adopted one's objects"));
        }
        Ok(Box::new(Self { raw, family }))
    }

    fn make_current(&self, context: Raw) -> bool {
        let Family { display, bind_api, make_current, .. } = *self.family;
        // SAFETY: the display is alive, and so is the context unless it is null.
        unsafe {
            bind_api(OPENGL_API);
            make_current(display, null_mut(), null_mut(), context) != 0
        }
    }
}

impl Sibling for Guest {
    fn enter(&self) -> Result<()> {
        let refused = || no_driver("EGL makes no context current without a surface");
        self.make_current(self.raw).then_some(()).ok_or_else(refused)
    }

    fn release(&self) {
        self.make_current(null_mut());
    }

    fn sibling(&self) -> Result<Box<dyn Sibling>> {
        // SAFETY: this one is alive.
        unsafe { Self::beside(self.raw, self.family.clone()) }
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        // SAFETY: the display is alive, and nothing else names the context.
        unsafe { (self.family.destroy_context)(self.family.display, self.raw) };
    }
}

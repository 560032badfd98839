//! An EGL whose best configurations do not work, or that runs out of contexts.

#![expect(unsafe_op_in_unsafe_fn, reason = "each function passes on what glutin gave it")]

use std::ffi::{CStr, c_char};
use std::sync::{Mutex, MutexGuard, OnceLock};

use libloading::Library;
use lockstride::*;

use super::{Address, compiler, load, real, replace};
use crate::desktop::*;
use crate::fixtures::stamp::*;
use crate::harness::{self, Outcome, assert_fails};

const EGL_BAD_CONFIG: i32 = 0x3005;
const EGL_CONFIG_CAVEAT: i32 = 0x3027;
const EGL_SLOW_CONFIG: i32 = 0x3050;

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    NoSurface,
    NoContext,
    Slow,
}

struct Script {
    /// What is wrong with which configurations.
    flaw: Option<(Flaw, Vec<usize>)>,
    /// Whether that is so of all of them.
    everywhere: bool,
    /// The configuration of the latest context.
    chosen: usize,
    /// How many more contexts may share the objects of another.
    siblings: u32,
    error: Option<i32>,
}

fn script() -> MutexGuard<'static, Script> {
    static SCRIPT: Mutex<Script> = Mutex::new(Script {
        flaw: None,
        everywhere: false,
        chosen: 0,
        siblings: u32::MAX,
        error: None,
    });
    SCRIPT.lock().unwrap()
}

fn has(flaw: Flaw, config: Address) -> bool {
    let Script { flaw: scripted, everywhere, .. } = &*script();
    scripted.as_ref().is_some_and(|(scripted, configs)| {
        *scripted == flaw && (*everywhere || configs.contains(&config.addr()))
    })
}

fn refuse() -> Address {
    script().error = Some(EGL_BAD_CONFIG);
    std::ptr::null()
}

static EGL: OnceLock<Library> = OnceLock::new();

/// glutin asks `eglGetProcAddress` for whatever the library does not export.
unsafe extern "C" fn lookup(_: Address, name: *const c_char) -> Address {
    let (egl, name) = (EGL.wait(), CStr::from_ptr(name));
    let lookup = egl.get::<unsafe extern "C" fn(*const c_char) -> Address>(b"eglGetProcAddress");
    let replacement: Option<Address> = match name.to_bytes() {
        b"eglCreatePlatformWindowSurfaceEXT" => Some(create_surface as _),
        b"eglCreateContext" => Some(create_context as _),
        b"eglGetConfigAttrib" => Some(attribute as _),
        b"eglGetError" => Some(error as _),
        _ => None,
    };
    replace(name, lookup.expect("it is EGL")(name.as_ptr()), replacement)
}

type Create = unsafe extern "C" fn(Address, Address, Address, Address) -> Address;

unsafe extern "C" fn create_surface(
    display: Address,
    config: Address,
    window: Address,
    attributes: Address,
) -> Address {
    if has(Flaw::NoSurface, config) {
        return refuse();
    }
    real::<Create>(c"eglCreatePlatformWindowSurfaceEXT")(display, config, window, attributes)
}

unsafe extern "C" fn create_context(
    display: Address,
    config: Address,
    share: Address,
    attributes: Address,
) -> Address {
    if has(Flaw::NoContext, config) {
        return refuse();
    }
    if !share.is_null() {
        let left = script().siblings.checked_sub(1);
        let Some(left) = left else { return refuse() };
        script().siblings = left;
    }
    script().chosen = config.addr();
    real::<Create>(c"eglCreateContext")(display, config, share, attributes)
}

unsafe extern "C" fn attribute(display: Address, config: Address, name: i32, out: *mut i32) -> u32 {
    let get: unsafe extern "C" fn(Address, Address, i32, *mut i32) -> u32 =
        real(c"eglGetConfigAttrib");
    let found = get(display, config, name, out);
    if name == EGL_CONFIG_CAVEAT && has(Flaw::Slow, config) {
        *out = EGL_SLOW_CONFIG;
    }
    found
}

unsafe extern "C" fn error() -> i32 {
    script().error.take().unwrap_or(real::<unsafe extern "C" fn() -> i32>(c"eglGetError")())
}

fn on_desktop(body: impl FnOnce(&Desktop) -> Outcome) -> Outcome {
    harness::with_env(&[], || {
        let folder = tempfile::tempdir()?;
        // Once a library of this name is loaded, it is the one that glutin gets.
        load(&folder.path().join("libEGL.so.1"), lookup)?;
        let system = compiler().arg("-print-file-name=libEGL.so.1").output()?.stdout;
        // SAFETY: it is the library that glutin would have loaded.
        let _ = EGL.set(unsafe { Library::new(str::from_utf8(&system)?.trim()) }?);
        Desktop::run(Backend::Gl, body)
    })
}

#[test]
fn the_first_configuration_that_works_is_taken() -> Outcome {
    on_desktop(|desktop| {
        let choose = || -> crate::common::Result<usize> {
            let (window, device, mut surface) = desktop.open(SurfaceDesc::new(SIZE))?;
            show(&device, &mut surface, 1.0)?;
            window.assert_shows(&picture(SIZE, 188, 255))?;
            Ok(script().chosen)
        };
        let best = choose()?;
        assert_eq!(choose()?, best, "a display keeps its configurations");
        for flaw in [Flaw::NoSurface, Flaw::NoContext, Flaw::Slow] {
            script().flaw = Some((flaw, vec![best]));
            let second = choose()?;
            script().flaw = Some((flaw, vec![best, second]));
            let third = choose()?;
            assert!(second != best && third != best && third != second);
        }
        Ok(())
    })
}

#[test]
fn when_none_works_the_error_is_egls_own() -> Outcome {
    on_desktop(|desktop| {
        let window = desktop.server.window(0, SIZE)?;
        script().everywhere = true;
        for (flaw, what) in
            [(Flaw::NoSurface, "the window takes no"), (Flaw::NoContext, "context failed")]
        {
            script().flaw = Some((flaw, Vec::new()));
            let (desc, surface) = (DeviceDesc::default(), SurfaceDesc::new(SIZE));
            let opened = Device::windowed(Backend::Gl, &desc, window.clone(), &surface);
            assert_fails(opened, ErrorKind::NoDriver, &[what, "3005"]);
        }
        Ok(())
    })
}

#[test]
fn other_threads_make_do_with_one_context_and_are_told_if_there_is_none() -> Outcome {
    on_desktop(|_| {
        script().siblings = 1;
        let device = Device::headless(Backend::Gl)?;
        for value in [1, 2] {
            assert_stamps(&device, &elsewhere(&device, |loader| stamp(loader, value))?, value)?;
        }

        let alone = Device::headless(Backend::Gl)?;
        elsewhere(&alone, |loader| {
            let words = ["only the device's thread"];
            assert_fails(stamp(loader, 3), ErrorKind::Unsupported, &words);
            assert_fails(loader.sampler(&SamplerDesc::LINEAR), ErrorKind::Unsupported, &words);
        });
        Ok(assert_stamps(&alone, &stamp(&alone, 3)?, 3)?)
    })
}

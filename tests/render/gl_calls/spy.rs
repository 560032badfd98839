//! A device on an adopted context, whose loader notes some calls and can make them fail.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::rc::Rc;

use lockstride::gl::interop::adopt_context;
use lockstride::*;

use crate::examples::glow_context::Context;

/// An OpenGL call, with its arguments as numbers.
#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) name: &'static str,
    pub(super) args: Vec<u64>,
}

/// A fault to plant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    /// The barrier that has this many before it never reaches the driver.
    LostBarrier(usize),
    /// No framebuffer is complete.
    Incomplete,
    /// This call does nothing.
    Ignored(&'static str),
    /// This call does nothing, and leaves `GL_OUT_OF_MEMORY`.
    NoMemoryFor(&'static str),
}

#[derive(Default)]
struct State {
    real: HashMap<&'static str, *const c_void>,
    calls: Vec<Call>,
    fault: Option<Fault>,
    out_of_memory: bool,
}

thread_local! {
    // No test of a spied device makes pipelines or samplers on another thread.
    static STATE: RefCell<State> = RefCell::default();
}

pub(super) fn open() -> std::result::Result<Device, Box<dyn std::error::Error>> {
    open_as(&DeviceDesc::default())
}

pub(super) fn open_as(desc: &DeviceDesc) -> crate::common::Result<Device> {
    adopt(desc, |name, real| {
        let Some((name, spy)) = spy_for(name) else { return real };
        STATE.with_borrow_mut(|state| state.real.insert(name, real));
        spy
    })
}

/// `replace` is given each function with its name, and returns it or one of the same signature.
pub(super) fn adopt(
    desc: &DeviceDesc,
    replace: impl Fn(&str, *const c_void) -> *const c_void,
) -> crate::common::Result<Device> {
    let context = Rc::new(Context::new()?);
    let held = context.clone();
    let make_current = move || held.make_current().map_err(|e| Error::new(ErrorKind::Driver, e));
    let load = |name: &std::ffi::CStr| replace(&name.to_string_lossy(), context.function(name));
    // SAFETY: each spy has its function's signature, and `make_current` keeps the context alive.
    Ok(unsafe { adopt_context(make_current, load, desc) }?)
}

/// The calls that `work` makes, with `fault` planted meanwhile.
pub(super) fn watch<T>(fault: Option<Fault>, work: impl FnOnce() -> T) -> (T, Vec<Call>) {
    STATE.with_borrow_mut(|state| (state.fault, state.calls) = (fault, Vec::new()));
    let result = work();
    STATE.with_borrow_mut(|state| {
        state.fault = None;
        (result, std::mem::take(&mut state.calls))
    })
}

/// Notes a call. Returns the result that a planted fault gives in place of the driver's.
pub(super) fn note(name: &'static str, args: Vec<u64>) -> Option<u32> {
    STATE.with_borrow_mut(|state| {
        match (state.fault, name) {
            (Some(Fault::LostBarrier(index)), "glMemoryBarrier") => {
                state.fault = index.checked_sub(1).map(Fault::LostBarrier);
                if index == 0 {
                    return Some(0);
                }
            }
            (Some(Fault::Incomplete), "glCheckNamedFramebufferStatus") => {
                return Some(glow::FRAMEBUFFER_UNSUPPORTED);
            }
            (Some(Fault::Ignored(call)), _) if call == name => return Some(0),
            (Some(Fault::NoMemoryFor(call)), _) if call == name => {
                state.out_of_memory = true;
                return Some(0);
            }
            (_, "glGetError") if std::mem::take(&mut state.out_of_memory) => {
                return Some(glow::OUT_OF_MEMORY);
            }
            _ => {}
        }
        state.calls.push(Call { name, args });
        None
    })
}

/// What a spied function returns.
trait Returned {
    fn planted(value: u32) -> Self;
}

impl Returned for () {
    fn planted(_: u32) {}
}

impl Returned for u32 {
    fn planted(value: u32) -> Self {
        value
    }
}

/// Pointers are `usize`. Arguments with no type are 32-bit integers.
macro_rules! spies {
    ($($name:ident($($arg:ident $(: $ty:ty)?),*) $(-> $out:ty)?;)*) => {
        fn spy_for(name: &str) -> Option<(&'static str, *const c_void)> {
            $(if name == stringify!($name) {
                unsafe extern "system" fn spy($($arg: spies!(@type $($ty)?)),*) $(-> $out)? {
                    let name = stringify!($name);
                    if let Some(value) = note(name, vec![$($arg as u64),*]) {
                        return Returned::planted(value);
                    }
                    type Real = unsafe extern "system" fn($(spies!(@type $($ty)?)),*) $(-> $out)?;
                    let real = STATE.with_borrow(|state| state.real[name]);
                    // SAFETY: it is the function of this name, and gets the caller's own arguments.
                    unsafe { std::mem::transmute::<*const c_void, Real>(real)($($arg),*) }
                }
                return Some((stringify!($name), spy as *const c_void));
            })*
            None
        }
    };
    (@type) => { u32 };
    (@type $ty:ty) => { $ty };
}

spies! {
    glBindVertexArray(array);
    glCheckNamedFramebufferStatus(framebuffer, target) -> u32;
    glClearNamedFramebufferfi(framebuffer, buffer, index, depth: f32, stencil);
    glClearNamedFramebufferfv(framebuffer, buffer, index, value: usize);
    glClearNamedFramebufferiv(framebuffer, buffer, index, value: usize);
    glClearNamedFramebufferuiv(framebuffer, buffer, index, value: usize);
    glCompressedTextureSubImage3D(texture, mip, x, y, z, w, h, d, format, size, data: usize);
    glCopyNamedBufferSubData(from, to, start: usize, to_start: usize, size: usize);
    glDeleteFramebuffers(count, names: usize);
    glDispatchCompute(x, y, z);
    glDrawArraysInstancedBaseInstance(mode, first, count, instances, first_instance);
    glEnableVertexArrayAttrib(array, location);
    glGetCompressedTextureSubImage(texture, mip, x, y, z, w, h, d, size, data: usize);
    glGetError() -> u32;
    glGetTextureSubImage(texture, mip, x, y, z, w, h, d, format, ty, size, data: usize);
    glLinkProgram(program);
    glMemoryBarrier(bits);
    glMultiDrawArrays(mode, firsts: usize, counts: usize, draws);
    glMultiDrawElementsBaseVertex(mode, counts: usize, ty, offsets: usize, draws, bases: usize);
    glNamedFramebufferTextureLayer(framebuffer, point, texture, mip, layer);
    glProgramBinary(program, format, binary: usize, length);
    glTextureSubImage3D(texture, mip, x, y, z, w, h, d, format, ty, data: usize);
    glVertexArrayElementBuffer(array, buffer);
    glVertexArrayVertexBuffers(array, first, count, buffers: usize, offsets: usize, strides: usize);
}

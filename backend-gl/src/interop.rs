//! Sharing a context with code that calls glow itself.
//!
//! A raw name is valid while the lockstride value that it came from is alive. New resources are
//! filled by the next [`Device::submit`] or [`Device::poll`], and those made on another thread may
//! have no name until then.
//!
//! lockstride sets all the state that it needs after raw calls. Raw calls must do the same after
//! lockstride's, which leave clip control at `ZERO_TO_ONE`, the scissor test on, and more.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::sync::Arc;

use lockstride_core::driver::Object;
use lockstride_core::{
    Api, Buffer, Device, DeviceDesc, Encoder, Error, ErrorKind, Result, Texture, TextureDesc,
};

use crate::driver::Driver;
use crate::gpu::{Gpu, Host};
use crate::name::Name;
use crate::replay::ops::RawContext;
use crate::{adapter, buffer, texture};

fn not_gl() -> Error {
    Error::new(ErrorKind::Foreign, "this belongs to a device that is not on OpenGL")
}

fn made(name: &Name) -> Result<std::num::NonZeroU32> {
    name.get().ok_or_else(|| {
        Error::new(ErrorKind::NotSubmitted, "it gets its name at the next submit or poll")
    })
}

/// Runs `calls` now, with the device's context current. They must not call lockstride.
pub fn with_context<R>(device: &Device, calls: impl FnOnce(&glow::Context) -> R) -> Result<R> {
    device.with_driver(|driver: &mut Driver| driver.lend().map(calls)).ok_or_else(not_gl)?
}

/// The whole buffer that `buffer` lies in, from [`Buffer::byte_offset`] on.
pub fn raw_buffer<T>(buffer: &Buffer<T>) -> Result<glow::Buffer> {
    made(&buffer.object()?.owner.downcast_ref::<buffer::Buffer>().ok_or_else(not_gl)?.name)
        .map(glow::NativeBuffer)
}

/// The texture, or the texture view, under `texture`. Its row 0 is the top of the picture.
pub fn raw_texture(texture: &Texture) -> Result<glow::Texture> {
    made(&texture.object()?.owner.downcast_ref::<texture::Texture>().ok_or_else(not_gl)?.name)
        .map(glow::NativeTexture)
}

/// Makes a headless device of a context that exists. Dropping it leaves the context alive.
///
/// The context must be OpenGL 4.5 with robust access. Its debug output stays its owner's.
///
/// Other threads make pipelines and samplers on contexts that share its objects, which EGL and WGL
/// provide. Elsewhere, as on GLX, that is an `Unsupported` error on every thread but this one.
///
/// # Safety
///
/// - `make_current` makes the context current on this thread, and `loader` gives its functions.
/// - The context outlives the result, its encoders and its readbacks.
pub unsafe fn adopt_context(
    make_current: impl Fn() -> Result<()> + 'static,
    loader: impl Fn(&CStr) -> *const c_void,
    desc: &DeviceDesc,
) -> Result<Device> {
    make_current()?;
    let host = Host::Adopted(RefCell::new(Some(Box::new(make_current))));
    // SAFETY: the caller's contract.
    let driver = unsafe {
        let gpu = Gpu::new(host, &loader, desc.messages.clone())?;
        Driver::new(gpu.clone(), adapter::adapter(&gpu))
    };
    Ok(Device::from_driver(Box::new(driver), desc))
}

/// Makes a texture of one that someone else owns. Dropping it leaves that one alive.
///
/// # Safety
///
/// - `raw` belongs to this device's context, has immutable storage as `desc` says, and is complete.
/// - It lives until the texture has been dropped and [`Device::wait`] has then returned, with no
///   encoder open.
pub unsafe fn wrap_texture(
    device: &Device,
    raw: glow::Texture,
    desc: &TextureDesc<'_>,
) -> Result<Texture> {
    let gpu = device.with_driver(|driver: &mut Driver| driver.gpu.clone()).ok_or_else(not_gl)?;
    let object = || Ok(Object::new(Arc::new(texture::Texture::borrowed(&gpu, desc, raw.0))));
    // SAFETY: the caller's contract.
    unsafe { device.adopt_texture(desc, object) }
}

/// Makes raw calls at this point of `encoder`, when it is submitted.
///
/// # Safety
///
/// The calls leave the context current, and end any query, transform feedback or conditional
/// rendering that they begin. `calls` does not panic or call lockstride.
pub unsafe fn raw_commands(
    encoder: &mut Encoder,
    calls: impl FnOnce(&glow::Context) + Send + 'static,
) -> Result<()> {
    if encoder.api() != Api::Gl {
        return Err(not_gl());
    }
    // SAFETY: the caller's contract.
    unsafe {
        encoder.native(|context| {
            if let Some(RawContext(gpu)) = context.downcast_ref() {
                calls(gpu);
            }
        });
    }
    Ok(())
}

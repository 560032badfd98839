//! Where and whether programs are linked.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::sync::{Barrier, mpsc};
use std::thread;

use glow::HasContext;
use lockstride::gl::interop::with_context;
use lockstride::*;

use super::named;
use super::spy::{self, Fault};
use crate::fixtures::stamp::*;
use crate::fixtures::*;
use crate::harness::*;

type Link = unsafe extern "system" fn(u32);

/// A device whose `glLinkProgram` is `ours`, on every thread. The driver's is left in `real`.
fn linking_with(ours: Link, real: &AtomicPtr<c_void>) -> crate::common::Result<Device> {
    spy::adopt(&DeviceDesc::default(), |name, function| match name {
        "glLinkProgram" => {
            real.store(function.cast_mut(), SeqCst);
            ours as _
        }
        _ => function,
    })
}

#[test]
fn a_compile_that_hangs_holds_up_no_other_thread() -> Outcome {
    static REAL: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    static GATE: Barrier = Barrier::new(2);
    unsafe extern "system" fn link(program: u32) {
        if IS_FIRST.swap(false, SeqCst) {
            GATE.wait();
            GATE.wait();
        }
        // SAFETY: it is `glLinkProgram`, and gets the caller's own argument.
        unsafe { std::mem::transmute::<*mut c_void, Link>(REAL.load(SeqCst))(program) }
    }

    let device = linking_with(link, &REAL)?;
    let (loader, (sender, slow)) = (device.loader(), mpsc::channel());
    thread::spawn(move || sender.send(stamp(&loader, 1)));
    GATE.wait();
    let meanwhile = || {
        let (quick, sampler) =
            elsewhere(&device, |it| (stamp(it, 2), it.sampler(&SamplerDesc::LINEAR)));
        drop(sampler?);
        assert_stamps(&device, &quick?, 2)?;
        // This waits for the worker that made the sampler.
        device.trim();
        assert_usable(&device)
    };
    // Dropping the device would wait for the first compile, so that goes on whatever happens.
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(meanwhile));
    GATE.wait();
    outcome.unwrap()?;
    Ok(assert_stamps(&device, &slow.recv()??, 1)?)
}

#[test]
fn the_drivers_refusal_reaches_the_thread_that_asked() -> Outcome {
    unsafe extern "system" fn leave_unlinked(_: u32) {}

    let device = linking_with(leave_unlinked, &AtomicPtr::default())?;
    let refused = elsewhere(&device, |loader| stamp(loader, 1));
    assert_fails(refused, ErrorKind::Unsupported, &["the driver refuses pipeline \"stamp\""]);
    Ok(device.wait()?)
}

#[test]
fn a_cached_program_is_linked_only_if_the_driver_refuses_its_binary() -> Outcome {
    let run = |saved: &[u8], value, fault| -> crate::common::Result<_> {
        let device = spy::open_as(&DeviceDesc::default().pipeline_cache(saved))?;
        let (made, calls) = spy::watch(fault, || stamp(&device, value));
        assert_stamps(&device, &made?, value)?;
        Ok((named(&calls, "glLinkProgram").count(), device.pipeline_cache()?))
    };
    // SAFETY: the context is current.
    let formats = with_context(&spy::open()?, |gl| unsafe {
        gl.get_parameter_i32(glow::NUM_PROGRAM_BINARY_FORMATS)
    })?;
    let (links, saved) = run(&[], 1, None)?;
    assert_eq!(links, 1);
    assert_eq!(run(&saved, 1, None)?.0, usize::from(formats == 0));
    assert_eq!(run(&saved, 2, None)?.0, 1);
    assert_eq!(run(&saved, 1, Some(Fault::Ignored("glProgramBinary")))?.0, 1);
    Ok(())
}

#[test]
fn labels_from_other_threads_reach_the_context() {
    run(Backend::Gl, DeviceDesc::default(), |device| {
        let (textured, group) = elsewhere(device, |loader| -> Result<_> {
            let sampler = loader.sampler(&SamplerDesc::NEAREST.label("crisp"))?;
            let source = Sampler2D::new(&rgba8_target(loader, [1, 1])?, &sampler);
            let textured = loader.pipeline(Textured, &rgba8_desc().label("decal"))?;
            Ok((textured, loader.group(&Source { source })?))
        })?;
        Image::draw(device, [1, 1], |pass| {
            pass.bind(&textured)?.group(&group)?.draw(Draw::count(3)).map(drop)
        })?;
        let bound =
            [(glow::PROGRAM, glow::CURRENT_PROGRAM), (glow::SAMPLER, glow::SAMPLER_BINDING)];
        // SAFETY: the context is current, and the draw left both bound.
        let labels = with_context(device, |gl| unsafe {
            bound.map(|(kind, name)| gl.get_object_label(kind, gl.get_parameter_i32(name) as u32))
        })?;
        assert_eq!(labels, ["decal", "crisp"]);
        Ok(())
    });
}

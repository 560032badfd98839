//! The driver's messages reach a handler outside the driver and outside every lock.

#![cfg(all(feature = "gl", feature = "vk"))]

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

/// Has the driver complain in the middle of `encoder`, with `inside` set meanwhile.
fn provoke(encoder: &mut Encoder, inside: Arc<AtomicBool>) -> Result<()> {
    let negative = ash::vk::Rect2D::default().offset(ash::vk::Offset2D { x: -1, y: 0 });
    let during = move |call: &dyn Fn()| {
        inside.store(true, Relaxed);
        call();
        inside.store(false, Relaxed);
    };
    // SAFETY: OpenGL ignores a call with an unknown enumerant, and no draw uses the scissor.
    unsafe {
        match encoder.api() {
            Api::Gl => gl::interop::raw_commands(encoder, move |gl| {
                during(&|| glow::HasContext::enable(gl, 0xFFFF))
            }),
            _ => vk::interop::raw_commands(encoder, move |raw, to| {
                during(&|| raw.cmd_set_scissor(to, 0, &[negative]))
            }),
        }
    }
}

fn a_handler_uses_the_device(backend: Backend) -> Outcome {
    let (inside, made) = (Arc::new(AtomicBool::new(false)), Arc::new(Mutex::new(None)));
    let given = Arc::new(Mutex::new(None::<(Loader, Encoder, Texture)>));
    let handler = {
        let (inside, made, given) = (inside.clone(), made.clone(), given.clone());
        move |level, _: &str| {
            let taken = given.lock().unwrap().take_if(|_| level == log::Level::Error);
            let Some((loader, encoder, texture)) = taken else { return };
            assert!(!inside.load(Relaxed), "the handler runs inside the driver");
            assert_ne!(loader.memory().bytes, 0);
            drop((encoder, texture));
            *made.lock().unwrap() = Some(loader.buffer(&[8_u32]));
        }
    };
    let device = open(backend, &DeviceDesc::default().validation(validation()).on_message(handler));
    *given.lock().unwrap() = Some((device.loader(), device.encoder(), row_target(&device)?));
    let mut encoder = device.encoder();
    provoke(&mut encoder, inside)?;
    device.submit(encoder)?;
    let buffer = made.lock().unwrap().take().expect("`submit` has delivered the message")?;
    assert_result_eq!(read_buffer(&device, device.encoder(), &buffer)?, [8]);
    Ok(())
}

#[test]
fn a_handler_of_opengl_messages_uses_the_device() -> Outcome {
    a_handler_uses_the_device(Backend::Gl)
}

#[test]
fn a_handler_of_validation_layer_messages_uses_the_device() -> Outcome {
    a_handler_uses_the_device(Backend::Vulkan)
}

#[test]
fn a_handler_that_panics_leaves_the_device_working() -> Outcome {
    let desc = DeviceDesc::default().validation(validation());
    let device = open(Backend::Gl, &desc.on_message(|_, text| assert!(!text.contains("ENUM"))));
    for _ in 0..2 {
        let mut encoder = device.encoder();
        provoke(&mut encoder, Arc::default())?;
        let submit = std::panic::AssertUnwindSafe(|| device.submit(encoder));
        assert!(std::panic::catch_unwind(submit).is_err());
    }
    Ok(assert_usable(&device)?)
}

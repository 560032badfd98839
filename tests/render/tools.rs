//! What debugging and profiling tools see: labels, scopes, timers, adapters and messages.

use std::sync::Mutex;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    any_text_is_a_label,
    scopes_nest_and_close_by_themselves,
    timers_nest_around_work: TIMERS,
);

fn any_text_is_a_label(device: &Device) -> Outcome {
    let long = "é".repeat(100_000);
    for label in ["", "pièce 日本語", "nul\0inside", "%s%n {} \"\\", "*/\n#error x\r\n", &long]
    {
        let buffer = device.buffer(BufferDesc::new(&[GREEN]).label(label))?;
        let desc = TextureDesc::target(Format::Rgba8Unorm, [1, 1]).array(2).label(label);
        let target = device.texture(&desc)?.layer(1)?;
        let tinted = device.pipeline(Tinted, &rgba8_desc().label(label))?;
        let mut encoder = device.encoder();
        encoder.push_scope(label)?;
        let mut pass = encoder.render(target.keep())?;
        pass.push_scope(label)?;
        pass.bind(&tinted)?.group_once(&Tint::new(&buffer))?.draw(Draw::count(3))?;
        drop(pass);
        assert_result_eq!(read_texture::<u8>(device, encoder, &target)?, rgba8(GREEN));
        let quoted = if label.is_empty() { "the buffer".into() } else { format!("{label:?}") };
        assert_fails(buffer.slice(2..), ErrorKind::OutOfRange, &[&quoted]);
    }
    Ok(())
}

fn scopes_nest_and_close_by_themselves(device: &Device) -> Outcome {
    let target = rgba8_target(device, [1, 1])?;
    // Scopes left open by one round would overflow OpenGL's stack in the next.
    for _ in 0..3 {
        let mut encoder = device.encoder();
        assert_fails(encoder.pop_scope(), ErrorKind::Invalid, &["no open scope"]);
        encoder.push_scope("frame")?;
        let mut pass = encoder.render(target.keep())?;
        assert_fails(pass.pop_scope(), ErrorKind::Invalid, &["no open scope"]);
        pass.push_scope("closed")?;
        pass.pop_scope()?;
        pass.push_scope("left open")?;
        drop(pass);
        encoder.pop_scope()?;
        assert_fails(encoder.pop_scope(), ErrorKind::Invalid, &["no open scope"]);
        let too_deep = (0..1000).try_for_each(|_| encoder.push_scope("deeper"));
        assert_fails(too_deep, ErrorKind::Invalid, &["deeper", "nested"]);
        device.submit(encoder)?;
    }
    Ok(assert_usable(device)?)
}

fn timers_nest_around_work(device: &Device) -> Outcome {
    let (flat, target) = (device.pipeline(Flat, &rgba8_desc())?, rgba8_target(device, [256; 2])?);
    for _ in 0..2 {
        let mut encoder = device.encoder();
        let outer = encoder.start_timer()?;
        let mut parts = Vec::new();
        for _ in 0..40 {
            let inner = encoder.start_timer()?;
            Quad::new(RED).draw(&mut encoder.render(target.keep())?.bind(&flat)?)?;
            parts.push(encoder.stop_timer(inner)?);
        }
        let (whole, stray) = (encoder.stop_timer(outer)?, encoder.start_timer()?);
        assert_fails(device.encoder().stop_timer(stray), ErrorKind::Foreign, &["timer"]);
        assert_fails(whole.wait(device), ErrorKind::NotSubmitted, &[]);
        device.submit(encoder)?;
        let total = whole.wait(device)?;
        let sum: std::time::Duration =
            parts.iter().map(|part| part.wait(device)).sum::<Result<_>>()?;
        assert_result!(
            whole.is_ready(device)? && !sum.is_zero() && sum <= total,
            "{sum:?} of {total:?}"
        );
        assert!(total.as_secs() < 3600, "{total:?} is no time that this took");
    }
    Ok(())
}

#[test]
fn adapters_are_listed_best_first_and_picked_by_name() -> Outcome {
    for backend in BACKENDS {
        let adapters = backend.adapters()?;
        assert!(adapters.is_sorted_by_key(|adapter| adapter.kind), "{adapters:?}");
        assert!(adapters.iter().all(|a| Backend::from(a.api) == backend && !a.driver.is_empty()));
        let device = Device::headless(backend)?;
        assert_eq!(device.adapter(), &adapters[0]);
        let portable = Limits::PORTABLE;
        assert!(device.limits().max_texture_size >= portable.max_texture_size);
        assert!(device.limits().uniform_alignment <= portable.uniform_alignment);

        let last = &adapters[adapters.len() - 1].name;
        let desc = DeviceDesc::default().adapter(&last.to_uppercase());
        assert_eq!(&Device::new(backend, &desc)?.adapter().name, last);
        let absent = Device::new(backend, &desc.adapter("no such GPU"));
        assert_fails(absent, ErrorKind::NoDriver, &["no such GPU", last]);
    }
    Ok(())
}

/// Keeps the errors that lockstride's drivers log.
struct Logged(Mutex<Vec<String>>);

impl log::Log for Logged {
    fn enabled(&self, what: &log::Metadata<'_>) -> bool {
        what.level() == log::Level::Error && what.target() == "lockstride::driver"
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

#[test]
#[cfg(all(feature = "gl", feature = "vk"))]
fn driver_messages_reach_the_log_crate() -> Outcome {
    static LOGGED: Logged = Logged(Mutex::new(Vec::new()));
    // A process has one logger.
    with_env(&[], || {
        log::set_logger(&LOGGED).map_err(|error| error.to_string())?;
        log::set_max_level(log::LevelFilter::Error);
        for (backend, words) in
            [(Backend::Gl, "GL_INVALID_ENUM"), (Backend::Vulkan, "VUID-vkCmdSetScissor")]
        {
            let device = open(backend, &DeviceDesc::default().validation(validation()));
            let mut encoder = device.encoder();
            let negative = [ash::vk::Rect2D::default().offset(ash::vk::Offset2D { x: -1, y: 0 })];
            // SAFETY: OpenGL ignores an unknown enumerant, and no draw uses the invalid scissor.
            unsafe {
                match backend {
                    Backend::Gl => gl::interop::raw_commands(&mut encoder, |gl| {
                        glow::HasContext::enable(gl, 0xFFFF)
                    }),
                    _ => vk::interop::raw_commands(&mut encoder, move |raw, to| {
                        raw.cmd_set_scissor(to, 0, &negative)
                    }),
                }
            }?;
            device.submit(encoder)?;
            let logged = std::mem::take(&mut *LOGGED.0.lock().unwrap());
            assert!(logged.iter().any(|text| text.contains(words)), "{logged:?}");
        }
        Ok(())
    })
}

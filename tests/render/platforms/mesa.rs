//! Other drivers, as Mesa's variables make llvmpipe seem.

use std::sync::Mutex;

use lockstride::*;

use crate::harness::{self, Outcome, assert_fails};

#[test]
fn opengl_older_than_4_5_is_refused() -> Outcome {
    harness::with_env(&[("MESA_GL_VERSION_OVERRIDE", "3.3")], || {
        let opened = Device::new(Backend::Gl, &DeviceDesc::default().adapter("llvmpipe"));
        assert_fails(opened, ErrorKind::NoDriver, &["4.5", "failed: [3009]", "3.3"]);
        Ok(())
    })
}

#[test]
fn choosing_software_vulkan_leaves_the_current_opengl_context_alone() -> Outcome {
    use glow::HasContext;
    let context = crate::examples::glow_context::Context::new()?;
    context.make_current()?;
    // SAFETY: the context is current, and the loader is its own.
    let gl = unsafe { glow::Context::from_loader_function_cstr(|name| context.function(name)) };
    let device = Device::new(Backend::Auto, &DeviceDesc::default().validation(Validation::Off))?;
    assert_eq!(device.adapter().api, Api::Vulkan);
    // SAFETY: with no context, glvnd's functions do nothing and return zero.
    assert!(unsafe { gl.is_enabled(glow::DITHER) }, "it is on in a new context");
    Ok(())
}

struct Lines(Mutex<Vec<(log::Level, String)>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        if record.target() == "lockstride::backend" {
            self.0.lock().unwrap().push((record.level(), record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// The adapter that `Backend::Auto` opens, and the one line that it logs. A process can ask once.
fn automatic_choice(desc: DeviceDesc) -> crate::common::Result<(Adapter, log::Level, String)> {
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).map_err(|error| error.to_string())?;
    log::set_max_level(log::LevelFilter::Info);
    let adapter = Device::new(Backend::Auto, &desc)?.adapter().clone();
    let [(level, line)] = &LINES.0.lock().unwrap()[..] else { panic!("one line is logged") };
    assert!(line.contains(&adapter.name) && line.contains(&adapter.api.to_string()), "{line}");
    Ok((adapter, *level, line.clone()))
}

#[test]
fn opengl_on_a_gpu_comes_before_vulkan_in_software() -> Outcome {
    harness::with_env(&[("force_gl_renderer", "GeForce of LLVM")], || {
        // Lavapipe has this in its name too, and a real GPU's Vulkan driver does not.
        let (adapter, level, _) = automatic_choice(DeviceDesc::default().adapter("LLVM"))?;
        assert_eq!((adapter.api, adapter.kind), (Api::Gl, AdapterKind::Discrete));
        assert_eq!(level, log::Level::Info);
        let listed = Backend::Auto.adapters()?;
        let software = listed.iter().position(|other| other.kind == AdapterKind::Software);
        assert!(listed[..software.ok_or("lavapipe is listed")?].contains(&adapter), "{listed:#?}");
        Ok(())
    })
}

#[test]
fn with_no_gpu_vulkan_is_chosen_with_a_warning() -> Outcome {
    harness::with_env(&[], || {
        let (adapter, level, line) = automatic_choice(DeviceDesc::default().adapter("LLVM"))?;
        assert_eq!((adapter.api, adapter.kind), (Api::Vulkan, AdapterKind::Software));
        assert!(level == log::Level::Warn && line.contains("software"), "{level} {line}");
        Ok(())
    })
}

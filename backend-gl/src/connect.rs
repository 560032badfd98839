//! Choosing an adapter, and opening a device on it.

use lockstride_core::driver::{self, Connect, Window};
use lockstride_core::{Adapter, AdapterKind, DeviceDesc, Result, Validation};

use crate::context::{Context, headless_devices, no_driver};
use crate::driver::Driver;
use crate::gpu::{Gpu, Host};

/// The OpenGL 4.5 backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gl;

impl Connect for Gl {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        let desc = DeviceDesc::default().validation(Validation::Off);
        let open = |(kind, device)| open(Context::headless(&device, false)?, kind, &desc);
        Ok(headless_devices()?
            .into_iter()
            .flat_map(open)
            .map(|driver| driver.info.adapter.clone())
            .collect())
    }

    fn connect(
        &self,
        desc: &DeviceDesc,
        window: Option<&Window>,
    ) -> Result<Box<dyn driver::Driver>> {
        let debug = desc.validation != Validation::Off;
        // With a window, its display decides the adapter.
        if let Some(window) = window {
            return Ok(Box::new(open(
                Context::windowed(window, debug)?,
                AdapterKind::Other,
                desc,
            )?));
        }
        driver::first_to_open(
            headless_devices()?
                .into_iter()
                .map(|(kind, device)| open(Context::headless(&device, debug)?, kind, desc)),
        )
    }
}

fn open(context: Context, kind: AdapterKind, desc: &DeviceDesc) -> Result<Driver> {
    let loader = context.loader();
    // SAFETY: a new context is current, and the loader is its own.
    unsafe {
        let driver =
            Driver::new(Gpu::new(Host::Own(context), &loader, desc.messages.clone())?, kind);
        let name = &driver.info.adapter.name;
        if !desc.accepts(name) {
            return Err(no_driver(format_args!("{name} does not match {:?}", desc.adapter)));
        }
        if desc.validation != Validation::Off {
            driver.gpu.listen();
        }
        Ok(driver)
    }
}

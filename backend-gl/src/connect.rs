//! Choosing an adapter, and opening a device on it.

use lockstride_core::driver::{self, Connect, Window};
use lockstride_core::{Adapter, DeviceDesc, Result, Validation};

use crate::context::{Context, Screen, no_driver};
use crate::driver::Driver;
use crate::gpu::{Gpu, Host};

/// The OpenGL 4.5 backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gl;

impl Connect for Gl {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        let desc = DeviceDesc::default().validation(Validation::Off);
        driver::usable(headless(&desc).map(|driver| Ok(driver?.info.adapter.clone())))
    }

    fn connect(
        &self,
        desc: &DeviceDesc,
        window: Option<&Window>,
    ) -> Result<Box<dyn driver::Driver>> {
        match window {
            // The window's display decides the adapter.
            Some(window) => driver::first_to_open(attempts(vec![Screen::of(window)], desc)),
            None => driver::first_to_open(headless(desc)),
        }
    }
}

/// Mesa's software renderer is loaded only when every GPU has been passed over.
fn headless(desc: &DeviceDesc) -> impl Iterator<Item = Result<Driver>> {
    let gpus = attempts(Screen::headless(true), desc);
    let software = std::iter::once_with(|| attempts(Screen::headless(false), desc));
    gpus.chain(software.flatten())
}

/// Opens the screens' adapters one by one, best first. Only a context can tell which each is.
fn attempts(
    screens: Vec<Result<Screen>>,
    desc: &DeviceDesc,
) -> impl Iterator<Item = Result<Driver>> {
    let (mut found, mut refusals) = (Vec::new(), Vec::new());
    for screen in screens {
        match screen.and_then(|screen| Context::new(&screen, desc.validation != Validation::Off)) {
            Ok(context) => found.push((context.adapter(), context)),
            Err(error) => refusals.push(Err(error)),
        }
    }
    driver::sort_adapters(&mut found, desc);
    found.into_iter().map(|(adapter, context)| open(adapter, context, desc)).chain(refusals)
}

fn open(adapter: Adapter, context: Context, desc: &DeviceDesc) -> Result<Driver> {
    let name = &adapter.name;
    if !desc.accepts(name) {
        return Err(no_driver(format_args!("{name} does not match {:?}", desc.adapter)));
    }
    context.enter()?;
    let loader = context.loader();
    // SAFETY: the context is current, and the loader is its own.
    unsafe {
        let mut driver = Driver::new(Gpu::new(Host::Own(context), &loader, desc.messages.clone())?);
        driver.info.adapter = adapter;
        if desc.validation != Validation::Off {
            driver.gpu.listen();
        }
        Ok(driver)
    }
}

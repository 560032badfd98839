//! Choosing an adapter, and opening a device on it.

use lockstride_core::driver::{self, Connect, Window, no_driver};
use lockstride_core::{Adapter, DeviceDesc, Result, Validation};

use crate::context::Screen;
use crate::context::own::Context;
use crate::context::sibling::Sibling;
use crate::driver::Driver;
use crate::gpu::{Gpu, Host};

/// The OpenGL 4.5 backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gl;

/// Only a context can tell which adapter a screen has.
type Found = Result<(Adapter, Context)>;

impl Connect for Gl {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        let desc = DeviceDesc::default().validation(Validation::Off);
        let usable = |(adapter, context): (_, Context)| context.check_usable().map(|()| adapter);
        driver::usable(headless(&desc).map(|found| usable(found?)))
    }

    fn connect(
        &self,
        desc: &DeviceDesc,
        window: Option<&Window>,
    ) -> Result<Box<dyn driver::Driver>> {
        let open = |found: Found| open(found?, desc);
        match window {
            // The window's display decides the adapter.
            Some(window) => driver::first_to_open(find(vec![Screen::of(window)], desc).map(open)),
            None => driver::first_to_open(headless(desc).map(open)),
        }
    }
}

/// Mesa's software renderer is loaded only when every GPU has been passed over.
fn headless(desc: &DeviceDesc) -> impl Iterator<Item = Found> {
    let gpus = find(Screen::headless(true), desc);
    let software = std::iter::once_with(|| find(Screen::headless(false), desc));
    gpus.chain(software.flatten())
}

/// The screens' adapters, best first, and then why the other screens have none.
fn find(screens: Vec<Result<Screen>>, desc: &DeviceDesc) -> impl Iterator<Item = Found> {
    let (mut found, mut refusals) = (Vec::new(), Vec::new());
    for screen in screens {
        let context = screen.and_then(|it| Context::new(&it, desc.validation != Validation::Off));
        match context.and_then(|context| Ok((context.adapter()?, context))) {
            Ok(adapter) => found.push(adapter),
            Err(error) => refusals.push(Err(error)),
        }
    }
    driver::sort_adapters(&mut found, desc);
    found.into_iter().map(Ok).chain(refusals)
}

fn open((adapter, context): (Adapter, Context), desc: &DeviceDesc) -> Result<Driver> {
    let name = &adapter.name;
    if !desc.accepts(name) {
        return Err(no_driver(format_args!("{name} does not match {:?}", desc.adapter)));
    }
    context.enter()?;
    let loader = context.loader();
    // SAFETY: the context is current, and the loader is its own.
    unsafe {
        let gpu = Gpu::new(Host::Own(context), &loader, desc.messages.clone())?;
        let driver = Driver::new(gpu, adapter);
        if desc.validation != Validation::Off {
            driver.gpu.listen();
        }
        Ok(driver)
    }
}

//! Choosing an adapter, and opening a device on it.

use std::sync::Arc;

use ash::vk;
use lockstride_core::driver::{self, Connect, Display, Window, no_driver};
use lockstride_core::{Adapter, DeviceDesc, Result};

use crate::adapter::Physical;
use crate::driver::Driver;
use crate::gpu::Gpu;
use crate::instance::Instance;
use crate::surface::window::Surface;

/// The Vulkan 1.3 backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vulkan;

impl Connect for Vulkan {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        let desc = DeviceDesc::default().validation(lockstride_core::Validation::Off);
        let devices = Physical::all(&Instance::new(&desc, None)?.raw, &desc)?.into_iter();
        driver::usable(devices.map(|device| device.check_usable().map(|()| device.adapter)))
    }

    fn connect(
        &self,
        desc: &DeviceDesc,
        window: Option<&Window>,
    ) -> Result<Box<dyn driver::Driver>> {
        let instance = Arc::new(Instance::new(desc, window)?);
        let surface = window.map(|window| Surface::new(&instance, window.clone())).transpose()?;
        let adapters = Physical::all(&instance.raw, desc)?.into_iter();
        driver::first_to_open(
            adapters.map(|physical| open(&instance, physical, surface.as_ref(), desc)),
        )
    }
}

fn open(
    instance: &Arc<Instance>,
    mut physical: Physical,
    surface: Option<&Surface>,
    desc: &DeviceDesc,
) -> Result<Driver> {
    let name = &physical.adapter.name;
    if !desc.accepts(name) {
        return Err(no_driver(format_args!("{name} does not match {:?}", desc.adapter)));
    }
    physical.check_usable()?;
    // SAFETY: the physical device comes from this instance.
    let families =
        unsafe { instance.raw.get_physical_device_queue_family_properties(physical.raw) };
    let family = (0..).zip(families).find(|(index, family)| {
        family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            && surface.is_none_or(|surface| surface.is_reached_from(physical.raw, *index))
    });
    let Some((family, _)) = family else {
        let target = if surface.is_some() { " to this window" } else { "" };
        return Err(no_driver(format_args!("{name} has no queue that draws{target}")));
    };
    if !desc.optional_extensions {
        (physical.features.u8_indices, physical.features.multi_draws) = (false, 0);
    }
    let device = physical.create_device(&instance.raw, family, surface.is_some())?;
    // SAFETY: the device was made with one queue of this family.
    let queue = unsafe { device.get_device_queue(family, 0) };
    Driver::new(
        Gpu::new(instance.clone(), physical, device, (family, queue), true)?,
        surface.map(|surface| Display::of(&surface.window)).transpose()?,
    )
}

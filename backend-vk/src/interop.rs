//! Sharing a device with code that calls ash itself.
//!
//! A raw handle is valid while the lockstride value that it came from is alive. New resources are
//! filled by the next [`Device::submit`] or [`Device::poll`].

use std::fmt;
use std::sync::Arc;

use ash::vk;
use lockstride_core::{
    Buffer, Device, DeviceDesc, Encoder, Error, ErrorKind, Result, Texture, TextureDesc,
};

use crate::adapter::{Features, Physical};
use crate::driver::Driver;
use crate::gpu::Gpu;
use crate::instance::Instance;
use crate::recorder::ops::RawCommands;
use crate::subset::Subset;
use crate::texture::{self, Image, Memory};

/// The Vulkan objects under a device.
#[derive(Clone)]
pub struct RawDevice {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The logical device.
    pub device: ash::Device,
    /// The queue. Use it only on the device's thread.
    pub queue: vk::Queue,
    /// The queue's family, which does graphics and compute.
    pub queue_family: u32,
}

impl fmt::Debug for RawDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RawDevice").field(&self.device.handle()).finish()
    }
}

/// The Vulkan objects under a texture.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RawTexture {
    /// The whole image.
    pub image: vk::Image,
    /// The view that shaders sample.
    pub view: vk::ImageView,
    /// The layout that it is in between steps: see [`resting_layout`].
    pub layout: vk::ImageLayout,
}

fn not_vulkan() -> Error {
    Error::new(ErrorKind::Foreign, "this belongs to a device that is not on Vulkan")
}

fn gpu(device: &Device) -> Result<Arc<Gpu>> {
    device.with_driver(|driver: &mut Driver| driver.gpu.clone()).ok_or_else(not_vulkan)
}

/// The objects under `device`.
///
/// From then on other threads leave the queue alone, so what they load waits in staging memory for
/// the next submit or poll, however much it is. The same holds for an adopted device.
pub fn raw_device(device: &Device) -> Result<RawDevice> {
    let gpu = gpu(device)?;
    Ok(RawDevice {
        entry: gpu.instance.entry.clone(),
        instance: gpu.instance.raw.clone(),
        physical_device: gpu.physical.raw,
        device: gpu.device.clone(),
        queue: gpu.queue.lend(),
        queue_family: gpu.family,
    })
}

/// The whole buffer that `buffer` lies in, from [`Buffer::byte_offset`] on.
pub fn raw_buffer<T>(buffer: &Buffer<T>) -> Result<vk::Buffer> {
    let object = buffer.object()?;
    object
        .owner
        .is::<crate::buffer::Buffer>()
        .then(|| crate::buffer::raw(object.handle))
        .ok_or_else(not_vulkan)
}

/// The objects under `texture`.
pub fn raw_texture(texture: &Texture) -> Result<RawTexture> {
    let object = texture.object()?;
    let texture::Texture { sampled, image, .. } =
        object.owner.downcast_ref().ok_or_else(not_vulkan)?;
    Ok(RawTexture { image: image.raw, view: sampled.raw, layout: image.resting })
}

/// The layout that such a texture is in between steps: `GENERAL` if it is for storage, else
/// `SHADER_READ_ONLY_OPTIMAL` if it is sampled, else the attachment layout of its format.
pub fn resting_layout(desc: &TextureDesc<'_>) -> vk::ImageLayout {
    texture::resting_layout(desc)
}

/// Makes a headless device of one that exists. Dropping it leaves `raw` alive.
///
/// # Safety
///
/// - `raw` is a Vulkan 1.3 device that outlives the result, its encoders and its readbacks.
/// - It was made with the features in `enabled`, and with `timelineSemaphore`, `dynamicRendering`,
///   `synchronization2`, `maintenance4`, `robustImageAccess`, `shaderDemoteToHelperInvocation` and
///   `shaderTerminateInvocation`.
/// - No other thread uses the queue during a call to the result.
pub unsafe fn adopt_device(
    raw: RawDevice,
    enabled: vk::PhysicalDeviceFeatures,
    desc: &DeviceDesc,
) -> Result<Device> {
    let mut physical = Physical::new(&raw.instance, raw.physical_device)?;
    physical.features = Features { core: enabled, ..Features::default() };
    physical.subset = physical.subset.map(Subset::with_nothing_enabled);
    physical.check_usable()?;
    let instance = Arc::new(Instance::borrowed(raw.entry, raw.instance));
    let gpu = Gpu::new(instance, physical, raw.device, (raw.queue_family, raw.queue), false)?;
    Ok(Device::from_driver(Box::new(Driver::new(gpu, None)?), desc))
}

/// Makes a texture of an image that someone else owns. Dropping it leaves the image alive.
///
/// # Safety
///
/// - `image` belongs to this device, is as `desc` says, has optimal tiling and both transfer usages.
/// - It is in its [`resting_layout`] whenever lockstride's work on it runs.
/// - It lives until the texture has been dropped and [`Device::wait`] has then returned, with no
///   encoder open.
pub unsafe fn wrap_texture(
    device: &Device,
    image: vk::Image,
    desc: &TextureDesc<'_>,
) -> Result<Texture> {
    let gpu = gpu(device)?;
    // SAFETY: the caller's contract.
    unsafe {
        device.adopt_texture(desc, || {
            Image::new(&gpu, image, desc, Memory::Borrowed(Arc::new(()))).into_object()
        })
    }
}

/// Records raw commands at this point of `encoder`, between two full barriers.
///
/// `calls` runs when the encoder's next pass ends or it is submitted.
///
/// # Safety
///
/// The commands are valid, end any pass that they begin, and leave each texture in its resting
/// layout. What they use lives until they have run. `calls` does not panic or call lockstride.
pub unsafe fn raw_commands(
    encoder: &mut Encoder,
    calls: impl FnOnce(&ash::Device, vk::CommandBuffer) + Send + 'static,
) -> Result<()> {
    if encoder.api() != lockstride_core::Api::Vulkan {
        return Err(not_vulkan());
    }
    // SAFETY: the caller's contract.
    unsafe {
        encoder.native(|context| {
            if let Some(RawCommands(gpu, commands)) = context.downcast_ref() {
                calls(gpu, *commands);
            }
        });
    }
    Ok(())
}

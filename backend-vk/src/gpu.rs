//! The logical device and its memory. Every object keeps it alive.

use std::ops::Deref;
use std::sync::Arc;

use ash::{ext, vk};
use lockstride_core::Result;

use crate::adapter::Physical;
use crate::convert::c_str;
use crate::instance::Instance;
use crate::memory::allocator::Allocator;
use crate::memory::slots::Slots;
use crate::queue::SharedQueue;

pub(crate) struct Gpu {
    pub(crate) device: ash::Device,
    pub(crate) multi_draw: Option<ext::multi_draw::Device>,
    pub(crate) debug: Option<ext::debug_utils::Device>,
    pub(crate) physical: Physical,
    pub(crate) queue: SharedQueue,
    pub(crate) family: u32,
    pub(crate) slots: Slots,
    pub(crate) allocator: Allocator,
    owned: bool,
    pub(crate) instance: Arc<Instance>,
}

impl Gpu {
    /// Some workarounds would cost other drivers time.
    pub(crate) fn is_lavapipe(&self) -> bool {
        self.physical.adapter.driver.starts_with("llvmpipe")
    }

    /// `owned` says whether to destroy `device` at the end.
    pub(crate) fn new(
        instance: Arc<Instance>,
        physical: Physical,
        device: ash::Device,
        (family, queue): (u32, vk::Queue),
        owned: bool,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            slots: Slots::default(),
            allocator: Allocator::new(&instance.raw, &physical, device.clone()),
            multi_draw: (physical.features.multi_draws > 0)
                .then(|| ext::multi_draw::Device::new(&instance.raw, &device)),
            debug: instance
                .has_debug_utils
                .then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            device,
            physical,
            queue: SharedQueue::new(queue, !owned),
            family,
            owned,
            instance,
        }))
    }

    /// Names a new object for debugging tools.
    #[inline]
    pub(crate) fn name(&self, object: impl vk::Handle, label: &str) {
        if let Some(debug) = self.debug.as_ref().filter(|_| !label.is_empty()) {
            let mut room = String::new();
            let info = vk::DebugUtilsObjectNameInfoEXT::default()
                .object_handle(object)
                .object_name(c_str(label, &mut room));
            // SAFETY: the object is alive and not yet shared. A missing name harms nothing.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

impl Deref for Gpu {
    type Target = ash::Device;

    #[inline(always)]
    fn deref(&self) -> &ash::Device {
        &self.device
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.allocator.trim();
        if self.owned {
            // SAFETY: every object is gone, and the driver waited for the queue when it went.
            unsafe { self.device.destroy_device(None) };
        }
    }
}

/// A Vulkan object that one call destroys.
pub(crate) struct Owner<T: Destroy> {
    pub(crate) raw: T,
    pub(crate) gpu: Arc<Gpu>,
}

impl<T: Destroy> Owner<T> {
    pub(crate) fn new(gpu: &Arc<Gpu>, raw: T) -> Self {
        Self { raw, gpu: gpu.clone() }
    }
}

impl<T: Destroy> Drop for Owner<T> {
    fn drop(&mut self) {
        // SAFETY: owners are dropped only once the GPU has finished with them.
        unsafe { self.raw.destroy(&self.gpu) }
    }
}

pub(crate) trait Destroy: Copy {
    /// # Safety
    ///
    /// `device` made it, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy {
    ($($ty:ident $call:ident,)*) => {$(
        impl Destroy for vk::$ty {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's contract.
                unsafe { device.$call(self, None) }
            }
        }
    )*};
}

destroy! {
    CommandPool destroy_command_pool,
    DescriptorPool destroy_descriptor_pool,
    DescriptorSetLayout destroy_descriptor_set_layout,
    Fence destroy_fence,
    ImageView destroy_image_view,
    Pipeline destroy_pipeline,
    PipelineCache destroy_pipeline_cache,
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    Sampler destroy_sampler,
    Semaphore destroy_semaphore,
    ShaderModule destroy_shader_module,
}

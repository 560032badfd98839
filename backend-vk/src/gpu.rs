//! The logical device and its memory. Every object keeps it alive.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, vk};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use lockstride_core::{Error, ErrorKind, Result};

use crate::adapter::Physical;
use crate::convert::c_str;
use crate::instance::Instance;
use crate::slots::Slots;

pub(crate) struct Gpu {
    pub(crate) device: ash::Device,
    pub(crate) multi_draw: Option<ext::multi_draw::Device>,
    pub(crate) debug: Option<ext::debug_utils::Device>,
    pub(crate) physical: Physical,
    /// Only the device's thread uses it.
    pub(crate) queue: vk::Queue,
    pub(crate) family: u32,
    /// Locked before `allocator`.
    pub(crate) slots: Mutex<Slots>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    owned: bool,
    pub(crate) instance: Arc<Instance>,
}

impl Gpu {
    /// `owned` says whether to destroy `device` at the end.
    pub(crate) fn new(
        instance: Arc<Instance>,
        physical: Physical,
        device: ash::Device,
        (family, queue): (u32, vk::Queue),
        owned: bool,
    ) -> Result<Arc<Self>> {
        // Blocks start small and grow, so that a small program stays small.
        let sizes = AllocationSizes::new(16 << 20, 16 << 20);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: physical.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: sizes
                .with_max_device_memblock_size(256 << 20)
                .with_max_host_memblock_size(64 << 20),
        });
        Ok(Arc::new(Self {
            slots: Mutex::default(),
            allocator: ManuallyDrop::new(Mutex::new(allocator.map_err(allocation_error)?)),
            multi_draw: (physical.features.multi_draws > 0)
                .then(|| ext::multi_draw::Device::new(&instance.raw, &device)),
            debug: instance
                .has_debug_utils
                .then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            device,
            physical,
            queue,
            family,
            owned,
            instance,
        }))
    }

    /// Mapped locations are always coherent.
    pub(crate) fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        // A driver's tiling can take an image that is within the limits past this.
        if requirements.size > self.physical.largest_allocation {
            return Err(allocation_error(AllocationError::OutOfMemory));
        }
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc =
            AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        lock(&self.allocator).allocate(&desc).map_err(allocation_error)
    }

    pub(crate) fn free(&self, allocation: &mut Allocation) {
        if let Err(error) = lock(&self.allocator).free(std::mem::take(allocation)) {
            log::error!("freeing GPU memory failed: {error}");
        }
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
        // SAFETY: every object is gone, and the driver waited for the queue when it went.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            if self.owned {
                self.device.destroy_device(None);
            }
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
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    Sampler destroy_sampler,
    Semaphore destroy_semaphore,
    ShaderModule destroy_shader_module,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn allocation_error(error: AllocationError) -> Error {
    let exhausted = match &error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => true,
        // The allocator passes on the other results of `vkAllocateMemory` only as text.
        AllocationError::Internal(text) => {
            text.contains("OUT_OF_HOST_MEMORY") || text.contains("TOO_MANY_OBJECTS")
        }
        _ => false,
    };
    let kind = if exhausted { ErrorKind::OutOfMemory } else { ErrorKind::Driver };
    Error::new(kind, format_args!("allocating GPU memory failed: {error}"))
}

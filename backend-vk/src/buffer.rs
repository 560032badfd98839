//! Buffers. Their handle is the `VkBuffer`, so commands follow no pointer.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{self, Handle as _};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use lockstride_core::Result;
use lockstride_core::driver::{Buffers, Direction, Handle, Object};
use lockstride_core::shader::MAX_PUSH_BYTES;

use crate::convert::During;
use crate::driver::Factory;
use crate::gpu::{Gpu, lock};
use crate::slots::{Slot, Slots};

pub(crate) struct Buffer {
    gpu: Arc<Gpu>,
    raw: vk::Buffer,
    memory: Memory,
}

enum Memory {
    None,
    Slot(Slot),
    Own(Box<Allocation>),
}

#[inline(always)]
pub(crate) fn raw(handle: Handle) -> vk::Buffer {
    vk::Buffer::from_raw(handle.0)
}

impl Factory {
    fn buffer(&self, size: u32, location: MemoryLocation, label: &str) -> Result<Object> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::INDIRECT_BUFFER;
        let (gpu, info) =
            (&self.gpu, vk::BufferCreateInfo::default().size(size.into()).usage(usage));
        // SAFETY: the size is not zero, and the memory is what the buffer asks for.
        unsafe {
            let raw = gpu.create_buffer(&info, None).during("vkCreateBuffer")?;
            let mut buffer = Buffer { gpu: gpu.clone(), raw, memory: Memory::None };
            let needs = gpu.get_buffer_memory_requirements(raw);
            let (memory, offset);
            if location == MemoryLocation::GpuOnly && Slots::fits(&needs) {
                let slot;
                (slot, memory, offset) = lock(&gpu.slots).take(gpu, needs)?;
                buffer.memory = Memory::Slot(slot);
            } else {
                let allocation = gpu.allocate(needs, location, true)?;
                (memory, offset) = (allocation.memory(), allocation.offset());
                buffer.memory = Memory::Own(Box::new(allocation));
            }
            gpu.bind_buffer_memory(raw, memory, offset).during("vkBindBufferMemory")?;
            gpu.name(raw, label);
            Ok(Object { handle: Handle(raw.as_raw()), owner: Arc::new(buffer) })
        }
    }
}

// SAFETY: a mapping lasts as long as its buffer, which keeps the device alive.
unsafe impl Buffers for Factory {
    unsafe fn create_buffer(&self, size: u32, _: &[u8], label: &str) -> Result<(Object, bool)> {
        Ok((self.buffer(size, MemoryLocation::GpuOnly, label)?, false))
    }

    unsafe fn create_mapped(&self, size: u32, direction: Direction) -> Result<Object> {
        match direction {
            // Large `push` data is bound as a window of fixed size, which may start near the end.
            Direction::Upload => self.buffer(size + MAX_PUSH_BYTES, MemoryLocation::CpuToGpu, ""),
            Direction::Download => self.buffer(size, MemoryLocation::GpuToCpu, ""),
        }
    }

    unsafe fn mapping(&self, buffer: &Object) -> NonNull<u8> {
        let mapping = match buffer.owner.downcast_ref() {
            Some(Buffer { memory: Memory::Own(allocation), .. }) => allocation.mapped_ptr(),
            _ => None,
        };
        mapping.expect("the core asks only of mapped buffers").cast()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the core drops objects only once the GPU has finished with them.
        unsafe { self.gpu.destroy_buffer(self.raw, None) };
        match &mut self.memory {
            Memory::None => {}
            Memory::Slot(slot) => lock(&self.gpu.slots).give(&self.gpu, *slot),
            Memory::Own(allocation) => self.gpu.free(allocation),
        }
    }
}

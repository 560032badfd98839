//! Buffers. Their handle is the `VkBuffer`, so commands follow no pointer.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{self, Handle as _};
use lockstride_core::Result;
use lockstride_core::driver::{Direction, Handle, Object};

use crate::convert::During;
use crate::gpu::Gpu;
use crate::memory::allocator::{Allocation, Purpose};
use crate::memory::slots::{Slot, Slots};

pub(crate) struct Buffer {
    gpu: Arc<Gpu>,
    pub(crate) raw: vk::Buffer,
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

impl Buffer {
    /// `size` is not zero.
    #[inline]
    pub(crate) fn new(gpu: &Arc<Gpu>, size: u32, mapped: Option<Direction>) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::INDIRECT_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size.into()).usage(usage);
        // SAFETY: the size is not zero, and the memory is what the buffer asks for.
        unsafe {
            let raw = gpu.create_buffer(&info, None).during("vkCreateBuffer")?;
            let mut buffer = Buffer { gpu: gpu.clone(), raw, memory: Memory::None };
            let needs = gpu.get_buffer_memory_requirements(raw);
            let (memory, offset);
            if mapped.is_none() && Slots::fits(&needs) {
                let slot;
                (slot, memory, offset) = gpu.slots.take(&gpu.allocator, needs)?;
                buffer.memory = Memory::Slot(slot);
            } else {
                let purpose = mapped.map_or(Purpose::Buffer, Purpose::Mapped);
                let allocation = gpu.allocator.allocate(needs, purpose)?;
                (memory, offset) = (allocation.memory(), allocation.offset());
                buffer.memory = Memory::Own(Box::new(allocation));
            }
            gpu.bind_buffer_memory(raw, memory, offset).during("vkBindBufferMemory")?;
            Ok(buffer)
        }
    }

    pub(crate) fn mapping(&self) -> Result<NonNull<u8>> {
        let Memory::Own(allocation) = &self.memory else { unreachable!("it is a mapped buffer") };
        self.gpu.allocator.mapping(allocation)
    }

    pub(crate) fn into_object(self) -> Object {
        Object { handle: Handle(self.raw.as_raw()), owner: Arc::new(self) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let gpu = &self.gpu;
        // SAFETY: the core drops objects only once the GPU has finished with them.
        unsafe {
            gpu.destroy_buffer(self.raw, None);
            match std::mem::replace(&mut self.memory, Memory::None) {
                Memory::None => {}
                Memory::Slot(slot) => gpu.slots.give(&gpu.allocator, slot),
                Memory::Own(allocation) => gpu.allocator.free(*allocation),
            }
        }
    }
}

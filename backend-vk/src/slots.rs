//! Memory for small buffers: pages cut into equal slots. Taking one costs a fraction of a trip
//! through the general allocator. Each buffer is still a `VkBuffer` of its own.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use lockstride_core::Result;
use slab::Slab;

use crate::gpu::Gpu;

const PAGE_BYTES: u32 = 256 << 10;
const SMALLEST_SLOT: u64 = 64;
const LARGEST_SLOT: u64 = 16 << 10;

#[derive(Default)]
pub(crate) struct Slots {
    pages: Slab<Page>,
    /// For each power of two: the pages with a free slot of that size.
    with_room: [Vec<usize>; LARGEST_SLOT.ilog2() as usize + 1],
}

struct Page {
    allocation: Allocation,
    slot_bytes: u32,
    /// Offsets in the page.
    free: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    page: u32,
    offset: u32,
}

impl Slots {
    pub(crate) fn fits(needs: &vk::MemoryRequirements) -> bool {
        needs.size.max(needs.alignment) <= LARGEST_SLOT
    }

    /// A device-local slot, with its memory and offset. Buffers of one usage all have the same
    /// alignment and memory types, so any of them may use any page.
    #[inline]
    pub(crate) fn take(
        &mut self,
        gpu: &Gpu,
        needs: vk::MemoryRequirements,
    ) -> Result<(Slot, vk::DeviceMemory, u64)> {
        let slot_bytes =
            needs.size.max(needs.alignment).max(SMALLEST_SLOT).next_power_of_two() as u32;
        let with_room = &mut self.with_room[slot_bytes.ilog2() as usize];
        if with_room.is_empty() {
            let allocation =
                gpu.allocate(needs.size(PAGE_BYTES.into()), MemoryLocation::GpuOnly, true)?;
            let free = (0..PAGE_BYTES / slot_bytes).rev().map(|slot| slot * slot_bytes).collect();
            with_room.push(self.pages.insert(Page { allocation, slot_bytes, free }));
        }
        let key = with_room[with_room.len() - 1];
        let page = &mut self.pages[key];
        let offset = page.free.pop().expect("the page has room");
        if page.free.is_empty() {
            with_room.pop();
        }
        // SAFETY: the memory is only bound, in this slot alone.
        let memory = unsafe { page.allocation.memory() };
        Ok((
            Slot { page: key as u32, offset },
            memory,
            page.allocation.offset() + u64::from(offset),
        ))
    }

    pub(crate) fn give(&mut self, gpu: &Gpu, Slot { page, offset }: Slot) {
        let (key, page) = (page as usize, &mut self.pages[page as usize]);
        let with_room = &mut self.with_room[page.slot_bytes.ilog2() as usize];
        if page.free.is_empty() {
            with_room.push(key);
        }
        page.free.push(offset);
        if page.free.len() as u32 == PAGE_BYTES / page.slot_bytes {
            with_room.retain(|&other| other != key);
            gpu.free(&mut self.pages.remove(key).allocation);
        }
    }
}

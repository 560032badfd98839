//! Memory for small buffers: pages cut into equal slots. Taking one costs a fraction of a trip
//! through the general allocator. Each buffer is still a `VkBuffer` of its own.

use std::collections::BTreeSet;
use std::sync::Mutex;

use ash::vk;
use lockstride_core::Result;
use lockstride_core::driver::lock;
use slab::Slab;

use super::allocator::{Allocation, Allocator, Purpose};

const PAGE_BYTES: u32 = 256 << 10;
const SMALLEST_SLOT: u64 = 64;
const LARGEST_SLOT: u64 = 16 << 10;

#[derive(Default)]
pub(crate) struct Slots(Mutex<Pages>);

#[derive(Default)]
struct Pages {
    pages: Slab<Page>,
    /// For each power of two: the pages with a free slot of that size.
    with_room: [BTreeSet<usize>; LARGEST_SLOT.ilog2() as usize + 1],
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
    ///
    /// # Safety
    ///
    /// `needs` are those of a buffer of the allocator's device.
    #[inline]
    pub(crate) unsafe fn take(
        &self,
        allocator: &Allocator,
        needs: vk::MemoryRequirements,
    ) -> Result<(Slot, vk::DeviceMemory, u64)> {
        let slot_bytes =
            needs.size.max(needs.alignment).max(SMALLEST_SLOT).next_power_of_two() as u32;
        let (class, mut guard) = (slot_bytes.ilog2() as usize, lock(&self.0));
        let key = if let Some(&key) = guard.with_room[class].first() {
            key
        } else {
            drop(guard);
            // SAFETY: the caller's contract.
            let allocation =
                unsafe { allocator.allocate(needs.size(PAGE_BYTES.into()), Purpose::Buffer) }?;
            let free = (0..PAGE_BYTES / slot_bytes).rev().map(|slot| slot * slot_bytes).collect();
            guard = lock(&self.0);
            let key = guard.pages.insert(Page { allocation, slot_bytes, free });
            guard.with_room[class].insert(key);
            key
        };
        let Pages { pages, with_room } = &mut *guard;
        let Page { allocation, free, .. } = &mut pages[key];
        let offset = free.pop().expect("the page has room");
        if free.is_empty() {
            with_room[class].remove(&key);
        }
        let slot = Slot { page: key as u32, offset };
        Ok((slot, allocation.memory(), allocation.offset() + u64::from(offset)))
    }

    /// # Safety
    ///
    /// The slot was taken with this allocator, and its buffer will not be used again.
    pub(crate) unsafe fn give(&self, allocator: &Allocator, Slot { page, offset }: Slot) {
        let (key, mut guard) = (page as usize, lock(&self.0));
        let Pages { pages, with_room } = &mut *guard;
        let page = &mut pages[key];
        let with_room = &mut with_room[page.slot_bytes.ilog2() as usize];
        if page.free.is_empty() {
            with_room.insert(key);
        }
        page.free.push(offset);
        if page.free.len() as u32 == PAGE_BYTES / page.slot_bytes {
            with_room.remove(&key);
            let allocation = pages.remove(key).allocation;
            drop(guard);
            // SAFETY: every slot of the page is free.
            unsafe { allocator.free(allocation) }
        }
    }
}

//! Blocks of one memory type, cut into allocations.

use std::ptr::NonNull;

use ash::vk;
use slab::Slab;

use super::ranges::{FreeRanges, Place};

/// One `VkDeviceMemory`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) raw: vk::DeviceMemory,
    pub(super) size: u64,
    pub(super) mapping: Option<NonNull<u8>>,
}

// SAFETY: the mapping belongs to the process, and a block only hands out its address.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

/// It only keeps the books. Blocks are allocated and freed outside its lock.
#[derive(Default)]
pub(super) struct Pool {
    blocks: Slab<Block>,
    free: FreeRanges,
    /// One empty block is kept, so that a resource that comes and goes costs no trip to the kernel.
    spare: Option<u32>,
    bytes: u64,
}

impl Pool {
    /// The size of all its blocks.
    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn take(&mut self, size: u64, align: u64) -> Option<(Block, Place)> {
        let place = self.free.take(size, align)?;
        self.spare.take_if(|spare| *spare == place.block);
        Some((self.blocks[place.block as usize], place))
    }

    /// Adds a block, and takes its first `size` bytes.
    pub(super) fn add(&mut self, block: Block, size: u64) -> Place {
        let place = Place { block: self.blocks.insert(block) as u32, offset: 0 };
        self.free.give(Place { offset: size, ..place }, block.size - size);
        self.bytes += block.size;
        place
    }

    /// Frees an allocation, and returns a block that is no longer wanted.
    pub(super) fn give(&mut self, place: Place, size: u64) -> Option<Block> {
        if self.free.give(place, size) < self.blocks[place.block as usize].size {
            return None;
        }
        let unwanted = self.take_spare();
        self.spare = Some(place.block);
        unwanted
    }

    pub(super) fn take_spare(&mut self) -> Option<Block> {
        let key = self.spare.take()?;
        self.free.remove(Place { block: key, offset: 0 });
        let block = self.blocks.remove(key as usize);
        self.bytes -= block.size;
        Some(block)
    }
}

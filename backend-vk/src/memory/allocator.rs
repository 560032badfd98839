//! Allocating device memory. Most resources share blocks, and large ones get memory of their own.
//!
//! No lock is held across a call to the driver, which can take milliseconds.

use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ash::vk::{self, MemoryPropertyFlags as Flags};
use lockstride_core::driver::{Direction, Headroom, lock};
use lockstride_core::{AdapterKind, Error, ErrorKind, Result};

use super::pool::{Block, Pool};
use super::ranges::Place;
use super::types;
use crate::adapter::Physical;
use crate::convert::During;

/// A pool's blocks grow from the first size to the second, so that a small program stays small.
const DEVICE_BLOCKS: [u64; 2] = [8 << 20, 64 << 20];
/// Mapped memory comes and goes with the frames, and one survivor keeps its whole block.
const MAPPED_BLOCKS: [u64; 2] = [4 << 20, 8 << 20];
/// The validation layer compares each new image with all the others in its block, so small images
/// have small blocks, and count as no less than the first size here.
const SMALL_IMAGE_BYTES: [u64; 2] = [1 << 10, 16 << 10];
const SMALL_IMAGE_BLOCKS: [u64; 2] = [1 << 20; 2];

/// What memory is wanted for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Buffer,
    Mapped(Direction),
    Image { raw: vk::Image, prefers_own_memory: bool },
}

/// What shares blocks. Kept apart, buffers and images need no `bufferImageGranularity`.
#[derive(Clone, Copy)]
enum Class {
    Buffers,
    Mapped,
    Images,
    SmallImages,
}

pub(crate) struct Allocator {
    device: ash::Device,
    types: Vec<MemoryType>,
    /// Indices of `types`, best first, for each way of mapping.
    ranked: [(Option<Direction>, Vec<u32>); 4],
    blocks: AtomicU32,
    most_blocks: u32,
    largest: u64,
    atom: u64,
    kind: AdapterKind,
}

struct MemoryType {
    flags: Flags,
    heap_size: u64,
    /// One for each `Class`.
    pools: [Mutex<Pool>; 4],
}

/// Its owner gives it to [`Allocator::free`], once.
pub(crate) struct Allocation {
    block: Block,
    size: u64,
    ty: u32,
    /// Its pool and place, unless it has the block to itself.
    shared: Option<(Class, Place)>,
}

impl Allocation {
    pub(crate) fn memory(&self) -> vk::DeviceMemory {
        self.block.raw
    }

    pub(crate) fn offset(&self) -> u64 {
        self.shared.map_or(0, |(_, place)| place.offset)
    }
}

impl Allocator {
    pub(crate) fn new(instance: &ash::Instance, physical: &Physical, device: ash::Device) -> Self {
        // SAFETY: the physical device comes from this instance.
        let memory = unsafe { instance.get_physical_device_memory_properties(physical.raw) };
        let types = memory.memory_types_as_slice();
        let uses =
            [None, Some(Direction::Upload), Some(Direction::Stream), Some(Direction::Download)];
        Self {
            device,
            ranked: uses.map(|mapped| (mapped, types::ranked(types, mapped))),
            types: Vec::from_iter(types.iter().map(|ty| MemoryType {
                flags: ty.property_flags,
                heap_size: memory.memory_heaps[ty.heap_index as usize].size,
                pools: Default::default(),
            })),
            blocks: AtomicU32::new(0),
            most_blocks: physical.limits.max_memory_allocation_count,
            largest: physical.largest_allocation,
            atom: physical.limits.non_coherent_atom_size,
            kind: physical.adapter.kind,
        }
    }

    /// # Safety
    ///
    /// `needs` are those of a resource of this device, which is the image if `purpose` names one.
    pub(crate) unsafe fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        purpose: Purpose,
    ) -> Result<Allocation> {
        let mapped = if let Purpose::Mapped(direction) = purpose { Some(direction) } else { None };
        let (_, ranked) = self.ranked.iter().find(|(of, _)| *of == mapped).expect("all are ranked");
        let is_local = |ty: u32| self.types[ty as usize].flags.contains(Flags::DEVICE_LOCAL);
        let mut was_local = false;
        for &ty in ranked.iter().filter(|&ty| needs.memory_type_bits & (1 << ty) != 0) {
            // A texture in system memory would be slow for life, where an error can be acted on.
            if was_local && !is_local(ty) && mapped.is_none() {
                break;
            }
            was_local = is_local(ty);
            // SAFETY: the caller's contract.
            if let Some(allocation) = unsafe { self.allocate_in(ty, needs, purpose) }? {
                return Ok(allocation);
            }
        }
        let message = format_args!("the Vulkan driver has no memory for {} bytes", needs.size);
        Err(Error::new(ErrorKind::OutOfMemory, message))
    }

    /// `None` means that this type has no room.
    unsafe fn allocate_in(
        &self,
        ty: u32,
        vk::MemoryRequirements { mut size, mut alignment, .. }: vk::MemoryRequirements,
        purpose: Purpose,
    ) -> Result<Option<Allocation>> {
        let MemoryType { flags, pools, .. } = &self.types[ty as usize];
        // Windows allows only 4,096 allocations, and blocks need some of them.
        let has_spare_blocks = self.blocks.load(Relaxed) < self.most_blocks / 2;
        let prefers_own = matches!(purpose, Purpose::Image { prefers_own_memory: true, .. });
        let is_small = size < SMALL_IMAGE_BYTES[1] && has_spare_blocks && !prefers_own;
        let (class, [first, largest]) = match purpose {
            Purpose::Buffer => (Class::Buffers, DEVICE_BLOCKS),
            Purpose::Mapped(_) => (Class::Mapped, MAPPED_BLOCKS),
            Purpose::Image { .. } if is_small => {
                size = size.max(SMALL_IMAGE_BYTES[0]);
                (Class::SmallImages, SMALL_IMAGE_BLOCKS)
            }
            Purpose::Image { .. } => (Class::Images, DEVICE_BLOCKS),
        };
        let mapped = matches!(purpose, Purpose::Mapped(_));
        if mapped && !flags.contains(Flags::HOST_COHERENT) {
            (size, alignment) = (size.next_multiple_of(self.atom), alignment.max(self.atom));
        }
        if size > largest || has_spare_blocks && (prefers_own || size > largest / 2) {
            let image = if let Purpose::Image { raw, .. } = purpose { Some(raw) } else { None };
            // SAFETY: the size is the image's own.
            let block = unsafe { self.allocate_block(ty, size, mapped, image) }?;
            return Ok(block.map(|block| Allocation { block, size, ty, shared: None }));
        }

        let within = |block, place| Allocation { block, size, ty, shared: Some((class, place)) };
        let pool = &pools[class as usize];
        let mut wanted = {
            let mut pool = lock(pool);
            if let Some((block, place)) = pool.take(size, alignment) {
                return Ok(Some(within(block, place)));
            }
            pool.bytes().max(2 * size).next_power_of_two().clamp(first, largest)
        };
        loop {
            // SAFETY: it is for no image in particular.
            if let Some(block) = unsafe { self.allocate_block(ty, wanted, mapped, None) }? {
                return Ok(Some(within(block, lock(pool).add(block, size))));
            } else if wanted == size {
                return Ok(None);
            }
            wanted = (wanted / 2).max(size);
        }
    }

    /// # Safety
    ///
    /// With an image, `size` is what that needs.
    unsafe fn allocate_block(
        &self,
        ty: u32,
        size: u64,
        mapped: bool,
        image: Option<vk::Image>,
    ) -> Result<Option<Block>> {
        let Ok(_headroom) = Headroom::hold(self.kind) else { return Ok(None) };
        // A driver's tiling can take an image that is within the limits past the largest size.
        let possible = size <= self.largest.min(self.types[ty as usize].heap_size);
        let one_more = |blocks: u32| (possible && blocks < self.most_blocks).then_some(blocks + 1);
        if self.blocks.fetch_update(Relaxed, Relaxed, one_more).is_err() {
            return Ok(None);
        }
        let mut info =
            vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(ty);
        let mut dedicated = image.map(|it| vk::MemoryDedicatedAllocateInfo::default().image(it));
        if let Some(dedicated) = &mut dedicated {
            info = info.push_next(dedicated);
        }
        let mut block = Block { raw: vk::DeviceMemory::null(), size, mapping: None };
        // SAFETY: size and count are within the device's limits, and only mappable types are ranked
        // for mapped memory. Freeing a null handle does nothing.
        unsafe {
            let made = self.device.allocate_memory(&info, None).and_then(|raw| {
                block.raw = raw;
                // lavapipe 25.0 grants memory that it could not map. Only its address of -1 tells.
                let is_visible = self.types[ty as usize].flags.contains(Flags::HOST_VISIBLE);
                if mapped || self.kind == AdapterKind::Software && is_visible {
                    let mapping = self.device.map_memory(raw, 0, size, Default::default())?;
                    if mapping.addr() == usize::MAX {
                        return Err(vk::Result::ERROR_MEMORY_MAP_FAILED);
                    }
                    block.mapping = NonNull::new(mapping.cast());
                }
                Ok(Some(block))
            });
            match made.inspect_err(|_| self.free_block(block)) {
                Err(
                    vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
                    | vk::Result::ERROR_OUT_OF_HOST_MEMORY
                    | vk::Result::ERROR_MEMORY_MAP_FAILED
                    | vk::Result::ERROR_TOO_MANY_OBJECTS,
                ) => Ok(None),
                made => made.during("vkAllocateMemory"),
            }
        }
    }

    /// Where mapped memory lies, with what the GPU has written there made visible.
    pub(crate) fn mapping(&self, allocation: &Allocation) -> Result<NonNull<u8>> {
        let (&Allocation { block, size, ty, .. }, offset) = (allocation, allocation.offset());
        if !self.types[ty as usize].flags.contains(Flags::HOST_COHERENT) {
            let range =
                vk::MappedMemoryRange::default().memory(block.raw).offset(offset).size(size);
            // SAFETY: the block is mapped, and `allocate_in` made both ends multiples of the atom.
            unsafe { self.device.invalidate_mapped_memory_ranges(&[range]) }
                .during("vkInvalidateMappedMemoryRanges")?;
        }
        // SAFETY: the offset lies inside the block, all of which is mapped.
        Ok(unsafe { block.mapping.expect("only mapped memory is asked for").add(offset as usize) })
    }

    /// # Safety
    ///
    /// It is this allocator's, and nothing that is bound to it will be used again.
    pub(crate) unsafe fn free(&self, Allocation { block, size, ty, shared }: Allocation) {
        let unwanted = match shared {
            Some((class, place)) => {
                lock(&self.types[ty as usize].pools[class as usize]).give(place, size)
            }
            None => Some(block),
        };
        if let Some(block) = unwanted {
            // SAFETY: no allocation is left in it.
            unsafe { self.free_block(block) }
        }
    }

    /// Frees the empty blocks. With no allocation left, that is all of them.
    pub(crate) fn trim(&self) {
        for pool in self.types.iter().flat_map(|ty| &ty.pools) {
            let spare = lock(pool).take_spare();
            if let Some(block) = spare {
                // SAFETY: it is empty.
                unsafe { self.free_block(block) }
            }
        }
    }

    unsafe fn free_block(&self, block: Block) {
        // SAFETY: the caller has the last use of it.
        unsafe { self.device.free_memory(block.raw, None) };
        self.blocks.fetch_sub(1, Relaxed);
    }
}

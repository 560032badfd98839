//! Which memory type suits which use.

use ash::vk::{self, MemoryPropertyFlags as Flags};
use lockstride_core::driver::Direction;

/// The types that memory may come from, best first. `None` asks for the device's own memory.
pub(super) fn ranked(types: &[vk::MemoryType], mapped: Option<Direction>) -> Vec<u32> {
    let (local, visible, cached) = (Flags::DEVICE_LOCAL, Flags::HOST_VISIBLE, Flags::HOST_CACHED);
    let coherent = visible | Flags::HOST_COHERENT;
    // Each flag is wanted or unwanted, the weightiest first.
    let (required, wishes) = match mapped {
        // Mappable video memory may be scarce.
        None => (Flags::empty(), [(local, true), (visible, false)]),
        Some(Direction::Upload) => (coherent, [(local, false), (cached, false)]),
        Some(Direction::Stream) => (coherent, [(local, true), (cached, false)]),
        // Reading uncached memory is far slower than invalidating cached memory.
        Some(Direction::Download) => (visible, [(cached, true), (local, false)]),
    };
    // The other flags mark memory that needs a feature, or a use, of its own.
    let ordinary = local | coherent | cached;
    let flags = |index: u32| types[index as usize].property_flags;
    let usable = |&index: &u32| flags(index).contains(required) && ordinary.contains(flags(index));
    let mut ranked = Vec::from_iter((0..types.len() as u32).filter(usable));
    ranked.sort_by_key(|&index| wishes.map(|(flag, wanted)| flags(index).contains(flag) != wanted));
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOCAL: u32 = 1;
    const VISIBLE: u32 = 2;
    const COHERENT: u32 = VISIBLE | 4;
    const CACHED: u32 = VISIBLE | 8;
    const AMD_COHERENT: u32 = 0x40 | 0x80;

    /// The best types for the device's memory, uploads, streams and downloads.
    fn best(flags: &[u32]) -> [u32; 4] {
        let ty = |&flags| vk::MemoryType::default().property_flags(Flags::from_raw(flags));
        let types = Vec::from_iter(flags.iter().map(ty));
        [None, Some(Direction::Upload), Some(Direction::Stream), Some(Direction::Download)]
            .map(|mapped| ranked(&types, mapped)[0])
    }

    #[test]
    fn a_discrete_gpu_stages_in_system_memory() {
        let types = [LOCAL | AMD_COHERENT, LOCAL | COHERENT, LOCAL, COHERENT | CACHED, COHERENT];
        assert_eq!(best(&types), [2, 4, 1, 3]);
    }

    #[test]
    fn downloads_take_cached_memory_even_if_it_is_not_coherent() {
        assert_eq!(best(&[LOCAL, LOCAL | COHERENT, LOCAL | CACHED]), [0, 1, 1, 2]);
    }

    #[test]
    fn one_type_serves_every_use() {
        assert_eq!(best(&[LOCAL | COHERENT | CACHED]), [0; 4]);
    }
}

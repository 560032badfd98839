//! The free ranges of a set of blocks. Taking and giving cost the logarithm of their number.

use std::collections::{BTreeMap, BTreeSet};

/// A place in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) block: u32,
    pub(super) offset: u64,
}

/// No two free ranges touch.
#[derive(Default)]
pub(super) struct FreeRanges {
    by_size: BTreeSet<(u64, Place)>,
    by_place: BTreeMap<Place, u64>,
}

impl FreeRanges {
    /// Takes `size` bytes from the smallest range that is easily seen to have them.
    pub(super) fn take(&mut self, size: u64, align: u64) -> Option<Place> {
        let smallest = |size| self.by_size.range((size, Place { block: 0, offset: 0 })..).next();
        let fits = |(free, at): &&(u64, Place)| {
            at.offset.next_multiple_of(align) + size <= at.offset + free
        };
        // Looking through every range that is spoiled by its alignment would take linear time.
        let &(free, at) = smallest(size).filter(fits).or_else(|| smallest(size + align - 1))?;
        self.remove(at);
        let start = at.offset.next_multiple_of(align);
        self.insert(at, start - at.offset);
        self.insert(Place { offset: start + size, ..at }, at.offset + free - start - size);
        Some(Place { offset: start, ..at })
    }

    /// Frees a range, and returns the size of the one that it is now part of.
    pub(super) fn give(&mut self, mut at: Place, mut size: u64) -> u64 {
        size += self.remove(Place { offset: at.offset + size, ..at });
        if let Some((&before, &length)) = self.by_place.range(..at).next_back()
            && (Place { offset: before.offset + length, ..before }) == at
        {
            (at, size) = (before, size + self.remove(before));
        }
        self.insert(at, size);
        size
    }

    /// Removes the free range that starts at `at`, and returns its size or zero.
    pub(super) fn remove(&mut self, at: Place) -> u64 {
        let Some(size) = self.by_place.remove(&at) else { return 0 };
        self.by_size.remove(&(size, at));
        size
    }

    fn insert(&mut self, at: Place, size: u64) {
        if size > 0 {
            self.by_place.insert(at, size);
            self.by_size.insert((size, at));
        }
    }
}

#[test]
fn random_ranges_are_aligned_never_overlap_and_all_come_back() {
    const BLOCK: u64 = 1 << 14;
    let (mut random, mut ranges) = (fastrand::Rng::with_seed(1), FreeRanges::default());
    let (mut taken, mut in_use) = (Vec::new(), [[false; BLOCK as usize]; 2]);
    for block in 0..2 {
        ranges.give(Place { block, offset: 0 }, BLOCK);
    }
    let mut mark = |at: Place, size: u64, used: bool| {
        let bytes = &mut in_use[at.block as usize][at.offset as usize..][..size as usize];
        assert!(bytes.iter().all(|&byte| byte != used));
        bytes.fill(used);
    };
    for _ in 0..20_000 {
        let (size, align) = (random.u64(1..600), 1 << random.u32(..9));
        if let Some(at) = ranges.take(size, align) {
            assert_eq!(at.offset % align, 0);
            mark(at, size, true);
            taken.push((at, size));
            continue;
        }
        assert!(taken.iter().map(|(_, size)| size).sum::<u64>() > BLOCK, "half is wasted");
        for _ in 0..5 {
            let (at, size) = taken.swap_remove(random.usize(..taken.len()));
            mark(at, size, false);
            ranges.give(at, size);
        }
    }
    for (at, size) in taken {
        ranges.give(at, size);
    }
    assert_eq!(Vec::from_iter(ranges.by_place.into_values()), [BLOCK; 2]);
}

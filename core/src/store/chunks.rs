//! Mapped memory, recycled from one encoder to the next.

use std::collections::VecDeque;
use std::ptr::NonNull;

use foldhash::HashMap;
use lockstride_types::Result;

use crate::driver::{Direction, Factory, Handle, Object};

/// A chunk that sat idle for this many ticks is freed.
const IDLE_TICKS: u64 = 64;
/// Past this, idle chunks of other sizes are freed to make way for a new one.
const SPARE_BYTES: u64 = 32 << 20;

/// A mapped buffer.
#[derive(Debug)]
pub(crate) struct Chunk {
    object: Object,
    memory: NonNull<u8>,
    size: u32,
    direction: Direction,
}

// SAFETY: `memory` belongs to `object`, which any thread may hold.
unsafe impl Send for Chunk {}
// SAFETY: as above, and nothing is written through a shared chunk.
unsafe impl Sync for Chunk {}

impl Chunk {
    /// `object` is a mapped buffer of this size and direction.
    pub(super) fn new(
        factory: &dyn Factory,
        object: Object,
        size: u32,
        direction: Direction,
    ) -> Result<Self> {
        Self { object, memory: NonNull::dangling(), size, direction }.mapped(factory)
    }

    /// A mapping may have moved when the chunk was last submitted.
    pub(super) fn mapped(self, factory: &dyn Factory) -> Result<Self> {
        Ok(Self { memory: self.mapping(factory)?, ..self })
    }

    /// Asks where its bytes lie now, which also makes the GPU's writes visible.
    pub(crate) fn mapping(&self, factory: &dyn Factory) -> Result<NonNull<u8>> {
        // SAFETY: the object is a mapped buffer.
        unsafe { factory.mapping(&self.object) }
    }

    pub(crate) fn handle(&self) -> Handle {
        self.object.handle
    }

    /// Where its bytes lie until it is submitted.
    pub(crate) fn memory(&self) -> *mut u8 {
        self.memory.as_ptr()
    }

    pub(crate) fn size(&self) -> u32 {
        self.size
    }

    /// The size of a chunk for `bytes`. Few sizes recur, and at most a quarter is wasted.
    pub(crate) fn size_for(bytes: u32) -> u32 {
        let step = match bytes {
            ..=0x2000_0000 => (bytes.next_power_of_two() / 8).max(256),
            // A device's largest allocation may lie only 1 MiB past its `max_resource_bytes`.
            _ => 512 << 10,
        };
        bytes.next_multiple_of(step)
    }
}

/// Its methods return the chunks to free, so that they are dropped outside its lock.
#[derive(Debug, Default)]
pub(crate) struct ChunkPool {
    /// For each direction and size, chunks with the time at which they came back, oldest first.
    idle: HashMap<(Direction, u32), VecDeque<(u64, Chunk)>>,
    now: u64,
    bytes: u64,
    closed: bool,
}

impl ChunkPool {
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn take(&mut self, direction: Direction, size: u32) -> Option<Chunk> {
        let (_, chunk) = self.idle.get_mut(&(direction, size))?.pop_back()?;
        self.bytes -= u64::from(size);
        Some(chunk)
    }

    pub(crate) fn give(&mut self, chunk: Chunk) {
        if !self.closed {
            self.bytes += u64::from(chunk.size);
            let class = self.idle.entry((chunk.direction, chunk.size)).or_default();
            class.push_back((self.now, chunk));
        }
    }

    /// Lets time pass, and gives up what has been idle for long.
    #[must_use]
    pub(crate) fn tick(&mut self) -> Vec<Chunk> {
        self.now += 1;
        let (now, mut stale) = (self.now, Vec::new());
        self.give_up(&mut stale, |since, _| since + IDLE_TICKS < now);
        stale
    }

    /// Gives up about `size` bytes of a large pool, so that the total follows what is in use.
    #[must_use]
    pub(crate) fn make_way(&mut self, size: u32) -> Vec<Chunk> {
        let (keep, mut evicted) = (self.bytes.saturating_sub(size.into()), Vec::new());
        self.give_up(&mut evicted, |_, left| left > keep.max(SPARE_BYTES));
        evicted
    }

    #[must_use]
    pub(crate) fn clear(&mut self) -> Vec<Chunk> {
        let mut all = Vec::new();
        self.give_up(&mut all, |_, _| true);
        all
    }

    /// Gives up everything, now and from now on.
    #[must_use]
    pub(crate) fn close(&mut self) -> Vec<Chunk> {
        self.closed = true;
        self.clear()
    }

    /// `goes` is told when a chunk came back, and how many bytes the pool still has.
    fn give_up(&mut self, into: &mut Vec<Chunk>, goes: impl Fn(u64, u64) -> bool) {
        for class in self.idle.values_mut() {
            while let Some((_, chunk)) = class.pop_front_if(|(since, _)| goes(*since, self.bytes)) {
                self.bytes -= u64::from(chunk.size);
                into.push(chunk);
            }
        }
    }
}

#[test]
fn the_largest_chunks_stay_below_the_largest_allocation() {
    for largest in [1 << 30, 3 << 29, (1 << 31) + (1 << 19)] {
        let bytes = largest - (1 << 20) + 4096;
        let room = bytes..largest - lockstride_types::shader::MAX_PUSH_BYTES;
        assert!(room.contains(&Chunk::size_for(bytes)), "{largest}");
    }
}

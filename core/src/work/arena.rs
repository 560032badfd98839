//! The mapped memory of one batch: staged bytes, transient data and large `push` blocks.

use std::ptr;

use foldhash::HashSet;
use lockstride_types::Result;

use crate::driver::{BufferRange, Direction, Handle, List};
use crate::error::within;
use crate::store::{Chunk, Shared};

const FIRST_CHUNK: u32 = 64 << 10;
pub(super) const LARGEST_CHUNK: u32 = 1 << 20;

/// A bump allocator over chunks.
#[derive(Debug)]
pub(super) struct Arena {
    direction: Direction,
    chunks: Vec<Chunk>,
    /// The chunk being filled, copied here to save the draw path a pointer.
    buffer: Handle,
    memory: *mut u8,
    next: u32,
    end: u32,
    bytes: u64,
}

// SAFETY: `memory` points into one of `chunks`, which are `Send`.
unsafe impl Send for Arena {}

/// Room in an arena: where the GPU reads it, and where to write it.
pub(crate) type Room = (BufferRange, *mut u8);

impl Arena {
    pub(super) fn new(direction: Direction) -> Self {
        let (buffer, memory) = (Handle::NONE, ptr::null_mut());
        Self { direction, chunks: Vec::new(), buffer, memory, next: 1, end: 0, bytes: 0 }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// `size` is below 2 GiB, and `align` is a power of two up to 256.
    #[inline(always)]
    pub(super) fn try_reserve(&mut self, size: u32, align: u32) -> Option<Room> {
        let offset = (self.next + align - 1) & !(align - 1);
        let end = offset + size;
        if end > self.end {
            return None;
        }
        self.next = end;
        // SAFETY: the offset is inside the chunk.
        let memory = unsafe { self.memory.add(offset as usize) };
        Some((BufferRange { buffer: self.buffer, offset, size }, memory))
    }

    /// The size of the chunk to add for room of `size` bytes. Chunks double, up to a point.
    pub(super) fn next_chunk_size(&self, size: u32) -> u32 {
        (self.end * 2).clamp(FIRST_CHUNK, LARGEST_CHUNK).max(size)
    }

    /// Adds a chunk for `list` to use, and returns room of `size` bytes at its start.
    pub(super) fn adopt(&mut self, chunk: Chunk, size: u32, list: &mut List) -> Room {
        let (buffer, memory) = (chunk.handle(), chunk.memory());
        if size < self.next_chunk_size(0).min(chunk.size()) {
            (self.buffer, self.memory) = (buffer, memory);
            (self.next, self.end) = (size, chunk.size().min(LARGEST_CHUNK));
        }
        list.mapped.push(buffer);
        self.bytes += u64::from(chunk.size());
        self.chunks.push(chunk);
        (BufferRange { buffer, offset: 0, size }, memory)
    }

    /// `size` is within `max_resource_bytes`.
    #[inline(always)]
    pub(super) fn reserve(
        &mut self,
        size: u32,
        align: u32,
        shared: &Shared,
        list: &mut List,
    ) -> Result<Room> {
        match self.try_reserve(size, align) {
            Some(room) => Ok(room),
            None => self.grow(size, shared, list),
        }
    }

    #[cold]
    fn grow(&mut self, size: u32, shared: &Shared, list: &mut List) -> Result<Room> {
        let wanted = self.next_chunk_size(size);
        let chunk = shared.with_factory(|factory| shared.chunk(factory, self.direction, wanted))?;
        Ok(self.adopt(chunk, size, list))
    }

    #[inline]
    pub(super) fn copy(
        &mut self,
        bytes: &[u8],
        align: u32,
        shared: &Shared,
        list: &mut List,
    ) -> Result<BufferRange> {
        within!(shared.limits(), max_resource_bytes, bytes.len(), "the size of the data");
        let (range, memory) = self.reserve(bytes.len() as u32, align, shared, list)?;
        // SAFETY: the room is as long as the bytes, and nothing else refers to it.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), memory, bytes.len()) };
        Ok(range)
    }

    /// Makes the next room start a chunk.
    pub(super) fn leave_chunk(&mut self) {
        (self.next, self.end) = (1, 0);
    }

    /// Returns the other chunks to the pool, and says how large they were.
    pub(super) fn keep_only(&mut self, needed: &HashSet<Handle>, shared: &Shared) -> u64 {
        self.leave_chunk();
        let before = self.bytes;
        for chunk in self.chunks.extract_if(.., |chunk| !needed.contains(&chunk.handle())) {
            self.bytes -= u64::from(chunk.size());
            shared.chunks().give(chunk);
        }
        before - self.bytes
    }

    pub(super) fn recycle(&mut self, shared: &Shared) {
        if !self.chunks.is_empty() {
            let mut pool = shared.chunks();
            self.chunks.drain(..).for_each(|chunk| pool.give(chunk));
        }
        *self = Self { chunks: std::mem::take(&mut self.chunks), ..Self::new(self.direction) };
    }
}

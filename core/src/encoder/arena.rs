//! The mapped memory of one recording: uploads, transient data and large `push` blocks.

use std::ptr;

use super::Recording;
use crate::Result;
use crate::device::{Chunk, Shared};
use crate::driver::{BufferRange, Direction, Factory, Handle};
use crate::error::within;

const FIRST_CHUNK: u32 = 64 << 10;
const LARGEST_CHUNK: u32 = 1 << 20;

/// A bump allocator over chunks.
#[derive(Debug)]
pub(crate) struct Arena {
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
    pub(super) fn new() -> Self {
        let (buffer, memory) = (Handle::NONE, ptr::null_mut());
        Self { chunks: Vec::new(), buffer, memory, next: 1, end: 0, bytes: 0 }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// `size` is below 2 GiB, and `align` is a power of two up to 256.
    #[inline(always)]
    fn try_reserve(&mut self, size: u32, align: u32) -> Option<Room> {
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

    /// Makes the next room start a chunk.
    pub(super) fn leave_chunk(&mut self) {
        (self.next, self.end) = (1, 0);
    }

    pub(super) fn recycle(&mut self, shared: &Shared) {
        if !self.chunks.is_empty() {
            let mut pool = shared.chunks();
            self.chunks.drain(..).for_each(|chunk| pool.give(chunk));
        }
        *self = Self { chunks: std::mem::take(&mut self.chunks), ..Self::new() };
    }
}

impl Recording {
    /// Room for `size` bytes, which is within `max_resource_bytes`.
    #[inline(always)]
    pub(super) fn reserve(&mut self, size: u32, align: u32) -> Result<Room> {
        match self.arena.try_reserve(size, align) {
            Some(room) => Ok(room),
            None => self.grow(size),
        }
    }

    #[cold]
    fn grow(&mut self, size: u32) -> Result<Room> {
        self.shared.clone().with_factory(|factory| self.grow_with(factory, size))
    }

    fn grow_with(&mut self, factory: &dyn Factory, size: u32) -> Result<Room> {
        let usual = (self.arena.end * 2).clamp(FIRST_CHUNK, LARGEST_CHUNK);
        let chunk = self.shared.chunk(factory, Direction::Upload, size.max(usual))?;
        let (range, memory) = self.adopt(chunk, size);
        if size < usual {
            let arena = &mut self.arena;
            (arena.buffer, arena.memory, arena.next, arena.end) =
                (range.buffer, memory, size, usual);
        }
        Ok((range, memory))
    }

    fn adopt(&mut self, chunk: Chunk, size: u32) -> Room {
        let (buffer, memory) = (chunk.object.handle, chunk.memory.as_ptr());
        self.list.mapped.push(buffer);
        self.arena.bytes += u64::from(chunk.size);
        self.arena.chunks.push(chunk);
        (BufferRange { buffer, offset: 0, size }, memory)
    }

    /// Copies `bytes` to where the GPU can read them.
    #[inline]
    pub(super) fn stage(&mut self, bytes: &[u8], align: u32) -> Result<BufferRange> {
        within!(self.shared.info.limits, max_resource_bytes, bytes.len(), "the size of the data");
        let (range, memory) = self.reserve(bytes.len() as u32, align)?;
        // SAFETY: the room is as long as the bytes, and nothing else refers to it.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), memory, bytes.len()) };
        Ok(range)
    }
}

/// The first contents of a resource, padded with zeros.
///
/// Large ones are copied before the device's lock is taken, so that a loader thread never holds up
/// a frame.
pub(crate) enum Staged<'a> {
    Small(&'a [u8], u32),
    Large(Chunk, u32),
}

impl<'a> Staged<'a> {
    #[inline]
    pub(crate) fn new(
        shared: &Shared,
        factory: &dyn Factory,
        bytes: &'a [u8],
        size: u32,
    ) -> Result<Self> {
        if bytes.len() < LARGEST_CHUNK as usize / 4 {
            return Ok(Self::Small(bytes, size));
        }
        let chunk = shared.chunk(factory, Direction::Upload, size)?;
        // SAFETY: the chunk has at least `size` bytes.
        unsafe { write_padded(bytes, chunk.memory.as_ptr(), size) };
        Ok(Self::Large(chunk, size))
    }

    #[inline]
    pub(crate) fn place(
        self,
        uploads: &mut Recording,
        factory: &dyn Factory,
    ) -> Result<BufferRange> {
        match self {
            Self::Large(chunk, size) => Ok(uploads.adopt(chunk, size).0),
            Self::Small(bytes, size) => {
                let (range, memory) = match uploads.arena.try_reserve(size, 16) {
                    Some(room) => room,
                    None => uploads.grow_with(factory, size)?,
                };
                // SAFETY: the room has `size` bytes.
                unsafe { write_padded(bytes, memory, size) };
                Ok(range)
            }
        }
    }
}

/// # Safety
///
/// `to` has room for `size` bytes.
unsafe fn write_padded(bytes: &[u8], to: *mut u8, size: u32) {
    let padding = (size as usize).checked_sub(bytes.len()).expect("the size covers the contents");
    // SAFETY: together they write `size` bytes.
    unsafe {
        ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len());
        if padding > 0 {
            to.add(bytes.len()).write_bytes(0, padding);
        }
    }
}

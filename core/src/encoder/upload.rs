//! Filling new resources, within a budget of staging memory.
//!
//! Contents usually wait in one shared list, which runs ahead of the next submit. Past the budget,
//! the thread that makes a resource has the backend fill it there and then. Nobody else has its
//! handle yet, so that needs no ordering against other work.

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard};

use super::arena::LARGEST_CHUNK;
use crate::Result;
use crate::device::{Chunk, Shared, State};
use crate::driver::{BufferRange, Direction, Factory, Handle, List, Op, Work};

/// The most that one step copies, and so what a thread may hold beyond the budget.
pub(crate) const PIECE_BYTES: u32 = 8 << 20;
/// Smaller contents share chunks, and are copied under the device's lock.
const LARGE_BYTES: u32 = LARGEST_CHUNK / 4;
const LARGE_BUDGET: u64 = 64 << 20;
/// Small resources gain most from sharing a submit, so some room is kept for them alone.
const SMALL_BUDGET: u64 = LARGE_BUDGET + (32 << 20);

/// The first contents of a resource.
#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub(crate) bytes: &'a [u8],
    /// Zeros follow the bytes, up to this size.
    pub(crate) size: u32,
}

impl Contents<'_> {
    pub(crate) const NONE: Self = Self { bytes: &[], size: 0 };

    /// What a step names as its source, until the contents have a place.
    pub(crate) fn part(offset: u32, size: u32) -> BufferRange {
        BufferRange { buffer: Handle::NONE, offset, size }
    }

    /// Runs or queues `steps`, which copy consecutive [`part`](Self::part)s of at most
    /// [`PIECE_BYTES`]. It returns the lock, which the caller needs next. A failure queues nothing.
    #[inline]
    pub(crate) fn upload<'s>(
        self,
        shared: &'s Arc<Shared>,
        factory: &dyn Factory,
        steps: impl Iterator<Item = Op>,
    ) -> Result<MutexGuard<'s, State>> {
        if self.size >= LARGE_BYTES {
            return self.upload_in_pieces(shared, factory, steps);
        }
        let mut state = shared.state();
        let (place, memory) = match state.uploads(shared).staging.try_reserve(self.size, 16) {
            Some(room) => room,
            None if self.size == 0 => (Self::part(0, 0), ptr::dangling_mut()),
            None => {
                let size = state.uploads(shared).staging.next_chunk_size(self.size);
                // An allocation can take milliseconds, and frames need the lock.
                drop(state);
                if shared.staged_bytes.load(Relaxed) >= SMALL_BUDGET {
                    return self.upload_in_pieces(shared, factory, steps);
                }
                let chunk = shared.chunk(factory, Direction::Upload, size)?;
                shared.staged_bytes.fetch_add(chunk.size.into(), Relaxed);
                state = shared.state();
                state.uploads(shared).adopt_staged(chunk, self.size)
            }
        };
        // SAFETY: the room has `size` bytes, and the lock keeps it from being submitted.
        unsafe { self.write(0, self.size, memory) };
        let uploads = state.uploads(shared);
        for mut step in steps {
            if let Some(from) = source(&mut step) {
                (from.buffer, from.offset) = (place.buffer, place.offset + from.offset);
            }
            uploads.upload(step);
        }
        Ok(state)
    }

    #[inline(never)]
    fn upload_in_pieces<'s>(
        self,
        shared: &'s Arc<Shared>,
        factory: &dyn Factory,
        steps: impl Iterator<Item = Op>,
    ) -> Result<MutexGuard<'s, State>> {
        let mut pieces = Pieces { shared, list: List::default(), chunks: Vec::new(), used: 0 };
        for mut step in steps {
            if let Some(from) = source(&mut step) {
                *from = pieces.stage(factory, self, *from)?;
            }
            pieces.list.ops.push(step);
        }
        pieces.run_if_over_budget(factory)?;
        let mut state = shared.state();
        if !pieces.list.ops.is_empty() {
            let uploads = state.uploads(shared);
            for chunk in pieces.chunks.drain(..) {
                let size = chunk.size;
                uploads.adopt_staged(chunk, size);
            }
            pieces.list.ops.drain(..).for_each(|step| uploads.upload(step));
        }
        Ok(state)
    }

    /// # Safety
    ///
    /// `to` has room for `size` bytes.
    #[inline]
    unsafe fn write(self, offset: u32, size: u32, to: *mut u8) {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        let given = rest.len().min(size as usize);
        // SAFETY: together the two calls write `size` bytes.
        unsafe {
            ptr::copy_nonoverlapping(rest.as_ptr(), to, given);
            if given < size as usize {
                to.add(given).write_bytes(0, size as usize - given);
            }
        }
    }
}

/// Where a step of an upload copies from.
#[inline]
pub(super) fn source(step: &mut Op) -> Option<&mut BufferRange> {
    match step {
        Op::CopyBuffer { from, .. } | Op::CopyToTexture { from, .. } => Some(from),
        _ => None,
    }
}

/// The resource that a step of an upload fills.
pub(super) fn target(step: &Op) -> Option<Handle> {
    match *step {
        Op::CopyBuffer { to, .. } | Op::CopyToTexture { to, .. } => Some(to),
        Op::InitTexture { texture, .. } | Op::GenerateMips(texture) => Some(texture),
        Op::ZeroBuffer(range) => Some(range.buffer),
        _ => None,
    }
}

/// One resource's steps that have not run yet, with the chunks that they copy from.
struct Pieces<'s> {
    shared: &'s Shared,
    list: List,
    chunks: Vec<Chunk>,
    /// The bytes in use of the last chunk.
    used: u32,
}

impl Pieces<'_> {
    fn stage(
        &mut self,
        factory: &dyn Factory,
        contents: Contents<'_>,
        BufferRange { offset, size, .. }: BufferRange,
    ) -> Result<BufferRange> {
        if self.chunks.last().is_none_or(|chunk| chunk.size - self.used < size) {
            self.run_if_over_budget(factory)?;
            let wanted = (contents.size - offset).min(PIECE_BYTES).max(size);
            let chunk = self.shared.chunk(factory, Direction::Upload, wanted)?;
            self.shared.staged_bytes.fetch_add(chunk.size.into(), Relaxed);
            self.list.mapped.push(chunk.object.handle);
            self.chunks.push(chunk);
            self.used = 0;
        }
        let chunk = self.chunks.last().expect("one was just added");
        let range = BufferRange { buffer: chunk.object.handle, offset: self.used, size };
        // SAFETY: the chunk has `size` bytes after those in use, and only this thread has it.
        unsafe { contents.write(offset, size, chunk.memory.as_ptr().add(self.used as usize)) };
        self.used += size;
        Ok(range)
    }

    fn run_if_over_budget(&mut self, factory: &dyn Factory) -> Result<()> {
        if self.chunks.is_empty() || self.shared.staged_bytes.load(Relaxed) <= LARGE_BUDGET {
            return Ok(());
        }
        self.list.ops.push(Op::Barrier { before: Work::Copy, after: Work::Any });
        // SAFETY: the steps fill a resource that the caller has just made and checked, from chunks
        // that this holds.
        if unsafe { factory.upload(&self.list)? } {
            self.list.clear();
            self.give_back();
        } else {
            self.list.ops.pop();
        }
        Ok(())
    }

    fn give_back(&mut self) {
        for chunk in self.chunks.drain(..) {
            self.shared.staged_bytes.fetch_sub(chunk.size.into(), Relaxed);
            self.shared.chunks().give(chunk);
        }
    }
}

impl Drop for Pieces<'_> {
    fn drop(&mut self) {
        self.give_back();
    }
}

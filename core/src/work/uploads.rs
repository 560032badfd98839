//! Filling new resources, within a budget of staging memory.
//!
//! Contents usually wait in one shared list, which runs ahead of the next submit. Past the budget,
//! the thread that makes a resource has the backend fill it there and then. Nobody else has its
//! handle yet, so that needs no ordering against other work.

use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashSet;
use lockstride_types::Result;

use super::arena::{Arena, LARGEST_CHUNK};
use super::batch::Batch;
use super::pool::Pool;
use crate::driver::{BufferRange, Direction, Factory, Handle, List, Op, Work, lock};
use crate::store::{Chunk, Shared};

/// The most that one step copies, and so what a thread may hold beyond the budget.
pub(crate) const PIECE_BYTES: u32 = 8 << 20;
/// Smaller contents share chunks, and are copied under the queue's lock.
const LARGE_BYTES: u32 = LARGEST_CHUNK / 4;
const LARGE_BUDGET: u64 = 64 << 20;
/// Small resources gain most from sharing a submit, so some room is kept for them alone.
const SMALL_BUDGET: u64 = LARGE_BUDGET + (32 << 20);

/// Nothing else can touch a new resource, so its steps need no barrier but this one after them all.
const END: Op = Op::Barrier { before: Work::Copy, after: Work::Any };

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

/// The steps that wait for the next submit.
pub(crate) struct Uploads {
    shared: Arc<Shared>,
    queue: Mutex<Option<Batch>>,
    spares: Pool<Batch>,
    /// The mapped memory that holds contents, from staging until the GPU has copied them.
    staged_bytes: AtomicU64,
}

impl Uploads {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let (queue, spares, staged_bytes) = Default::default();
        Self { shared, queue, spares, staged_bytes }
    }

    pub(crate) fn staged_bytes(&self) -> u64 {
        self.staged_bytes.load(Relaxed)
    }

    fn queue(&self) -> MutexGuard<'_, Option<Batch>> {
        lock(&self.queue)
    }

    fn staging<'q>(&self, queue: &'q mut Option<Batch>) -> (&'q mut Arena, &'q mut List) {
        queue.get_or_insert_with(|| self.spares.take().unwrap_or_default()).staging()
    }

    /// Runs or queues `steps`, which copy consecutive [`Contents::part`]s of at most
    /// [`PIECE_BYTES`]. A failure queues nothing.
    ///
    /// Their resource is owned only afterwards, so a submit that knows of it has its steps too.
    #[inline]
    pub(crate) fn add(
        &self,
        factory: &dyn Factory,
        contents: Contents<'_>,
        steps: impl Iterator<Item = Op>,
    ) -> Result<()> {
        let size = contents.size;
        if size >= LARGE_BYTES {
            return self.add_in_pieces(factory, contents, steps);
        }
        let mut queue = self.queue();
        let (arena, _) = self.staging(&mut queue);
        let (place, memory) = match arena.try_reserve(size, 16) {
            Some(room) => room,
            None if size == 0 => (Contents::part(0, 0), ptr::dangling_mut()),
            None => {
                let chunk_size = arena.next_chunk_size(size);
                // An allocation can take milliseconds, and frames need the lock.
                drop(queue);
                if self.staged_bytes() >= SMALL_BUDGET {
                    return self.add_in_pieces(factory, contents, steps);
                }
                let chunk = self.chunk(factory, chunk_size)?;
                queue = self.queue();
                let (arena, list) = self.staging(&mut queue);
                arena.adopt(chunk, size, list)
            }
        };
        // SAFETY: the room has `size` bytes, and the lock keeps it from being submitted.
        unsafe { contents.write(0, size, memory) };
        let (_, list) = self.staging(&mut queue);
        for mut step in steps {
            if let Some(from) = source(&mut step) {
                (from.buffer, from.offset) = (place.buffer, place.offset + from.offset);
            }
            list.ops.push(step);
        }
        Ok(())
    }

    #[inline(never)]
    fn add_in_pieces(
        &self,
        factory: &dyn Factory,
        contents: Contents<'_>,
        steps: impl Iterator<Item = Op>,
    ) -> Result<()> {
        let mut pieces =
            Pieces { uploads: self, list: List::default(), chunks: Vec::new(), used: 0 };
        for mut step in steps {
            if let Some(from) = source(&mut step) {
                *from = pieces.stage(factory, contents, *from)?;
            }
            pieces.list.ops.push(step);
        }
        pieces.run_if_over_budget(factory)?;
        if !pieces.list.ops.is_empty() {
            let mut queue = self.queue();
            let (arena, list) = self.staging(&mut queue);
            for chunk in pieces.chunks.drain(..) {
                let size = chunk.size();
                arena.adopt(chunk, size, list);
            }
            list.ops.append(&mut pieces.list.ops);
        }
        Ok(())
    }

    /// A chunk that counts against the budget.
    fn chunk(&self, factory: &dyn Factory, size: u32) -> Result<Chunk> {
        let chunk = self.shared.chunk(factory, Direction::Upload, size)?;
        self.staged_bytes.fetch_add(chunk.size().into(), Relaxed);
        Ok(chunk)
    }

    /// All that waits, ready to submit.
    pub(crate) fn take(&self) -> Option<Batch> {
        let mut batch = self.queue().take_if(|batch| !batch.list().ops.is_empty())?;
        batch.list_mut().ops.push(END);
        Some(batch)
    }

    /// Takes back a batch that has completed.
    pub(crate) fn recycle(&self, batch: Batch) {
        self.staged_bytes.fetch_sub(batch.mapped_bytes(), Relaxed);
        batch.recycle(&self.shared, &self.spares);
    }

    /// Removes the steps for these resources, from the queue and from a batch that could not be
    /// sent, and lets go of the chunks that no other step needs.
    pub(crate) fn cancel(&self, dropped: &HashSet<Handle>, unsent: Option<&mut Batch>) {
        for batch in unsent.into_iter().chain(self.queue().as_mut()) {
            let ops = &mut batch.list_mut().ops;
            ops.retain(|op| !target(op).is_some_and(|to| dropped.contains(&to)));
            let needed = ops.iter_mut().filter_map(source).map(|range| range.buffer).collect();
            self.staged_bytes.fetch_sub(batch.keep_staged(&needed, &self.shared), Relaxed);
        }
    }

    pub(super) fn drain_spares(&self) -> Vec<Batch> {
        self.spares.drain()
    }

    pub(super) fn close(&self) -> impl Sized + use<> {
        self.staged_bytes.store(0, Relaxed);
        (self.queue().take(), self.drain_spares())
    }
}

/// Where a step of an upload copies from.
#[inline]
fn source(step: &mut Op) -> Option<&mut BufferRange> {
    match step {
        Op::CopyBuffer { from, .. } | Op::CopyToTexture { from, .. } => Some(from),
        _ => None,
    }
}

/// The resource that a step of an upload fills.
fn target(step: &Op) -> Option<Handle> {
    match *step {
        Op::CopyBuffer { to, .. } | Op::CopyToTexture { to, .. } => Some(to),
        Op::InitTexture { texture, .. } | Op::GenerateMips(texture) => Some(texture),
        Op::ZeroBuffer(range) => Some(range.buffer),
        _ => None,
    }
}

/// One resource's steps that have not run yet, with the chunks that they copy from.
struct Pieces<'s> {
    uploads: &'s Uploads,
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
        if self.chunks.last().is_none_or(|chunk| chunk.size() - self.used < size) {
            self.run_if_over_budget(factory)?;
            let wanted = (contents.size - offset).min(PIECE_BYTES).max(size);
            let chunk = self.uploads.chunk(factory, wanted)?;
            self.list.mapped.push(chunk.handle());
            self.chunks.push(chunk);
            self.used = 0;
        }
        let chunk = self.chunks.last().expect("one was just added");
        let range = BufferRange { buffer: chunk.handle(), offset: self.used, size };
        // SAFETY: the chunk has `size` bytes after those in use, and only this thread has it.
        unsafe { contents.write(offset, size, chunk.memory().add(self.used as usize)) };
        self.used += size;
        Ok(range)
    }

    fn run_if_over_budget(&mut self, factory: &dyn Factory) -> Result<()> {
        if self.chunks.is_empty() || self.uploads.staged_bytes() <= LARGE_BUDGET {
            return Ok(());
        }
        self.list.ops.push(END);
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
            self.uploads.staged_bytes.fetch_sub(chunk.size().into(), Relaxed);
            self.uploads.shared.chunks().give(chunk);
        }
    }
}

impl Drop for Pieces<'_> {
    fn drop(&mut self) {
        self.give_back();
    }
}

//! One submission: a list, and what must stay as it is until the GPU has run it.

use std::sync::Arc;

use foldhash::HashSet;
use lockstride_types::Result;

use super::arena::{Arena, Room};
use super::download::Download;
use super::pool::Pool;
use crate::driver::{BufferRange, Direction, Driver, Handle, List, Recorder};
use crate::store::Shared;

pub(crate) struct Batch {
    list: List,
    /// What draws and dispatches read.
    stream: Arena,
    /// What copies read.
    staging: Arena,
    downloads: Vec<Arc<Download>>,
    recorder: Option<Box<dyn Recorder>>,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            list: List::default(),
            stream: Arena::new(Direction::Stream),
            staging: Arena::new(Direction::Upload),
            downloads: Vec::new(),
            recorder: None,
        }
    }
}

impl Batch {
    #[inline(always)]
    pub(crate) fn list(&self) -> &List {
        &self.list
    }

    /// What is added must have been checked, and its objects must outlast the batch.
    #[inline(always)]
    pub(crate) fn list_mut(&mut self) -> &mut List {
        &mut self.list
    }

    pub(crate) fn mapped_bytes(&self) -> u64 {
        self.stream.bytes() + self.staging.bytes()
    }

    /// Room that draws and dispatches read, for `size` bytes within `max_resource_bytes`.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, size: u32, align: u32, shared: &Shared) -> Result<Room> {
        self.stream.reserve(size, align, shared, &mut self.list)
    }

    /// Makes the next room start a buffer.
    pub(crate) fn leave_chunk(&mut self) {
        self.stream.leave_chunk();
    }

    /// Copies `bytes` to where draws and dispatches read them.
    #[inline]
    pub(crate) fn stream(
        &mut self,
        bytes: &[u8],
        align: u32,
        shared: &Shared,
    ) -> Result<BufferRange> {
        self.stream.copy(bytes, align, shared, &mut self.list)
    }

    /// Copies `bytes` to where a copy on the GPU takes them from.
    #[inline]
    pub(crate) fn stage(&mut self, bytes: &[u8], shared: &Shared) -> Result<BufferRange> {
        self.staging.copy(bytes, 16, shared, &mut self.list)
    }

    /// For uploads, which find their own chunks.
    #[inline]
    pub(super) fn staging(&mut self) -> (&mut Arena, &mut List) {
        (&mut self.staging, &mut self.list)
    }

    /// Lets go of the staged chunks but these, and says how large they were.
    pub(super) fn keep_staged(&mut self, needed: &HashSet<Handle>, shared: &Shared) -> u64 {
        self.list.mapped.retain(|buffer| needed.contains(buffer));
        self.staging.keep_only(needed, shared)
    }

    pub(crate) fn download(&mut self, size: u32, shared: &Arc<Shared>) -> Result<Arc<Download>> {
        let download = Arc::new(Download::new(shared, size)?);
        self.list.mapped.push(download.range().buffer);
        self.downloads.push(download.clone());
        Ok(download)
    }

    /// Translates the list so far on this thread, if the backend can. A failure loses it.
    pub(crate) fn flush(&mut self, shared: &Shared) -> Result<()> {
        let recorded = self.record(shared);
        if self.recorder.is_some() || recorded.is_err() {
            self.list.clear();
        }
        recorded
    }

    fn record(&mut self, shared: &Shared) -> Result<()> {
        shared.with_factory(|factory| {
            if self.recorder.is_none() {
                self.recorder = factory.create_recorder()?;
            }
            // SAFETY: everything in the list was checked when it was added. Its objects live: they
            // wait for this batch, and the device cannot be dropped meanwhile.
            self.recorder.as_mut().map_or(Ok(()), |recorder| unsafe { recorder.record(&self.list) })
        })
    }

    /// The list ends in a barrier. After a failure, one that was never flushed can be sent again.
    pub(crate) fn submit(
        &mut self,
        shared: &Shared,
        driver: &mut dyn Driver,
        serial: u64,
    ) -> Result<()> {
        let submitted = self.record(shared).and_then(|()| {
            // SAFETY: as in `record`.
            unsafe { driver.submit(serial, &self.list, self.recorder.as_deref_mut()) }
        });
        match submitted {
            Ok(()) => self.downloads.iter().for_each(|download| download.submitted_as(serial)),
            Err(_) => self.recorder = None,
        }
        submitted
    }

    /// Empties it into `spares`. It has completed, or was never submitted.
    pub(super) fn recycle(mut self, shared: &Shared, spares: &Pool<Self>) {
        self.list.clear();
        self.stream.recycle(shared);
        self.staging.recycle(shared);
        self.downloads.clear();
        // Once the device is gone this fails, and the batch is simply dropped.
        let _ = shared.with_factory(|_| {
            // SAFETY: the GPU is not running it.
            self.recorder.take_if(|recorder| unsafe { recorder.reset() }.is_err());
            spares.give(self);
            Ok(())
        });
    }
}

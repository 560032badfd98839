//! Mapped memory that the GPU fills and the user reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lockstride_types::Result;

use crate::driver::{BufferRange, Direction};
use crate::error::ensure;
use crate::store::{Chunk, Shared};

/// It is recycled once both its batch and its reader let go.
#[derive(Debug)]
pub(crate) struct Download {
    shared: Arc<Shared>,
    chunk: Option<Chunk>,
    range: BufferRange,
    /// The submission that fills it, or zero.
    serial: AtomicU64,
}

impl Download {
    pub(super) fn new(shared: &Arc<Shared>, size: u32) -> Result<Self> {
        let chunk = shared.with_factory(|f| shared.chunk(f, Direction::Download, size.max(1)))?;
        let range = BufferRange { buffer: chunk.handle(), offset: 0, size };
        Ok(Self { shared: shared.clone(), chunk: Some(chunk), range, serial: 0.into() })
    }

    pub(crate) fn range(&self) -> BufferRange {
        self.range
    }

    pub(super) fn submitted_as(&self, serial: u64) {
        self.serial.store(serial, Relaxed);
    }

    /// The submission of `device` that fills it.
    pub(crate) fn serial(&self, device: u64) -> Result<u64> {
        ensure!(self.shared.id() == device, Foreign, "the readback belongs to another device");
        let serial = self.serial.load(Relaxed);
        ensure!(serial != 0, NotSubmitted, "the encoder of this readback has not been submitted");
        Ok(serial)
    }

    /// # Safety
    ///
    /// Its submission has completed, and the device outlives the result.
    pub(crate) unsafe fn bytes(&self) -> Result<&[u8]> {
        let chunk = self.chunk.as_ref().expect("only `drop` takes it");
        let memory = self.shared.with_factory(|factory| chunk.mapping(factory))?;
        // SAFETY: the GPU has written the range, and `self` keeps anyone from using it again.
        Ok(unsafe { std::slice::from_raw_parts(memory.as_ptr(), self.range.size as usize) })
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        if let Some(chunk) = self.chunk.take() {
            self.shared.chunks().give(chunk);
        }
    }
}

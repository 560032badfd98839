//! Small buffers, made many at a time. Making sure that the context is current costs several times
//! as much as making one.

use std::num::NonZeroU32;
use std::ops::Range;

use glow::{HasContext, NativeBuffer};
use lockstride_core::Result;

use crate::gpu::Gpu;

/// The largest buffer that joins a batch.
pub(crate) const LARGEST: usize = 16 << 10;
/// A batch of this size is still in the cache when it is handed to the driver.
const FULL: usize = 128 << 10;
const NAMES_AT_ONCE: usize = 128;

#[derive(Default)]
pub(crate) struct Batch {
    /// Buffers that have no storage yet, each with where its bytes lie in `contents`.
    buffers: Vec<(NonZeroU32, Range<usize>)>,
    contents: Vec<u8>,
    spare_names: Vec<u32>,
}

impl Batch {
    /// Adds a buffer of `contents` and then zeros. This is the device's thread.
    #[inline]
    pub(crate) fn add(&mut self, gpu: &Gpu, size: usize, contents: &[u8]) -> Result<NonZeroU32> {
        if self.spare_names.is_empty() || self.contents.len() >= FULL {
            self.refill(gpu)?;
        }
        let name = self.spare_names.pop().and_then(NonZeroU32::new).expect("`refill` leaves some");
        let (start, end) = (self.contents.len(), self.contents.len() + size);
        self.contents.extend_from_slice(contents);
        self.contents.resize(end, 0);
        self.buffers.push((name, start..end));
        Ok(name)
    }

    fn refill(&mut self, gpu: &Gpu) -> Result<()> {
        gpu.enter()?;
        // SAFETY: the context is current, and there is room for the names.
        unsafe {
            self.store(gpu)?;
            if self.spare_names.is_empty() {
                self.spare_names.resize(NAMES_AT_ONCE, 0);
                (gpu.calls.create_buffers)(NAMES_AT_ONCE as i32, self.spare_names.as_mut_ptr());
                if self.spare_names.contains(&0) {
                    self.spare_names.retain(|&name| name != 0);
                    return Err(gpu.failure());
                }
                self.spare_names.reverse();
            }
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.buffers.is_empty()
    }

    /// The names that no buffer has taken, for the caller to delete.
    pub(crate) fn take_spare_names(&mut self) -> impl Iterator<Item = NonZeroU32> + use<> {
        std::mem::take(&mut self.spare_names).into_iter().filter_map(NonZeroU32::new)
    }

    /// Leaves out the buffers that are about to be deleted.
    pub(crate) fn forget(&mut self, is_deleted: impl Fn(NonZeroU32) -> bool) {
        self.buffers.retain(|&(name, _)| !is_deleted(name));
    }

    /// Gives each buffer its storage. After a failure the batch is whole, and can be stored again.
    ///
    /// # Safety
    ///
    /// The context is current.
    pub(crate) unsafe fn store(&mut self, gpu: &Gpu) -> Result<()> {
        if !self.is_empty() {
            // Immutable storage would allow no second try under the same name.
            // SAFETY: the caller's contract. A buffer is deleted only once it has left the batch.
            unsafe {
                gpu.allocating(FULL as u64, || {
                    for (name, bytes) in &self.buffers {
                        let (name, bytes) = (NativeBuffer(*name), &self.contents[bytes.clone()]);
                        gpu.named_buffer_data_u8_slice(name, bytes, glow::STATIC_DRAW);
                    }
                })?;
            }
        }
        self.buffers.clear();
        self.contents.clear();
        Ok(())
    }
}

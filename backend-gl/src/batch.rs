//! Small buffers, made many at a time. Making sure that the context is current costs several times
//! as much as making one.

use std::num::NonZeroU32;

use lockstride_core::Result;

use crate::gpu::Gpu;

/// The largest buffer that joins a batch.
pub(crate) const LARGEST: usize = 16 << 10;
/// A batch of this size is still in the cache when it is handed to the driver.
const FULL: usize = 128 << 10;
const NAMES_AT_ONCE: usize = 128;

#[derive(Default)]
pub(crate) struct Batch {
    /// Buffers that have no storage yet, each with its size.
    buffers: Vec<(NonZeroU32, usize)>,
    contents: Vec<u8>,
    pub(crate) spare_names: Vec<u32>,
}

impl Batch {
    /// Adds a buffer of `contents` and then zeros. This is the device's thread.
    #[inline]
    pub(crate) fn add(&mut self, gpu: &Gpu, size: usize, contents: &[u8]) -> Result<NonZeroU32> {
        if self.spare_names.is_empty() || self.contents.len() >= FULL {
            self.refill(gpu)?;
        }
        let name = self.spare_names.pop().and_then(NonZeroU32::new).expect("`refill` leaves some");
        let end = self.contents.len() + size;
        self.contents.extend_from_slice(contents);
        self.contents.resize(end, 0);
        self.buffers.push((name, size));
        Ok(name)
    }

    fn refill(&mut self, gpu: &Gpu) -> Result<()> {
        gpu.enter()?;
        // SAFETY: the context is current, and there is room for the names.
        unsafe {
            self.store(gpu);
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

    /// Gives each buffer its storage.
    ///
    /// # Safety
    ///
    /// The context is current.
    pub(crate) unsafe fn store(&mut self, gpu: &Gpu) {
        let mut contents = self.contents.as_slice();
        for (name, size) in self.buffers.drain(..) {
            let ours = contents.split_off(..size).expect("`add` stored this much");
            // SAFETY: the caller's contract. Buffers are deleted only after this has run.
            unsafe {
                (gpu.calls.named_buffer_storage)(name.get(), size as isize, ours.as_ptr(), 0)
            };
            gpu.check_later();
        }
        self.contents.clear();
    }
}

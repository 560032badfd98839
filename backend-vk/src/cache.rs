//! The `VkPipelineCache`, for a device that asked for one.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use ash::vk;
use lockstride_core::Result;
use lockstride_core::driver::{MAX_CACHE_BYTES, lock};

use crate::convert::During;
use crate::gpu::{Gpu, Owner};

/// A driver walks the whole cache to tell its size.
const PIPELINES_PER_WEIGHING: u32 = 256;

/// The driver synchronises it, so compiling holds no lock of ours.
type Raw = Arc<Owner<vk::PipelineCache>>;

pub(crate) struct Cache {
    gpu: Arc<Gpu>,
    /// `None` if making it failed. Then the next pipeline tries an empty one.
    raw: Mutex<Option<Raw>>,
    pipelines: AtomicU32,
}

impl Cache {
    /// # Safety
    ///
    /// `saved` is empty, or came from [`save`](Self::save).
    pub(crate) unsafe fn new(gpu: &Arc<Gpu>, saved: &[u8]) -> Self {
        // SAFETY: the physical device comes from this instance.
        let device = unsafe { gpu.instance.raw.get_physical_device_properties(gpu.physical.raw) };
        // Two builds of a driver can have one version, and not every driver checks this itself.
        let is_ours = saved.get(16..32) == Some(&device.pipeline_cache_uuid);
        // SAFETY: the caller's contract.
        let raw = is_ours.then(|| unsafe { create(gpu, saved) }.ok()).flatten();
        Self { gpu: gpu.clone(), raw: Mutex::new(raw), pipelines: AtomicU32::new(1) }
    }

    /// What to make one more pipeline with.
    pub(crate) fn for_pipeline(&self) -> Result<Raw> {
        let is_due = self.pipelines.fetch_add(1, Relaxed).is_multiple_of(PIPELINES_PER_WEIGHING);
        if is_due { self.within_bounds().map(|(raw, _)| raw) } else { self.current() }
    }

    pub(crate) fn save(&self) -> Result<Vec<u8>> {
        let (raw, size) = self.within_bounds()?;
        let mut bytes = vec![0; size];
        let written = self.read(&raw, Some(&mut bytes))?;
        bytes.truncate(written);
        Ok(bytes)
    }

    fn current(&self) -> Result<Raw> {
        match &mut *lock(&self.raw) {
            Some(raw) => Ok(raw.clone()),
            // SAFETY: it is given no bytes.
            none => Ok(none.insert(unsafe { create(&self.gpu, &[]) }?).clone()),
        }
    }

    /// The cache and its size. Vulkan cannot evict, so one that is too large is replaced.
    fn within_bounds(&self) -> Result<(Raw, usize)> {
        loop {
            let raw = self.current()?;
            match self.read(&raw, None)? {
                size @ ..=MAX_CACHE_BYTES => return Ok((raw, size)),
                _ => *lock(&self.raw) = None,
            }
        }
    }

    /// How many bytes were written, or with nowhere to write them, how many there are.
    fn read(&self, cache: &Raw, into: Option<&mut [u8]>) -> Result<usize> {
        let (mut size, bytes) =
            into.map_or((0, std::ptr::null_mut()), |into| (into.len(), into.as_mut_ptr()));
        let read = self.gpu.fp_v1_0().get_pipeline_cache_data;
        // SAFETY: `bytes` is null, or has room for `size`.
        match unsafe { read(self.gpu.handle(), cache.raw, &mut size, bytes.cast()) } {
            // Another thread has added to it since. What was written is still a valid cache.
            vk::Result::INCOMPLETE => Ok(size),
            code => code.result_with_success(size).during("vkGetPipelineCacheData"),
        }
    }
}

/// # Safety
///
/// `saved` is empty, or came from `vkGetPipelineCacheData`.
unsafe fn create(gpu: &Arc<Gpu>, saved: &[u8]) -> Result<Raw> {
    // Drivers read words from it, and the envelope leaves it at any address.
    let words = Vec::from_iter(saved.chunks(8).map(|chunk| {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        u64::from_ne_bytes(word)
    }));
    let mut info = vk::PipelineCacheCreateInfo::default();
    // Some refuse a pointer with a size of zero.
    if !saved.is_empty() {
        (info.initial_data_size, info.p_initial_data) = (saved.len(), words.as_ptr().cast());
    }
    // SAFETY: the caller's contract.
    let raw = unsafe { gpu.create_pipeline_cache(&info, None) }.during("vkCreatePipelineCache")?;
    Ok(Arc::new(Owner::new(gpu, raw)))
}

//! Filling new resources at once, from any thread.

use std::sync::{Arc, Mutex};

use ash::vk;
use lockstride_core::driver::{List, Recorder as _, lock};
use lockstride_core::{ErrorKind, Result};

use crate::convert::During;
use crate::gpu::{Gpu, Owner};
use crate::helpers::Helpers;
use crate::recorder::ops::Recorder;

/// What one thread needs to run a list and wait for it.
struct Uploader {
    recorder: Recorder,
    fence: Owner<vk::Fence>,
}

/// The idle ones, kept to be used again.
#[derive(Default)]
pub(crate) struct Uploaders(Mutex<Vec<Uploader>>);

impl Uploaders {
    /// `false` means that this thread may not use the queue.
    ///
    /// # Safety
    ///
    /// The core has checked the list.
    pub(crate) unsafe fn run(
        &self,
        gpu: &Arc<Gpu>,
        helpers: &Arc<Helpers>,
        list: &List,
    ) -> Result<bool> {
        if gpu.queue.lock_if_allowed().is_none() {
            return Ok(false);
        }
        let idle = lock(&self.0).pop();
        let mut uploader = idle.map_or_else(|| Uploader::new(gpu, helpers), Ok)?;
        let Uploader { recorder, fence } = &mut uploader;
        // SAFETY: the caller's contract. The fence is unsignalled, the lock guards the queue, and
        // nothing is reset or dropped while the GPU may use it.
        unsafe {
            recorder.record(list)?;
            let info = vk::SubmitInfo2::default().command_buffer_infos(recorder.finish()?);
            let Some(queue) = gpu.queue.lock_if_allowed() else { return Ok(false) };
            gpu.queue_submit2(*queue, &[info], fence.raw).during("vkQueueSubmit2")?;
            drop(queue);
            while let Err(error) =
                gpu.wait_for_fences(&[fence.raw], true, u64::MAX).during("vkWaitForFences")
            {
                // The work is on its way, so only a lost device ends the wait.
                if error.kind() == ErrorKind::DeviceLost {
                    return Err(error);
                }
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            if gpu.reset_fences(&[fence.raw]).is_ok() && recorder.reset().is_ok() {
                lock(&self.0).push(uploader);
            }
        }
        Ok(true)
    }

    pub(crate) fn trim(&self) {
        let idle = std::mem::take(&mut *lock(&self.0));
        drop(idle);
    }
}

impl Uploader {
    fn new(gpu: &Arc<Gpu>, helpers: &Arc<Helpers>) -> Result<Self> {
        // SAFETY: the default describes an unsignalled fence.
        let fence = unsafe { gpu.create_fence(&Default::default(), None) };
        let fence = Owner::new(gpu, fence.during("vkCreateFence")?);
        Ok(Self { recorder: Recorder::new(gpu, helpers)?, fence })
    }
}

//! Filling new resources: at once from any thread, and with zeros where no clear can.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use lockstride_core::driver::{Direction, List, Recorder as _, Work};
use lockstride_core::{ErrorKind, Result};

use crate::buffer::Buffer;
use crate::convert::During;
use crate::driver::Factory;
use crate::gpu::{Gpu, Owner, lock};
use crate::recorder::Recorder;
use crate::texture::Texture;
use crate::transfer::Visit;

/// Larger would save few regions, and it stays for the device's life.
const ZERO_BYTES: u32 = 2 << 20;

/// What one thread needs to run a list and wait for it.
pub(crate) struct Uploader {
    recorder: Recorder,
    fence: Owner<vk::Fence>,
}

impl Factory {
    /// # Safety
    ///
    /// The core has checked the list.
    pub(crate) unsafe fn run_now(&self, list: &List) -> Result<bool> {
        let gpu = &self.gpu;
        if gpu.queue.lock_if_allowed().is_none() {
            return Ok(false);
        }
        let idle = lock(&self.uploaders).pop();
        let mut uploader = idle.map_or_else(|| self.uploader(), Ok)?;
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
                lock(&self.uploaders).push(uploader);
            }
        }
        Ok(true)
    }

    fn uploader(&self) -> Result<Uploader> {
        // SAFETY: the default describes an unsignalled fence.
        let fence = unsafe { self.gpu.create_fence(&Default::default(), None) };
        let fence = Owner::new(&self.gpu, fence.during("vkCreateFence")?);
        Ok(Uploader { recorder: Recorder::new(&self.gpu, &self.helpers)?, fence })
    }
}

/// A buffer of zeros, to copy from.
pub(crate) fn zeros(gpu: &Arc<Gpu>) -> Result<Buffer> {
    let buffer = Buffer::new(gpu, ZERO_BYTES, Some(Direction::Upload))?;
    // SAFETY: the mapping has that size, and nothing else knows of it yet.
    unsafe { buffer.mapping()?.write_bytes(0, ZERO_BYTES as usize) };
    Ok(buffer)
}

impl Recorder {
    /// Vulkan cannot clear a compressed image, so the same zeros are copied into each piece of it.
    ///
    /// # Safety
    ///
    /// The recorder is outside a render pass, and the texture is new and was made to be zeroed.
    pub(crate) unsafe fn zero_compressed(&mut self, texture: &Texture) {
        let zeros = self.helpers.zeros.get().expect("making the texture made them").raw;
        let (image, layout) = (&texture.image, ImageLayout::TRANSFER_DST_OPTIMAL);
        let copies = image.desc.pieces(image.desc.mips, ZERO_BYTES).map(|(region, _)| {
            let (image_subresource, image_offset, image_extent) = texture.locate(region);
            vk::BufferImageCopy {
                image_subresource,
                image_offset,
                image_extent,
                ..Default::default()
            }
        });
        let copies = Vec::from_iter(copies);
        // SAFETY: the caller's contract. The pieces do not overlap, and each fits the zeros.
        unsafe {
            self.init_texture(texture, false);
            let visit = Visit::new(texture, texture.range(), layout);
            self.visit(Work::Copy, [visit].into_iter(), |this| {
                this.gpu.cmd_copy_buffer_to_image(this.raw, zeros, image.raw, layout, &copies);
            });
        }
    }
}

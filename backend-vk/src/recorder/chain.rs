//! The command buffers that one recording fills, one after another.

use std::sync::Arc;

use ash::vk;
use lockstride_core::Result;

use crate::convert::During;
use crate::gpu::{Gpu, Owner};

/// At each barrier, synchronization validation visits every resource that the command buffer has
/// touched. Without a bound, loading many textures would take quadratic time.
const STEPS_PER_BUFFER: u32 = 256;

/// Barriers reach across the buffers of a submission, and no other state outlives a step.
pub(super) struct Chain {
    pool: Owner<vk::CommandPool>,
    buffers: Vec<vk::CommandBufferSubmitInfo<'static>>,
    /// How many have been begun. The last of those is recording.
    begun: usize,
    steps_left: u32,
}

// SAFETY: the submit infos hold handles, and their only pointer is null.
unsafe impl Send for Chain {}

impl Chain {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { pool: command_pool(gpu)?, buffers: Vec::new(), begun: 0, steps_left: 0 })
    }

    /// The command buffer that takes the next step.
    ///
    /// # Safety
    ///
    /// The last step has ended its render pass, and the chain is not finished.
    #[inline]
    pub(super) unsafe fn step(&mut self, gpu: &Gpu) -> Result<vk::CommandBuffer> {
        if self.steps_left == 0 {
            // SAFETY: the caller says that the last buffer may end here.
            unsafe { self.begin_next(gpu) }?;
        }
        self.steps_left -= 1;
        Ok(self.buffers[self.begun - 1].command_buffer)
    }

    unsafe fn begin_next(&mut self, gpu: &Gpu) -> Result<()> {
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        // SAFETY: only this chain uses the pool, and the next buffer is new or was reset.
        unsafe {
            self.finish(gpu)?;
            if self.begun == self.buffers.len() {
                let raw = allocate(gpu, &self.pool, 1)?[0];
                self.buffers.push(vk::CommandBufferSubmitInfo::default().command_buffer(raw));
            }
            let info = vk::CommandBufferBeginInfo::default().flags(once);
            gpu.begin_command_buffer(self.buffers[self.begun].command_buffer, &info)
                .during("vkBeginCommandBuffer")?;
        }
        (self.begun, self.steps_left) = (self.begun + 1, STEPS_PER_BUFFER);
        Ok(())
    }

    /// Ends the last buffer, and returns all that are to be submitted.
    ///
    /// # Safety
    ///
    /// It is called once after the last step, which has ended its render pass.
    pub(super) unsafe fn finish(&self, gpu: &Gpu) -> Result<&[vk::CommandBufferSubmitInfo<'_>]> {
        let begun = &self.buffers[..self.begun];
        if let Some(last) = begun.last() {
            // SAFETY: it is recording, outside a render pass.
            unsafe { gpu.end_command_buffer(last.command_buffer) }.during("vkEndCommandBuffer")?;
        }
        Ok(begun)
    }

    /// # Safety
    ///
    /// The GPU is running none of its buffers.
    pub(super) unsafe fn reset(&mut self, gpu: &Gpu) -> Result<()> {
        self.steps_left = 0;
        if std::mem::take(&mut self.begun) == 0 {
            return Ok(());
        }
        // SAFETY: none of the pool's buffers is pending.
        unsafe { gpu.reset_command_pool(self.pool.raw, Default::default()) }
            .during("vkResetCommandPool")
    }
}

pub(crate) fn command_buffers(
    gpu: &Arc<Gpu>,
    count: u32,
) -> Result<(Owner<vk::CommandPool>, Vec<vk::CommandBuffer>)> {
    let pool = command_pool(gpu)?;
    // SAFETY: the pool is not yet shared.
    unsafe { allocate(gpu, &pool, count) }.map(|buffers| (pool, buffers))
}

fn command_pool(gpu: &Arc<Gpu>) -> Result<Owner<vk::CommandPool>> {
    let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
    // SAFETY: the family is the device's.
    let pool = unsafe { gpu.create_command_pool(&info, None) };
    Ok(Owner::new(gpu, pool.during("vkCreateCommandPool")?))
}

/// # Safety
///
/// No other thread uses the pool.
unsafe fn allocate(
    gpu: &Gpu,
    pool: &Owner<vk::CommandPool>,
    count: u32,
) -> Result<Vec<vk::CommandBuffer>> {
    let info =
        vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(count);
    // SAFETY: the pool is this device's, and this thread's alone.
    unsafe { gpu.allocate_command_buffers(&info) }.during("vkAllocateCommandBuffers")
}

//! A command buffer with a pool of its own.

use crate::device::{Device, Image, WHOLE_IMAGE};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

/// Every image stays in this layout.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone, Copy)]
pub struct Commands {
    pub buffer: vk::CommandBuffer,
    pool: vk::CommandPool,
}

impl Device {
    pub unsafe fn commands(&self) -> Commands {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        let pool = self.raw.create_command_pool(&info, None).unwrap();
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        Commands { buffer: self.raw.allocate_command_buffers(&info).unwrap()[0], pool }
    }

    /// Records a whole command buffer, whose writes all later work and the host will see.
    pub unsafe fn record<T>(
        &self,
        commands: Commands,
        record: impl FnOnce(vk::CommandBuffer) -> T,
    ) -> T {
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        let info = vk::CommandBufferBeginInfo::default().flags(once);
        self.raw.begin_command_buffer(commands.buffer, &info).unwrap();
        let result = record(commands.buffer);
        self.barrier(commands.buffer, Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        self.raw.end_command_buffer(commands.buffer).unwrap();
        result
    }

    pub unsafe fn submit(&self, buffers: &[vk::CommandBuffer]) {
        let info = vk::SubmitInfo::default().command_buffers(buffers);
        self.raw.queue_submit(self.queue, &[info], vk::Fence::null()).unwrap();
    }

    /// Waits for the queue, then empties these command buffers.
    pub unsafe fn recycle(&self, commands: &[Commands]) {
        self.raw.queue_wait_idle(self.queue).unwrap();
        for commands in commands {
            self.raw.reset_command_pool(commands.pool, Default::default()).unwrap();
        }
    }

    #[inline(always)]
    pub unsafe fn barrier(&self, cmd: vk::CommandBuffer, from: Stage, to: Stage) {
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        self.raw.cmd_pipeline_barrier(cmd, from, to, Default::default(), &[barrier], &[], &[]);
    }

    /// Makes an image and moves it to [`LAYOUT`].
    pub unsafe fn ready_image(
        &self,
        cmd: vk::CommandBuffer,
        side: u32,
        usage: vk::ImageUsageFlags,
    ) -> Image {
        let (image, all) = (self.image(side, usage), Stage::ALL_COMMANDS);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image.image)
            .subresource_range(WHOLE_IMAGE)
            .new_layout(LAYOUT)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        self.raw.cmd_pipeline_barrier(cmd, all, all, Default::default(), &[], &[], &[barrier]);
        image
    }

    pub unsafe fn copy(
        &self,
        cmd: vk::CommandBuffer,
        from: vk::Buffer,
        to: vk::Buffer,
        len: usize,
    ) {
        self.raw.cmd_copy_buffer(cmd, from, to, &[vk::BufferCopy::default().size(len as u64)]);
    }

    pub unsafe fn copy_to_image(&self, cmd: vk::CommandBuffer, from: vk::Buffer, to: Image) {
        self.raw.cmd_copy_buffer_to_image(cmd, from, to.image, LAYOUT, &[region(to)]);
    }

    pub unsafe fn copy_from_image(&self, cmd: vk::CommandBuffer, from: Image, to: vk::Buffer) {
        self.raw.cmd_copy_image_to_buffer(cmd, from.image, LAYOUT, to, &[region(from)]);
    }
}

fn region(image: Image) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(WHOLE_IMAGE.aspect_mask);
    vk::BufferImageCopy::default()
        .image_subresource(layers.layer_count(1))
        .image_extent(vk::Extent3D { width: image.side, height: image.side, depth: 1 })
}

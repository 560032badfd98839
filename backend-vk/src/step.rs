//! The command buffer of one step, and what orders it: barriers, and moving images between layouts.
//!
//! Every `unsafe fn` here needs the command buffer to be recording, outside a render pass.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use lockstride_core::MAX_COLOR_TARGETS;
use lockstride_core::driver::Work;

use crate::gpu::Gpu;
use crate::texture::Texture;

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) gpu: &'a Arc<Gpu>,
    pub(crate) raw: vk::CommandBuffer,
}

/// Part of an image, leaving its resting layout for a while.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    from: ImageLayout,
    to: ImageLayout,
}

impl Visit {
    pub(crate) fn new(
        texture: &Texture,
        range: vk::ImageSubresourceRange,
        to: ImageLayout,
    ) -> Self {
        Self { image: texture.image.raw, range, from: texture.image.resting, to }
    }

    pub(crate) fn layers(
        texture: &Texture,
        layers: vk::ImageSubresourceLayers,
        to: ImageLayout,
    ) -> Self {
        let vk::ImageSubresourceLayers { mip_level, base_array_layer, layer_count, .. } = layers;
        let range = vk::ImageSubresourceRange {
            base_mip_level: mip_level,
            level_count: 1,
            base_array_layer,
            layer_count,
            ..texture.range()
        };
        Self::new(texture, range, to)
    }

    /// All of a texture that is not at rest yet.
    pub(crate) fn between(texture: &Texture, from: ImageLayout, to: ImageLayout) -> Self {
        Self { from, ..Self::new(texture, texture.range(), to) }
    }

    fn back(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }
}

impl Step<'_> {
    /// Each barrier starts where the last one ended, so together they order everything.
    pub(crate) unsafe fn barrier(self, before: Work, after: Work) {
        let host = if after == Work::Any {
            vk::PipelineStageFlags2::HOST
        } else {
            vk::PipelineStageFlags2::NONE
        };
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(stages(before))
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stages(after) | host)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        // SAFETY: the caller is recording, outside a render pass.
        unsafe {
            self.gpu.cmd_pipeline_barrier2(
                self.raw,
                &vk::DependencyInfo::default().memory_barriers(&barrier),
            )
        }
    }

    /// Records `work` with images in other layouts.
    pub(crate) unsafe fn visit<T>(
        self,
        kind: Work,
        visits: impl Iterator<Item = Visit> + Clone,
        work: impl FnOnce() -> T,
    ) -> T {
        // SAFETY: the images rest between steps, and the caller's contract.
        unsafe {
            self.transition(kind, visits.clone());
            let result = work();
            self.transition(kind, visits.map(Visit::back));
            result
        }
    }

    /// The core's barriers on either side order it against other kinds of work.
    pub(crate) unsafe fn transition(self, kind: Work, visits: impl Iterator<Item = Visit>) {
        let mut visits = visits.filter(|visit| visit.from != visit.to).peekable();
        if visits.peek().is_none() {
            return;
        }
        let (mut barriers, mut count) =
            ([vk::ImageMemoryBarrier2::default(); 2 * MAX_COLOR_TARGETS + 1], 0);
        for Visit { image, range, from, to } in visits {
            barriers[count] = image_barrier(image, range, [from, to], [stages(kind); 2]);
            count += 1;
        }
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers[..count]);
        // SAFETY: the caller's contract.
        unsafe { self.gpu.cmd_pipeline_barrier2(self.raw, &info) }
    }
}

fn stages(work: Work) -> vk::PipelineStageFlags2 {
    use vk::PipelineStageFlags2 as Stages;
    match work {
        Work::Copy => Stages::ALL_TRANSFER,
        Work::Draw | Work::DrawAndStore => Stages::ALL_GRAPHICS,
        Work::Compute => Stages::COMPUTE_SHADER | Stages::DRAW_INDIRECT,
        Work::Any => Stages::ALL_COMMANDS,
    }
}

pub(crate) fn image_barrier(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    [from, to]: [ImageLayout; 2],
    [before, after]: [vk::PipelineStageFlags2; 2],
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .image(image)
        .subresource_range(range)
        .old_layout(from)
        .new_layout(to)
        .src_stage_mask(before)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(after)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
}

//! Translating copies, and moving images between layouts.
//!
//! Every `unsafe fn` here needs the recorder to be recording, outside a render pass, and its
//! arguments to have passed the core's checks.

use ash::vk::{self, Handle as _, ImageLayout};
use lockstride_core::driver::{BufferRange, Handle, Work};
use lockstride_core::{Aspect, Dimension, MAX_COLOR_TARGETS, Region, Result};

use crate::buffer::{self, Buffer};
use crate::convert::{self, During};
use crate::gpu::Owner;
use crate::recorder::{Recorder, stages};
use crate::texture::Texture;

const QUERIES_IN_POOL: u32 = 64;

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

    fn layers(texture: &Texture, layers: vk::ImageSubresourceLayers, to: ImageLayout) -> Self {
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

    fn back(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }
}

impl Recorder {
    /// Records `work` with images in other layouts.
    pub(crate) unsafe fn visit<T>(
        &mut self,
        kind: Work,
        visits: impl Iterator<Item = Visit> + Clone,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        // SAFETY: the images rest between steps, and the caller's contract.
        unsafe {
            self.transition(kind, visits.clone());
            let result = work(self);
            self.transition(kind, visits.map(Visit::back));
            result
        }
    }

    /// The core's barriers on either side order it against other kinds of work.
    unsafe fn transition(&self, kind: Work, visits: impl Iterator<Item = Visit>) {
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

    #[inline]
    pub(crate) unsafe fn copy_buffer(&self, from: BufferRange, to: Handle, offset: u32) {
        let copy = vk::BufferCopy {
            src_offset: from.offset.into(),
            dst_offset: offset.into(),
            size: from.size.into(),
        };
        // SAFETY: the caller's contract.
        unsafe {
            self.gpu.cmd_copy_buffer(self.raw, buffer::raw(from.buffer), buffer::raw(to), &[copy])
        }
    }

    pub(crate) unsafe fn init_texture(&self, texture: &Texture, zero: bool) {
        let (image, range, layout) =
            (texture.image.raw, texture.range(), ImageLayout::TRANSFER_DST_OPTIMAL);
        let mut to_rest =
            Visit { image, range, from: ImageLayout::UNDEFINED, to: texture.image.resting };
        // SAFETY: the caller's contract. The image is new.
        unsafe {
            if zero {
                self.transition(Work::Copy, [Visit { to: layout, ..to_rest }].into_iter());
                to_rest.from = layout;
                if texture.image.desc.format.is_color() {
                    self.gpu.cmd_clear_color_image(
                        self.raw,
                        image,
                        layout,
                        &Default::default(),
                        &[range],
                    );
                } else {
                    self.gpu.cmd_clear_depth_stencil_image(
                        self.raw,
                        image,
                        layout,
                        &Default::default(),
                        &[range],
                    );
                }
            }
            self.transition(Work::Copy, [to_rest].into_iter());
        }
    }

    pub(crate) unsafe fn copy_texels(
        &mut self,
        bytes: BufferRange,
        texture: &Texture,
        region: Region,
        aspect: Aspect,
        upload: bool,
    ) {
        let (layers, offset, extent) = texture.locate(region);
        let copy = [vk::BufferImageCopy::default()
            .buffer_offset(bytes.offset.into())
            .image_subresource(layers.aspect_mask(convert::aspect(aspect)))
            .image_offset(offset)
            .image_extent(extent)];
        let (buffer, image) = (buffer::raw(bytes.buffer), texture.image.raw);
        let layout = if upload {
            ImageLayout::TRANSFER_DST_OPTIMAL
        } else {
            ImageLayout::TRANSFER_SRC_OPTIMAL
        };
        // SAFETY: the caller's contract.
        unsafe {
            self.visit(Work::Copy, [Visit::layers(texture, layers, layout)].into_iter(), |this| {
                match upload {
                    true => {
                        this.gpu.cmd_copy_buffer_to_image(this.raw, buffer, image, layout, &copy)
                    }
                    false => {
                        this.gpu.cmd_copy_image_to_buffer(this.raw, image, layout, buffer, &copy)
                    }
                }
            });
        }
    }

    pub(crate) unsafe fn copy_texture(
        &mut self,
        from: &Texture,
        region: Region,
        to: &Texture,
        to_region: Region,
        aspect: Aspect,
    ) -> Result<()> {
        let (all, one) = (convert::aspects(from.image.desc.format), convert::aspect(aspect));
        let aspects = if aspect == Aspect::DepthStencil { all } else { one };
        // lavapipe's `vkCmdCopyImage` copies both aspects, whichever it is asked for.
        if aspects != all && self.gpu.is_lavapipe() {
            // SAFETY: the core checked the regions, and both textures have the aspect.
            return unsafe { self.copy_through_buffer([(from, region), (to, to_region)], aspect) };
        }
        let ((source, src_offset, a), (target, dst_offset, b)) =
            (from.locate(region), to.locate(to_region));
        // Between layers and a volume, the extent is the volume's.
        let extent = a.depth(a.depth.max(b.depth));
        let (src_subresource, dst_subresource) =
            (source.aspect_mask(aspects), target.aspect_mask(aspects));
        let copy =
            [vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent }];
        let (read, write) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        let visits = [Visit::layers(from, source, read), Visit::layers(to, target, write)];
        // SAFETY: the caller's contract.
        unsafe {
            self.visit(Work::Copy, visits.into_iter(), |this| {
                this.gpu.cmd_copy_image(this.raw, from.image.raw, read, to.image.raw, write, &copy);
            });
        }
        Ok(())
    }

    unsafe fn copy_through_buffer(
        &mut self,
        [(from, region), (to, to_region)]: [(&Texture, Region); 2],
        aspect: Aspect,
    ) -> Result<()> {
        let texel_bytes = if aspect == Aspect::Stencil { 1 } else { 4 };
        let size = texel_bytes * region.size.iter().product::<u32>();
        let scratch = Buffer::new(&self.gpu, size, None)?;
        let bytes = BufferRange { buffer: Handle(scratch.raw.as_raw()), offset: 0, size };
        self.scratch.push(scratch);
        // SAFETY: the buffer has room for the region, and lives until the recorder is reset.
        unsafe {
            self.copy_texels(bytes, from, region, aspect, false);
            self.barrier(Work::Copy, Work::Copy);
            self.copy_texels(bytes, to, to_region, aspect, true);
        }
        Ok(())
    }

    /// Averages samples as a step of its own, ordered against everything around it.
    pub(crate) unsafe fn resolve(&mut self, from: &Texture, to: &Texture, size: [u32; 2]) {
        let [(source, _, extent), (target, ..)] =
            [from, to].map(|t| t.locate(Region::new([0, 0], size)));
        let region = [vk::ImageResolve::default()
            .src_subresource(source)
            .dst_subresource(target)
            .extent(extent)];
        let (read, write) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        let visits = [Visit::layers(from, source, read), Visit::layers(to, target, write)];
        // SAFETY: the caller's contract.
        unsafe {
            self.visit(Work::Any, visits.into_iter(), |this| {
                this.gpu.cmd_resolve_image(
                    this.raw,
                    from.image.raw,
                    read,
                    to.image.raw,
                    write,
                    &region,
                );
            });
        }
    }

    pub(crate) unsafe fn generate_mips(&mut self, texture: &Texture) {
        let (view, image) = (&texture.view, texture.image.raw);
        let whole = |mip| {
            let mut size = texture.image.desc.mip_size(view.mips.start + mip);
            if view.dimension != Dimension::D3 {
                size[2] = view.layers.len() as u32;
            }
            let (layers, origin, vk::Extent3D { width, height, depth }) =
                texture.locate(Region { mip, origin: [0; 3], size });
            (layers, [origin, vk::Offset3D { x: width as i32, y: height as i32, z: depth as i32 }])
        };
        let (read, write) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        for mip in 1..view.mips.len() as u32 {
            let ((src_subresource, src_offsets), (dst_subresource, dst_offsets)) =
                (whole(mip - 1), whole(mip));
            let blit =
                [vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets }];
            let visits = [
                Visit::layers(texture, src_subresource, read),
                Visit::layers(texture, dst_subresource, write),
            ];
            // SAFETY: the caller's contract. The transitions order each blit after the last.
            unsafe {
                self.visit(Work::Copy, visits.into_iter(), |this| {
                    this.gpu.cmd_blit_image(
                        this.raw,
                        image,
                        read,
                        image,
                        write,
                        &blit,
                        vk::Filter::LINEAR,
                    );
                });
            }
        }
    }

    pub(crate) unsafe fn timestamp(&mut self, to: Handle, offset: u32) -> Result<()> {
        let (gpu, pool, query) =
            (&self.gpu, (self.queries / QUERIES_IN_POOL) as usize, self.queries % QUERIES_IN_POOL);
        // SAFETY: the caller's contract. Each query is reset before it is written.
        unsafe {
            if pool == self.query_pools.len() {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(QUERIES_IN_POOL);
                self.query_pools.push(Owner::new(
                    gpu,
                    gpu.create_query_pool(&info, None).during("vkCreateQueryPool")?,
                ));
            }
            let (pool, flags) = (
                self.query_pools[pool].raw,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            );
            gpu.cmd_reset_query_pool(self.raw, pool, query, 1);
            gpu.cmd_write_timestamp2(self.raw, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query);
            gpu.cmd_copy_query_pool_results(
                self.raw,
                pool,
                query,
                1,
                buffer::raw(to),
                offset.into(),
                8,
                flags,
            );
        }
        self.queries += 1;
        Ok(())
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

//! Translating copies.
//!
//! Every `unsafe fn` here needs the command buffer to be recording, outside a render pass, and its
//! arguments to have passed the core's checks.

use ash::vk::{self, Handle as _, ImageLayout};
use lockstride_core::driver::{BufferRange, Handle, Work};
use lockstride_core::{Aspect, Dimension, Region, Result};

use crate::buffer::{self, Buffer};
use crate::convert;
use crate::step::{Step, Visit};
use crate::texture::Texture;

impl Step<'_> {
    #[inline]
    pub(crate) unsafe fn copy_buffer(self, from: BufferRange, to: Handle, offset: u32) {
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

    pub(crate) unsafe fn init_texture(self, texture: &Texture, zero: bool) {
        let (image, range, layout) =
            (texture.image.raw, texture.range(), ImageLayout::TRANSFER_DST_OPTIMAL);
        let change = |from, to| [Visit::between(texture, from, to)].into_iter();
        let mut from = ImageLayout::UNDEFINED;
        // SAFETY: the caller's contract. The image is new.
        unsafe {
            if zero {
                self.transition(Work::Copy, change(from, layout));
                from = layout;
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
            self.transition(Work::Copy, change(from, texture.image.resting));
        }
    }

    /// Vulkan cannot clear a compressed image, so the same zeros are copied into each piece of it.
    pub(crate) unsafe fn zero_compressed(
        self,
        texture: &Texture,
        (zeros, size): (vk::Buffer, u32),
    ) {
        let (image, layout) = (&texture.image, ImageLayout::TRANSFER_DST_OPTIMAL);
        let copies = image.desc.pieces(image.desc.mips, size).map(|(region, _)| {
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
            self.visit(Work::Copy, [visit].into_iter(), || {
                self.gpu.cmd_copy_buffer_to_image(self.raw, zeros, image.raw, layout, &copies);
            });
        }
    }

    pub(crate) unsafe fn copy_texels(
        self,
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
            self.visit(Work::Copy, [Visit::layers(texture, layers, layout)].into_iter(), || {
                match upload {
                    true => {
                        self.gpu.cmd_copy_buffer_to_image(self.raw, buffer, image, layout, &copy)
                    }
                    false => {
                        self.gpu.cmd_copy_image_to_buffer(self.raw, image, layout, buffer, &copy)
                    }
                }
            });
        }
    }

    pub(crate) unsafe fn copy_texture(
        self,
        from: &Texture,
        region: Region,
        to: &Texture,
        to_region: Region,
        aspect: Aspect,
        scratch: &mut Vec<Buffer>,
    ) -> Result<()> {
        let (all, one) = (convert::aspects(from.image.desc.format), convert::aspect(aspect));
        let aspects = if aspect == Aspect::DepthStencil { all } else { one };
        // lavapipe's `vkCmdCopyImage` copies both aspects, whichever it is asked for.
        if aspects != all && self.gpu.is_lavapipe() {
            // SAFETY: the core checked the regions, and both textures have the aspect.
            return unsafe {
                self.copy_through_buffer([(from, region), (to, to_region)], aspect, scratch)
            };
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
            self.visit(Work::Copy, visits.into_iter(), || {
                self.gpu.cmd_copy_image(self.raw, from.image.raw, read, to.image.raw, write, &copy);
            });
        }
        Ok(())
    }

    unsafe fn copy_through_buffer(
        self,
        [(from, region), (to, to_region)]: [(&Texture, Region); 2],
        aspect: Aspect,
        scratch: &mut Vec<Buffer>,
    ) -> Result<()> {
        let texel_bytes = if aspect == Aspect::Stencil { 1 } else { 4 };
        let size = texel_bytes * region.size.iter().product::<u32>();
        let buffer = Buffer::new(self.gpu, size, None)?;
        let bytes = BufferRange { buffer: Handle(buffer.raw.as_raw()), offset: 0, size };
        scratch.push(buffer);
        // SAFETY: the buffer has room for the region, and `scratch` keeps it until it has run.
        unsafe {
            self.copy_texels(bytes, from, region, aspect, false);
            self.barrier(Work::Copy, Work::Copy);
            self.copy_texels(bytes, to, to_region, aspect, true);
        }
        Ok(())
    }

    /// Averages samples as a step of its own, ordered against everything around it.
    pub(crate) unsafe fn resolve(self, from: &Texture, to: &Texture, size: [u32; 2]) {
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
            self.visit(Work::Any, visits.into_iter(), || {
                self.gpu.cmd_resolve_image(
                    self.raw,
                    from.image.raw,
                    read,
                    to.image.raw,
                    write,
                    &region,
                );
            });
        }
    }

    pub(crate) unsafe fn generate_mips(self, texture: &Texture) {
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
                self.visit(Work::Copy, visits.into_iter(), || {
                    self.gpu.cmd_blit_image(
                        self.raw,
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
}

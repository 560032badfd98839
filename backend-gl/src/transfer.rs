//! Copies. Texels travel through the pixel buffer bindings, which direct state access still needs.
//!
//! Every function here needs the context to be current, and arguments that the core checked.

use std::ptr;

use glow::{HasContext, NativeBuffer, PixelUnpackData};
use lockstride_core::driver::{BufferRange, Handle};
use lockstride_core::{Aspect, Dimension, Format, Region};

use crate::buffer;
use crate::convert::{self, GlFormat};
use crate::gpu::Gpu;
use crate::texture::Texture;

pub(crate) unsafe fn copy_buffer(gpu: &Gpu, from: BufferRange, to: Handle, offset: u32) {
    // SAFETY: the caller's contract.
    unsafe {
        let (source, target) = (buffer::name(from.buffer).raw(), buffer::name(to).raw());
        (gpu.calls.copy_named_buffer_sub_data)(
            source,
            target,
            from.offset as isize,
            offset as isize,
            from.size as isize,
        );
    }
}

pub(crate) unsafe fn zero_buffer(gpu: &Gpu, BufferRange { buffer, offset, size }: BufferRange) {
    let (offset, size, clear) =
        (offset as isize, size as isize, gpu.calls.clear_named_buffer_sub_data);
    // SAFETY: the caller's contract. No data means zeros.
    unsafe {
        clear(
            buffer::name(buffer).raw(),
            glow::R32UI,
            offset,
            size,
            glow::RED_INTEGER,
            glow::UNSIGNED_INT,
            ptr::null(),
        )
    }
}

pub(crate) unsafe fn zero_texture(gpu: &Gpu, texture: &Texture) {
    if texture.desc.format.is_compressed() {
        // It was zeroed when it was made.
        return;
    }
    let GlFormat { channels, ty, .. } = convert::format(texture.desc.format);
    for mip in 0..texture.desc.mips {
        // SAFETY: the caller's contract. No data means zeros.
        unsafe {
            (gpu.calls.clear_tex_image)(texture.name.raw(), mip as i32, channels, ty, ptr::null())
        }
    }
}

pub(crate) unsafe fn upload(gpu: &Gpu, from: BufferRange, to: &Texture, region: Region) {
    let (whole, (mip, [x, y, z], [width, height, depth])) = (to.whole(), to.locate(region));
    let Some(raw) = whole.raw() else { return };
    let GlFormat { internal, channels, ty } = convert::format(whole.desc.format);
    let (name, size, offset, data) = (
        raw.0.get(),
        from.size as i32,
        from.offset as usize,
        PixelUnpackData::BufferOffset(from.offset),
    );
    // SAFETY: the caller's contract.
    unsafe {
        through(gpu, glow::PIXEL_UNPACK_BUFFER, from.buffer, || {
            match (whole.desc.dimension, whole.desc.format.is_compressed()) {
                (Dimension::D2, false) => {
                    gpu.texture_sub_image_2d(raw, mip, x, y, width, height, channels, ty, data)
                }
                (_, false) => gpu.texture_sub_image_3d(
                    raw, mip, x, y, z, width, height, depth, channels, ty, data,
                ),
                (Dimension::D2, true) => (gpu.calls.compressed_texture_sub_image_2d)(
                    name, mip, x, y, width, height, internal, size, offset,
                ),
                (_, true) => (gpu.calls.compressed_texture_sub_image_3d)(
                    name, mip, x, y, z, width, height, depth, internal, size, offset,
                ),
            }
        });
    }
}

pub(crate) unsafe fn download(gpu: &Gpu, from: &Texture, region: Region, to: BufferRange) {
    let (name, (mip, [x, y, z], [width, height, depth])) =
        (from.whole().name.raw(), from.locate(region));
    let format = match (from.desc.format, from.view.aspect) {
        (_, Aspect::Stencil) => Format::Stencil8,
        (Format::Depth32FloatStencil8, _) => Format::Depth32Float,
        (format, _) => format,
    };
    let (GlFormat { channels, ty, .. }, size, offset) =
        (convert::format(format), to.size as i32, to.offset as usize);
    // SAFETY: the caller's contract.
    unsafe {
        through(gpu, glow::PIXEL_PACK_BUFFER, to.buffer, || match format.is_compressed() {
            false => (gpu.calls.get_texture_sub_image)(
                name, mip, x, y, z, width, height, depth, channels, ty, size, offset,
            ),
            true => (gpu.calls.get_compressed_texture_sub_image)(
                name, mip, x, y, z, width, height, depth, size, offset,
            ),
        });
    }
}

pub(crate) unsafe fn copy_texture(
    gpu: &Gpu,
    from: &Texture,
    region: Region,
    to: &Texture,
    to_region: Region,
) {
    let (Some(source), Some(target)) = (from.whole().raw(), to.whole().raw()) else { return };
    let [source_kind, target_kind] =
        [from, to].map(|texture| convert::target(texture.desc.dimension, 1));
    let ((mip, [x, y, z], [width, height, depth]), (to_mip, [to_x, to_y, to_z], _)) =
        (from.locate(region), to.locate(to_region));
    // SAFETY: the caller's contract.
    unsafe {
        gpu.copy_image_sub_data(
            source,
            source_kind,
            mip,
            x,
            y,
            z,
            target,
            target_kind,
            to_mip,
            to_x,
            to_y,
            to_z,
            width,
            height,
            depth,
        )
    }
}

pub(crate) unsafe fn generate_mips(gpu: &Gpu, texture: &Texture) {
    let (Some(raw), view, desc) = (texture.raw(), &texture.view, &texture.desc) else { return };
    // SAFETY: the caller's contract. Each pass sets the scissor anew.
    unsafe {
        if view.layers.len() as u32 == desc.layers() {
            return gpu.generate_texture_mipmap(raw);
        }
        // Mesa would fill the layers outside the view too.
        let [from, to] = [(); 2].map(|()| gpu.create_named_framebuffer().ok());
        for (mip, layer) in view
            .mips
            .clone()
            .skip(1)
            .flat_map(|mip| view.layers.clone().map(move |layer| (mip, layer)))
        {
            let [[width, height, _], [to_width, to_height, _]] =
                [(from, mip - 1), (to, mip)].map(|(framebuffer, mip)| {
                    let (point, whole) = (glow::COLOR_ATTACHMENT0, texture.whole().raw());
                    gpu.named_framebuffer_texture_layer(
                        framebuffer,
                        point,
                        whole,
                        mip as i32,
                        layer as i32,
                    );
                    desc.mip_size(mip).map(|side| side as i32)
                });
            gpu.scissor(0, 0, to_width, to_height);
            gpu.blit_named_framebuffer(
                from,
                to,
                0,
                0,
                width,
                height,
                0,
                0,
                to_width,
                to_height,
                glow::COLOR_BUFFER_BIT,
                glow::LINEAR,
            );
        }
        [from, to]
            .into_iter()
            .flatten()
            .for_each(|framebuffer| gpu.delete_framebuffer(framebuffer));
    }
}

/// Leaves nothing bound, which would turn the pointers of raw calls into offsets.
unsafe fn through(gpu: &Gpu, target: u32, buffer: Handle, copy: impl FnOnce()) {
    // SAFETY: the caller's contract.
    unsafe {
        // With no buffer bound, the offset would be taken for a pointer.
        if let Some(name) = buffer::name(buffer).get() {
            gpu.bind_buffer(target, Some(NativeBuffer(name)));
            copy();
            gpu.bind_buffer(target, None);
        }
    }
}

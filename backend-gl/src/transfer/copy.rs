//! Copies. Texels travel through the pixel buffer bindings, which direct state access still needs.
//!
//! Every function here needs the context to be current, and arguments that the core checked.

use std::ptr;
use std::sync::Arc;

use glow::{CompressedPixelUnpackData, HasContext, NativeBuffer, NativeTexture, PixelUnpackData};
use lockstride_core::driver::{BufferRange, Handle, Object};
use lockstride_core::{Aspect, Dimension, Format, Region, Result};

use super::blit;
use super::layers::with_layers;
use crate::buffer::{self, Buffer};
use crate::convert::{self, GlFormat};
use crate::gpu::Gpu;
use crate::texture::Texture;

/// The size of the buffer that an empty compressed texture is filled from.
const ZERO_BYTES: u32 = 1 << 20;

pub(crate) unsafe fn copy_buffer(gpu: &Gpu, from: BufferRange, to: Handle, offset: u32) {
    // SAFETY: the core checked that both ranges lie inside live buffers, and apart.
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
    // SAFETY: the range lies inside a live buffer, and no data means zeros.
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

pub(crate) unsafe fn zero_texture(gpu: &Gpu, texture: &Texture) -> Result<()> {
    if texture.desc.format.is_compressed() {
        // It was zeroed when it was made.
        return Ok(());
    }
    let GlFormat { channels, ty, .. } = convert::format(texture.desc.format);
    // SAFETY: the texture has these mips, and no data means zeros.
    unsafe {
        with_layers(gpu, texture, |NativeTexture(name)| {
            for mip in 0..texture.desc.mips as i32 {
                (gpu.calls.clear_tex_image)(name.get(), mip, channels, ty, ptr::null());
            }
            Ok(())
        })
    }
}

/// OpenGL cannot clear a compressed texture, so the same zeros are copied into each piece of it.
pub(crate) unsafe fn zero_compressed(texture: &Texture) -> Result<()> {
    let (gpu, pieces) = (&texture.name.gpu, || texture.desc.pieces(texture.desc.mips, ZERO_BYTES));
    let size = pieces().map(|(_, size)| size).max().unwrap_or(0);
    let source = Arc::new(Buffer::new(gpu));
    let buffer = Object::new(source.clone()).handle;
    // SAFETY: the caller's contract. The buffer is as large as any piece, and OpenGL keeps it
    // until the copies are done.
    unsafe {
        source.store(size as usize, std::ptr::null(), 0, "")?;
        zero_buffer(gpu, BufferRange { buffer, offset: 0, size });
        for (region, size) in pieces() {
            upload(gpu, BufferRange { buffer, offset: 0, size }, texture, region);
        }
        source.name.take().into_iter().for_each(|name| gpu.delete_buffer(NativeBuffer(name)));
        gpu.check_allocations()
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
    // SAFETY: the core checked that the region lies inside the texture, and that `from` fills it.
    unsafe {
        through(gpu, glow::PIXEL_UNPACK_BUFFER, from.buffer, || {
            match (whole.desc.dimension, whole.desc.format.is_compressed()) {
                (Dimension::Cube, _) => upload_faces(gpu, from, to, region),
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

/// Not direct state access, and a call for each face: `glTextureSubImage3D` refuses cube maps on
/// Intel's and AMD's Windows drivers, and Mesa's compressed form steps by a whole face, however
/// small the region.
unsafe fn upload_faces(gpu: &Gpu, from: BufferRange, to: &Texture, region: Region) {
    let (mip, [x, y, first], [width, height, faces]) = to.locate(region);
    let GlFormat { internal, channels, ty } = convert::format(to.desc.format);
    let size = from.size / faces as u32;
    // SAFETY: the buffer is bound, and has `size` bytes for each face. Passes bind their textures anew.
    unsafe {
        gpu.bind_texture(glow::TEXTURE_CUBE_MAP, to.whole().raw());
        for index in 0..faces as u32 {
            let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + first as u32 + index;
            let start = from.offset + index * size;
            if to.desc.format.is_compressed() {
                let data = CompressedPixelUnpackData::BufferRange(start..start + size);
                gpu.compressed_tex_sub_image_2d(face, mip, x, y, width, height, internal, data);
            } else {
                let data = PixelUnpackData::BufferOffset(start);
                gpu.tex_sub_image_2d(face, mip, x, y, width, height, channels, ty, data);
            }
        }
        gpu.bind_texture(glow::TEXTURE_CUBE_MAP, None);
    }
}

pub(crate) unsafe fn download(
    gpu: &Gpu,
    from: &Texture,
    region: Region,
    to: BufferRange,
) -> Result<()> {
    let (mip, origin, extent @ [width, height, depth]) = from.locate(region);
    let format = match (from.desc.format, from.view.aspect) {
        (_, Aspect::Stencil) => Format::Stencil8,
        (Format::Depth32FloatStencil8, _) => Format::Depth32Float,
        (format, _) => format,
    };
    let (GlFormat { internal, channels, ty }, size, offset) =
        (convert::format(format), to.size as i32, to.offset as usize);
    // SAFETY: each caller below gives a texture that has the region, and the buffer has room for it.
    let read = |NativeTexture(name), mip, [x, y, z]: [i32; 3]| unsafe {
        let name = name.get();
        through(gpu, glow::PIXEL_PACK_BUFFER, to.buffer, || match format.is_compressed() {
            false => (gpu.calls.get_texture_sub_image)(
                name, mip, x, y, z, width, height, depth, channels, ty, size, offset,
            ),
            true => (gpu.calls.get_compressed_texture_sub_image)(
                name, mip, x, y, z, width, height, depth, size, offset,
            ),
        });
        Ok(())
    };
    // Mesa's hardware drivers read a volume from its first slice, whichever is asked for. So the
    // region is first copied to a volume of its own.
    let misread = from.desc.dimension == Dimension::D3
        && origin[2] > 0
        && gpu.version().vendor_info.contains("Mesa");
    // SAFETY: the context is current, and the new volume is as large as the region.
    unsafe {
        await_draws(gpu);
        if !misread {
            return with_layers(gpu, from, |name| read(name, mip, origin));
        }
        let Some(volume) = from.whole().raw() else { return Ok(()) };
        let part = gpu.create_named_texture(glow::TEXTURE_3D).map_err(|_| gpu.failure())?;
        // Copies need a complete texture, and integers allow no other filter.
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            gpu.texture_parameter_i32(part, filter, glow::NEAREST as i32);
        }
        gpu.texture_storage_3d(part, 1, internal, width, height, depth);
        let done = gpu.check_allocations().and_then(|()| {
            let kind = glow::TEXTURE_3D;
            copy_image(gpu, (volume, kind, mip, origin), (part, kind, 0, [0; 3]), extent);
            read(part, 0, [0; 3])
        });
        gpu.delete_texture(part);
        done
    }
}

pub(crate) unsafe fn copy_texture(
    gpu: &Gpu,
    from: &Texture,
    region: Region,
    to: &Texture,
    to_region: Region,
    aspect: Aspect,
) -> Result<()> {
    let ends = [(from, region), (to, to_region)];
    let [Some(source), Some(target)] = ends.map(|(texture, region)| {
        let (mip, origin, _) = texture.locate(region);
        Some((texture.whole().raw()?, convert::target(texture.desc.dimension, 1), mip, origin))
    }) else {
        return Ok(());
    };
    // SAFETY: the core checked that the regions are equally large, and of one format.
    unsafe {
        if aspect != from.whole().view.aspect {
            return blit::copy_aspect(gpu, ends, aspect);
        }
        await_draws(gpu);
        copy_image(gpu, source, target, region.size.map(|side| side as i32));
    }
    Ok(())
}

/// llvmpipe copies on the calling thread, and waits first if the source is still being drawn to. It
/// misses that when an earlier pass that is also unfinished samples the source.
unsafe fn await_draws(gpu: &Gpu) {
    if gpu.is_llvmpipe {
        // SAFETY: the context is current.
        unsafe { gpu.finish() }
    }
}

/// A texture, its target, a mip, and a texel in that.
type Corner = (NativeTexture, u32, i32, [i32; 3]);

unsafe fn copy_image(gpu: &Gpu, from: Corner, to: Corner, [width, height, depth]: [i32; 3]) {
    let ((from, kind, mip, [x, y, z]), (to, to_kind, to_mip, [to_x, to_y, to_z])) = (from, to);
    // SAFETY: both textures have a region of this size at their corner.
    unsafe {
        gpu.copy_image_sub_data(
            from, kind, mip, x, y, z, to, to_kind, to_mip, to_x, to_y, to_z, width, height, depth,
        )
    }
}

/// Leaves nothing bound, which would turn the pointers of raw calls into offsets.
unsafe fn through(gpu: &Gpu, target: u32, buffer: Handle, copy: impl FnOnce()) {
    // SAFETY: the context is current, and a list's buffers live until it has run.
    unsafe {
        // With no buffer bound, the offset would be taken for a pointer.
        if let Some(name) = buffer::name(buffer).get() {
            gpu.bind_buffer(target, Some(NativeBuffer(name)));
            copy();
            gpu.bind_buffer(target, None);
        }
    }
}

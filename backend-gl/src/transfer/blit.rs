//! The copies that OpenGL makes only between framebuffers.
//!
//! Every `unsafe fn` here needs the context to be current, and arguments that the core checked.

use glow::{HasContext, NativeFramebuffer, NativeTexture};
use lockstride_core::{Aspect, Dimension, Region, Result};

use super::layers::with_layers;
use crate::framebuffer;
use crate::gpu::Gpu;
use crate::texture::Texture;

pub(crate) unsafe fn generate_mips(gpu: &Gpu, texture: &Texture) -> Result<()> {
    let (Some(raw), view, desc) = (texture.raw(), &texture.view, &texture.desc) else {
        return Ok(());
    };
    let size = |mip| desc.mip_size(mip).map(|side| side as i32);
    let mut sources = view.mips.start..view.mips.end - 1;
    // `glGenerateTextureMipmap` filters odd sizes as each driver likes. Mesa also picks the layers by
    // the whole texture, whatever the view has. A volume has no other way.
    let halves = sources.all(|mip| size(mip)[..2].iter().all(|side| side % 2 == 0 || *side == 1));
    let whole = view.dimension == desc.dimension && view.layers.len() as u32 == desc.layers();
    // SAFETY: the core checked that the format can be filtered and drawn to.
    unsafe {
        if halves && whole || desc.dimension == Dimension::D3 {
            gpu.generate_texture_mipmap(raw);
            return Ok(());
        }
        let mut blitter = Blitter::new(gpu, texture, Aspect::Color)?;
        with_layers(gpu, texture, |name| {
            for mip in view.mips.clone().skip(1) {
                for layer in view.layers.clone() {
                    let [from, to] = [mip - 1, mip].map(|mip| {
                        Image::new(texture, name, mip as i32, [0, 0, layer as i32], size(mip))
                    });
                    blitter.blit(from, to)?;
                }
            }
            Ok(())
        })
    }
}

/// Copies the depth or the stencil values alone, where `glCopyImageSubData` would copy both.
pub(super) unsafe fn copy_aspect(
    gpu: &Gpu,
    ends: [(&Texture, Region); 2],
    aspect: Aspect,
) -> Result<()> {
    let [(from, region), (to, _)] = ends;
    // SAFETY: both textures have this aspect, and the regions lie inside them and apart.
    unsafe {
        let mut blitter = Blitter::new(gpu, from, aspect)?;
        with_layers(gpu, from, |source| {
            with_layers(gpu, to, |target| {
                for layer in 0..region.size[2] as i32 {
                    let [from, to] =
                        [(ends[0], source), (ends[1], target)].map(|((texture, region), name)| {
                            let (mip, [x, y, z], size) = texture.locate(region);
                            Image::new(texture, name, mip, [x, y, z + layer], size)
                        });
                    blitter.blit(from, to)?;
                }
                Ok(())
            })
        })
    }
}

/// A rectangle in one mip and layer.
#[derive(Clone, Copy)]
struct Image {
    name: NativeTexture,
    mip: i32,
    /// `None` in a texture that has no layers.
    layer: Option<i32>,
    corners: [i32; 4],
}

impl Image {
    fn new(of: &Texture, name: NativeTexture, mip: i32, origin: [i32; 3], size: [i32; 3]) -> Self {
        let ([x, y, z], [width, height, _]) = (origin, size);
        let layer = (of.desc.dimension != Dimension::D2).then_some(z);
        Self { name, mip, layer, corners: [x, y, x + width, y + height] }
    }
}

/// Two framebuffers for one copy. Contexts do not share them, and loaders have contexts of their own.
struct Blitter<'a> {
    gpu: &'a Gpu,
    framebuffers: [Option<NativeFramebuffer>; 2],
    /// Its format is that of every image, so only the first blit checks for completeness.
    unchecked: Option<&'a Texture>,
    aspect: Aspect,
}

impl<'a> Blitter<'a> {
    /// The context must stay current until it is dropped.
    unsafe fn new(gpu: &'a Gpu, texture: &'a Texture, aspect: Aspect) -> Result<Self> {
        let mut blitter = Self { gpu, framebuffers: [None; 2], unchecked: Some(texture), aspect };
        for slot in &mut blitter.framebuffers {
            // SAFETY: the context is current.
            *slot = Some(unsafe { gpu.create_named_framebuffer().map_err(|_| gpu.failure()) }?);
        }
        Ok(blitter)
    }

    unsafe fn blit(&mut self, from: Image, to: Image) -> Result<()> {
        let (gpu, [read, draw]) = (self.gpu, self.framebuffers);
        let (point, mask, filter) = match self.aspect {
            Aspect::Color => (glow::COLOR_ATTACHMENT0, glow::COLOR_BUFFER_BIT, glow::LINEAR),
            Aspect::Stencil => {
                (glow::DEPTH_STENCIL_ATTACHMENT, glow::STENCIL_BUFFER_BIT, glow::NEAREST)
            }
            _ => (glow::DEPTH_STENCIL_ATTACHMENT, glow::DEPTH_BUFFER_BIT, glow::NEAREST),
        };
        let ([x0, y0, x1, y1], [left, top, right, bottom]) = (from.corners, to.corners);
        // SAFETY: the context is current, and both textures have these mips and layers.
        unsafe {
            for (framebuffer, Image { name, mip, layer, .. }) in [(read, from), (draw, to)] {
                match layer {
                    Some(z) => {
                        gpu.named_framebuffer_texture_layer(framebuffer, point, Some(name), mip, z)
                    }
                    None => gpu.named_framebuffer_texture(framebuffer, point, Some(name), mip),
                }
            }
            if let Some((texture, draw)) = self.unchecked.take().zip(draw) {
                framebuffer::check_complete(gpu, draw, [texture].into_iter())?;
            }
            // Blits obey the scissor, which each pass sets anew.
            gpu.scissor(left, top, right - left, bottom - top);
            gpu.blit_named_framebuffer(
                read, draw, x0, y0, x1, y1, left, top, right, bottom, mask, filter,
            );
        }
        Ok(())
    }
}

impl Drop for Blitter<'_> {
    fn drop(&mut self) {
        for framebuffer in self.framebuffers.into_iter().flatten() {
            // SAFETY: `new` needs the context to be current until now.
            unsafe { self.gpu.delete_framebuffer(framebuffer) }
        }
    }
}

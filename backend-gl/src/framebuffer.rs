//! Beginning and ending render passes, on framebuffers that are kept for each set of targets.
//!
//! Every `unsafe fn` here needs the context to be current, and targets that the core checked.

use std::num::NonZeroU32;

use foldhash::HashMap;
use glow::{HasContext, NativeFramebuffer};
use lockstride_core::driver::Target;
use lockstride_core::{Dimension, Format, Load, MAX_COLOR_TARGETS};

use crate::gpu::Gpu;
use crate::state::Shadow;
use crate::texture::Texture;

#[derive(Default)]
pub(crate) struct Framebuffers(HashMap<[u32; MAX_COLOR_TARGETS + 1], Option<NativeFramebuffer>>);

impl Framebuffers {
    pub(crate) unsafe fn begin(
        &mut self,
        gpu: &Gpu,
        shadow: &mut Shadow,
        targets: &[Target],
        size: [u32; 2],
    ) {
        // SAFETY: the caller's contract.
        unsafe {
            let framebuffer = self.get(gpu, textures(targets));
            gpu.bind_framebuffer(glow::DRAW_FRAMEBUFFER, framebuffer);
            invalidate(gpu, framebuffer, targets, |target| target.load == Load::Discard);
            if targets.iter().all(|target| matches!(target.load, Load::Keep | Load::Discard)) {
                return;
            }
            let colors = textures(targets).filter(|texture| texture.desc.format.is_color()).count();
            shadow.unmask(gpu, colors, colors < targets.len());
            gpu.scissor(0, 0, size[0] as i32, size[1] as i32);
            for ((index, target), texture) in (0..).zip(targets).zip(textures(targets)) {
                clear(gpu, framebuffer, index, target.load, texture.desc.format);
            }
        }
    }

    pub(crate) unsafe fn end(&mut self, gpu: &Gpu, targets: &[Target], size: [u32; 2]) {
        let [width, height] = size.map(|side| side as i32);
        // SAFETY: the caller's contract.
        unsafe {
            for (from, to) in
                targets.iter().filter_map(|target| Some((target.texture, target.resolve?)))
            {
                let [from, to] =
                    [from, to].map(|texture| self.get(gpu, [Texture::get(texture)].into_iter()));
                gpu.scissor(0, 0, width, height);
                gpu.blit_named_framebuffer(
                    from,
                    to,
                    0,
                    0,
                    width,
                    height,
                    0,
                    0,
                    width,
                    height,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                );
            }
            if targets.iter().any(|target| !target.store) {
                invalidate(gpu, self.get(gpu, textures(targets)), targets, |target| !target.store);
            }
        }
    }

    /// Deletes the framebuffers that hold any of `textures`, which is sorted. Names are reused, and
    /// a framebuffer would keep its textures' memory.
    pub(crate) unsafe fn forget(&mut self, gpu: &Gpu, textures: &[NonZeroU32]) {
        let gone =
            |name: &u32| textures.binary_search_by_key(name, |texture| texture.get()).is_ok();
        for (_, framebuffer) in self.0.extract_if(|names, _| names.iter().any(gone)) {
            // SAFETY: the caller's contract.
            framebuffer
                .into_iter()
                .for_each(|framebuffer| unsafe { gpu.delete_framebuffer(framebuffer) });
        }
    }

    unsafe fn get<'a>(
        &mut self,
        gpu: &Gpu,
        textures: impl Iterator<Item = &'a Texture> + Clone,
    ) -> Option<NativeFramebuffer> {
        let mut names = [0; _];
        names
            .iter_mut()
            .zip(textures.clone())
            .for_each(|(name, texture)| *name = texture.name.raw());
        // SAFETY: the caller's contract.
        *self.0.entry(names).or_insert_with(|| unsafe { create(gpu, textures) })
    }
}

pub(crate) unsafe fn create<'a>(
    gpu: &Gpu,
    textures: impl Iterator<Item = &'a Texture>,
) -> Option<NativeFramebuffer> {
    // SAFETY: the caller's contract.
    unsafe {
        let (framebuffer, mut colors) = (Some(gpu.create_named_framebuffer().ok()?), Vec::new());
        for (index, texture) in (0..).zip(textures) {
            let point = attachment(index, texture.desc.format);
            // An array of one would count as layered, which cannot be mixed with plain targets.
            if texture.view.dimension == Dimension::D2Array && texture.view.layers.len() == 1 {
                gpu.named_framebuffer_texture_layer(framebuffer, point, texture.raw(), 0, 0);
            } else {
                gpu.named_framebuffer_texture(framebuffer, point, texture.raw(), 0);
            }
            colors.extend(texture.desc.format.is_color().then_some(point));
        }
        gpu.named_framebuffer_draw_buffers(framebuffer, &colors);
        framebuffer
    }
}

unsafe fn textures(targets: &[Target]) -> impl Iterator<Item = &Texture> + Clone {
    // SAFETY: the caller's contract.
    targets.iter().map(|target| unsafe { Texture::get(target.texture) })
}

fn attachment(index: u32, format: Format) -> u32 {
    match (format.has_depth(), format.has_stencil()) {
        (false, false) => glow::COLOR_ATTACHMENT0 + index,
        (true, false) => glow::DEPTH_ATTACHMENT,
        (false, true) => glow::STENCIL_ATTACHMENT,
        (true, true) => glow::DEPTH_STENCIL_ATTACHMENT,
    }
}

unsafe fn clear(
    gpu: &Gpu,
    framebuffer: Option<NativeFramebuffer>,
    index: u32,
    load: Load,
    format: Format,
) {
    // SAFETY: the caller's contract.
    unsafe {
        match load {
            Load::Keep | Load::Discard => {}
            Load::Color(value) => {
                gpu.clear_named_framebuffer_f32_slice(framebuffer, glow::COLOR, index, &value)
            }
            Load::Uint(value) => {
                gpu.clear_named_framebuffer_u32_slice(framebuffer, glow::COLOR, index, &value)
            }
            Load::Sint(value) => {
                gpu.clear_named_framebuffer_i32_slice(framebuffer, glow::COLOR, index, &value)
            }
            Load::DepthStencil(depth, _) if !format.has_stencil() => {
                gpu.clear_named_framebuffer_f32_slice(framebuffer, glow::DEPTH, 0, &[depth]);
            }
            Load::DepthStencil(_, stencil) if !format.has_depth() => {
                gpu.clear_named_framebuffer_i32_slice(
                    framebuffer,
                    glow::STENCIL,
                    0,
                    &[stencil.into()],
                );
            }
            Load::DepthStencil(depth, stencil) => {
                gpu.clear_named_framebuffer_depth_stencil(
                    framebuffer,
                    glow::DEPTH_STENCIL,
                    0,
                    depth,
                    stencil.into(),
                );
            }
        }
    }
}

unsafe fn invalidate(
    gpu: &Gpu,
    framebuffer: Option<NativeFramebuffer>,
    targets: &[Target],
    unwanted: fn(&Target) -> bool,
) {
    for (index, target) in (0..).zip(targets).filter(|(_, target)| unwanted(target)) {
        // SAFETY: the caller's contract.
        unsafe {
            let point = attachment(index, Texture::get(target.texture).desc.format);
            (gpu.calls.invalidate_named_framebuffer_data)(
                framebuffer.map_or(0, |f| f.0.get()),
                1,
                &point,
            );
        }
    }
}

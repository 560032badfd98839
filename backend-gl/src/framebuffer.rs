//! Beginning and ending render passes, on framebuffers that are kept for each set of targets.
//!
//! Every `unsafe fn` here needs the context to be current, and targets that the core checked.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use foldhash::HashMap;
use glow::{HasContext, NativeFramebuffer};
use lockstride_core::driver::{List, Op, Target};
use lockstride_core::{Aspect, Dimension, Error, ErrorKind, Load, MAX_COLOR_TARGETS, Result};

use crate::gpu::Gpu;
use crate::state::Shadow;
use crate::texture::Texture;

/// The names of a framebuffer's textures, and then zeros.
type Key = [u32; MAX_COLOR_TARGETS + 1];

#[derive(Default)]
pub(crate) struct Framebuffers {
    complete: HashMap<Key, NativeFramebuffer>,
    /// Each texture with each framebuffer that holds it, so that dropping one searches nothing.
    holders: BTreeSet<(u32, Key)>,
}

impl Framebuffers {
    /// Makes the framebuffers that `list` needs, before any of it runs.
    pub(crate) unsafe fn prepare(&mut self, gpu: &Gpu, list: &List) -> Result<()> {
        for op in &list.ops {
            let Op::Render { targets, .. } = op else { continue };
            let targets = &list.targets[targets.clone()];
            // SAFETY: the context is current, and the list's textures live until it has run.
            unsafe {
                self.ensure(gpu, textures(targets))?;
                for texture in resolves(targets).flatten() {
                    self.ensure(gpu, [texture].into_iter())?;
                }
            }
        }
        Ok(())
    }

    /// Begins a pass of a list that was prepared.
    pub(crate) unsafe fn begin(
        &self,
        gpu: &Gpu,
        shadow: &mut Shadow,
        targets: &[Target],
        size: [u32; 2],
    ) {
        // SAFETY: the context is current, and each load suits its target's format.
        unsafe {
            let framebuffer = self.complete[&key(textures(targets))];
            gpu.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(framebuffer));
            invalidate(gpu, framebuffer, targets, |target| target.load == Load::Discard);
            if targets.iter().all(|target| matches!(target.load, Load::Keep | Load::Discard)) {
                return;
            }
            let colors = textures(targets).filter(|texture| texture.desc.format.is_color()).count();
            shadow.unmask(gpu, colors, colors < targets.len());
            gpu.scissor(0, 0, size[0] as i32, size[1] as i32);
            for ((index, target), texture) in (0..).zip(targets).zip(textures(targets)) {
                clear(gpu, index, target.load, texture.view.aspect);
            }
        }
    }

    pub(crate) unsafe fn end(&self, gpu: &Gpu, targets: &[Target], size: [u32; 2]) {
        let ([w, h], color) = (size.map(|side| side as i32), glow::COLOR_BUFFER_BIT);
        // SAFETY: the context is current, and a resolve's two ends have one size and format.
        unsafe {
            for ends in resolves(targets) {
                let [from, to] = ends.map(|end| Some(self.complete[&key([end].into_iter())]));
                gpu.scissor(0, 0, w, h);
                gpu.blit_named_framebuffer(from, to, 0, 0, w, h, 0, 0, w, h, color, glow::NEAREST);
            }
            if targets.iter().any(|target| !target.store) {
                let framebuffer = self.complete[&key(textures(targets))];
                invalidate(gpu, framebuffer, targets, |target| !target.store);
            }
        }
    }

    /// Deletes the framebuffers that hold `texture`. Names are reused, and a framebuffer
    /// would keep its textures' memory.
    pub(crate) unsafe fn forget(&mut self, gpu: &Gpu, texture: NonZeroU32) {
        let ours = (texture.get(), [0; _])..=(texture.get(), [u32::MAX; _]);
        while let Some(&(_, key)) = self.holders.range(ours.clone()).next() {
            key.into_iter().for_each(|name| _ = self.holders.remove(&(name, key)));
            if let Some(framebuffer) = self.complete.remove(&key) {
                // SAFETY: the context that made it is current.
                unsafe { gpu.delete_framebuffer(framebuffer) };
            }
        }
    }

    unsafe fn ensure<'a>(
        &mut self,
        gpu: &Gpu,
        textures: impl Iterator<Item = &'a Texture> + Clone,
    ) -> Result<()> {
        let key = key(textures.clone());
        if self.complete.contains_key(&key) {
            return Ok(());
        }
        // SAFETY: the context is current, and the textures are made.
        unsafe {
            let framebuffer = create(gpu, textures.clone()).ok_or_else(|| gpu.failure())?;
            check_complete(gpu, framebuffer, textures)
                .inspect_err(|_| gpu.delete_framebuffer(framebuffer))?;
            self.complete.insert(key, framebuffer);
        }
        self.holders.extend(key.into_iter().take_while(|&name| name != 0).map(|name| (name, key)));
        Ok(())
    }
}

fn key<'a>(textures: impl Iterator<Item = &'a Texture>) -> Key {
    let mut names = [0; _];
    names.iter_mut().zip(textures).for_each(|(name, texture)| *name = texture.name.raw());
    names
}

/// A driver may refuse any mix of formats, and would then leave out all that is drawn.
pub(crate) unsafe fn check_complete<'a>(
    gpu: &Gpu,
    framebuffer: NativeFramebuffer,
    textures: impl Iterator<Item = &'a Texture>,
) -> Result<()> {
    // SAFETY: the context that made it is current.
    let status =
        unsafe { gpu.check_named_framebuffer_status(Some(framebuffer), glow::FRAMEBUFFER) };
    if status == glow::FRAMEBUFFER_COMPLETE {
        return Ok(());
    }
    // SAFETY: as above. A lost context has no complete framebuffer.
    unsafe { gpu.check_reset() }?;
    let formats = Vec::from_iter(textures.map(|texture| texture.desc.format));
    let message = format_args!(
        "the OpenGL driver cannot draw to {formats:?}: \
         the framebuffer is incomplete, with status {status:#X}"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}

pub(crate) unsafe fn create<'a>(
    gpu: &Gpu,
    textures: impl Iterator<Item = &'a Texture>,
) -> Option<NativeFramebuffer> {
    // SAFETY: the caller's contract.
    unsafe {
        let (framebuffer, mut colors) = (Some(gpu.create_named_framebuffer().ok()?), Vec::new());
        for (index, texture) in (0..).zip(textures) {
            let point = attachment(index, texture.whole().view.aspect);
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
    // SAFETY: a list's textures live until it has run.
    targets.iter().map(|target| unsafe { Texture::get(target.texture) })
}

/// Each target that is resolved, and where to.
unsafe fn resolves(targets: &[Target]) -> impl Iterator<Item = [&Texture; 2]> {
    let ends = targets.iter().filter_map(|target| Some([target.texture, target.resolve?]));
    // SAFETY: a list's textures live until it has run.
    ends.map(|ends| ends.map(|texture| unsafe { Texture::get(texture) }))
}

pub(crate) fn attachment(index: u32, aspect: Aspect) -> u32 {
    match aspect {
        Aspect::Color => glow::COLOR_ATTACHMENT0 + index,
        Aspect::Depth => glow::DEPTH_ATTACHMENT,
        Aspect::Stencil => glow::STENCIL_ATTACHMENT,
        Aspect::DepthStencil => glow::DEPTH_STENCIL_ATTACHMENT,
    }
}

/// Clears a target of the bound framebuffer.
///
/// Not direct state access: Intel's Windows driver ignores `glClearNamedFramebuffer*`.
unsafe fn clear(gpu: &Gpu, index: u32, load: Load, aspect: Aspect) {
    // SAFETY: the context is current, and each call gets as many values as it reads.
    unsafe {
        match (load, aspect) {
            (Load::Keep | Load::Discard, _) => {}
            (Load::Color(value), _) => gpu.clear_buffer_f32_slice(glow::COLOR, index, &value),
            (Load::Uint(value), _) => gpu.clear_buffer_u32_slice(glow::COLOR, index, &value),
            (Load::Sint(value), _) => gpu.clear_buffer_i32_slice(glow::COLOR, index, &value),
            (Load::DepthStencil(depth, _), Aspect::Depth) => {
                gpu.clear_buffer_f32_slice(glow::DEPTH, 0, &[depth])
            }
            (Load::DepthStencil(_, stencil), Aspect::Stencil) => {
                gpu.clear_buffer_i32_slice(glow::STENCIL, 0, &[stencil.into()])
            }
            (Load::DepthStencil(depth, stencil), _) => {
                gpu.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, stencil.into())
            }
        }
    }
}

unsafe fn invalidate(
    gpu: &Gpu,
    NativeFramebuffer(name): NativeFramebuffer,
    targets: &[Target],
    unwanted: fn(&Target) -> bool,
) {
    for (index, target) in (0..).zip(targets).filter(|(_, target)| unwanted(target)) {
        // SAFETY: the context is current, and the call reads one attachment point.
        unsafe {
            let point = attachment(index, Texture::get(target.texture).view.aspect);
            (gpu.calls.invalidate_named_framebuffer_data)(name.get(), 1, &point);
        }
    }
}

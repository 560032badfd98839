//! Textures and their views, with immutable storage.

use std::num::NonZeroU32;
use std::sync::Arc;

use glow::{HasContext, NativeTexture};
use lockstride_core::driver::{Handle, View};
use lockstride_core::{Aspect, Dimension, Region, Result, TextureDesc};

use crate::convert;
use crate::gpu::Gpu;
use crate::name::Name;
use crate::trash::Kind;

/// What a texture handle points to.
pub(crate) struct Texture {
    pub(crate) name: Name,
    /// Of the whole texture.
    pub(crate) desc: TextureDesc<'static>,
    pub(crate) view: View,
    whole: Option<Arc<Texture>>,
    /// Whether someone else deletes it.
    borrowed: bool,
}

impl Texture {
    pub(crate) fn new(gpu: &Arc<Gpu>, desc: &TextureDesc<'_>) -> Self {
        Self {
            name: Name::new(gpu, Kind::Texture),
            desc: desc.label(""),
            view: desc.view(),
            whole: None,
            borrowed: false,
        }
    }

    pub(crate) fn borrowed(gpu: &Arc<Gpu>, desc: &TextureDesc<'_>, name: NonZeroU32) -> Self {
        let mut texture = Self::new(gpu, desc);
        texture.name.set(name);
        texture.borrowed = true;
        texture
    }

    /// A view that is not made yet.
    pub(crate) fn view_of(whole: Arc<Self>, view: &View) -> Self {
        let mut texture = Self::new(&whole.name.gpu, &whole.desc);
        (texture.view, texture.whole) = (view.clone(), Some(whole));
        texture
    }

    /// # Safety
    ///
    /// `handle` names a texture that lives for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn get<'a>(handle: Handle) -> &'a Self {
        // SAFETY: the caller's contract.
        unsafe { handle.get() }
    }

    #[inline(always)]
    pub(crate) fn raw(&self) -> Option<NativeTexture> {
        self.name.get().map(NativeTexture)
    }

    pub(crate) fn whole(&self) -> &Self {
        self.whole.as_deref().unwrap_or(self)
    }

    /// The mip, origin and size of a region, in the whole texture.
    pub(crate) fn locate(
        &self,
        Region { mip, origin: [x, y, z], size }: Region,
    ) -> (i32, [i32; 3], [i32; 3]) {
        let origin = [x, y, self.view.layers.start + z];
        ((self.view.mips.start + mip) as i32, origin.map(|v| v as i32), size.map(|v| v as i32))
    }

    /// # Safety
    ///
    /// The context is current, and the description is checked.
    pub(crate) unsafe fn store(&self, label: &str) -> Result<()> {
        let (gpu, desc) = (&self.name.gpu, &self.desc);
        let (internal, mips) = (convert::format(desc.format).internal, desc.mips as i32);
        let [width, height, depth] = desc.size.map(|side| side as i32);
        // SAFETY: the caller's contract.
        unsafe {
            let raw = gpu
                .create_named_texture(convert::target(desc.dimension, desc.samples))
                .map_err(|_| gpu.failure())?;
            self.name.set(raw.0);
            self.complete(raw);
            gpu.label(glow::TEXTURE, raw.0, label);
            gpu.allocating(rough_bytes(desc), || match desc.dimension {
                Dimension::D2 if desc.samples > 1 => {
                    (gpu.calls.texture_storage_2d_multisample)(
                        raw.0.get(),
                        desc.samples as i32,
                        internal,
                        width,
                        height,
                        1,
                    );
                }
                Dimension::D2 | Dimension::Cube => {
                    gpu.texture_storage_2d(raw, mips, internal, width, height)
                }
                _ => gpu.texture_storage_3d(raw, mips, internal, width, height, depth),
            })
        }
    }

    /// # Safety
    ///
    /// The context is current, the whole texture is made, and the view is checked.
    pub(crate) unsafe fn make_view(&self) -> Result<()> {
        let (gpu, View { dimension, mips, layers, aspect }) = (&self.name.gpu, &self.view);
        let (target, internal) = (
            convert::target(*dimension, self.desc.samples),
            convert::format(self.desc.format).internal,
        );
        // SAFETY: the caller's contract.
        unsafe {
            // A view needs a name that has no target yet, which `glCreateTextures` cannot give.
            let raw = gpu.create_texture().map_err(|_| gpu.failure())?;
            self.name.set(raw.0);
            let whole = self.whole().name.raw();
            (gpu.calls.texture_view)(
                raw.0.get(),
                target,
                whole,
                internal,
                mips.start,
                mips.len() as u32,
                layers.start,
                layers.len() as u32,
            );
            self.complete(raw);
            if *aspect == Aspect::Stencil {
                gpu.texture_parameter_i32(
                    raw,
                    glow::DEPTH_STENCIL_TEXTURE_MODE,
                    glow::STENCIL_INDEX as i32,
                );
            }
        }
        Ok(())
    }

    /// Copies and image bindings go by a texture's own filters, and integers allow only these.
    unsafe fn complete(&self, raw: NativeTexture) {
        if self.desc.samples == 1 {
            for (filter, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST),
                (glow::TEXTURE_MAG_FILTER, glow::NEAREST),
            ] {
                // SAFETY: the caller has made the texture.
                unsafe { self.name.gpu.texture_parameter_i32(raw, filter, value as i32) };
            }
        }
    }
}

/// Near enough to tell small from large.
pub(crate) fn rough_bytes(desc: &TextureDesc<'_>) -> u64 {
    desc.size.iter().chain([&desc.samples, &4]).map(|&factor| u64::from(factor)).product()
}

impl AsRef<Name> for Texture {
    fn as_ref(&self) -> &Name {
        &self.name
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        if self.borrowed {
            self.name.give_back();
        }
    }
}

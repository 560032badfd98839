//! Cube maps as arrays, for the calls that drivers get wrong on faces.

use glow::{HasContext, NativeTexture};
use lockstride_core::{Dimension, Result};

use crate::convert;
use crate::gpu::Gpu;
use crate::texture::Texture;

/// Calls `work` with the whole of `texture`, and a cube map as an array of six layers.
///
/// Intel's and AMD's Windows drivers refuse the faces of a cube map in direct state access, and
/// Zink 25.0 clears the wrong faces of its smaller mips.
pub(super) unsafe fn with_layers(
    gpu: &Gpu,
    texture: &Texture,
    work: impl FnOnce(NativeTexture) -> Result<()>,
) -> Result<()> {
    let (Some(whole), desc) = (texture.whole().raw(), &texture.desc) else { return Ok(()) };
    if desc.dimension != Dimension::Cube {
        return work(whole);
    }
    let (kind, internal) = (glow::TEXTURE_2D_ARRAY, convert::format(desc.format).internal);
    // SAFETY: the context is current, and the view has the texture's own format, mips and layers.
    unsafe {
        // A view needs a name that has no target yet, which `glCreateTextures` cannot give.
        let view = gpu.create_texture().map_err(|_| gpu.failure())?;
        (gpu.calls.texture_view)(view.0.get(), kind, whole.0.get(), internal, 0, desc.mips, 0, 6);
        let done = work(view);
        gpu.delete_texture(view);
        done
    }
}

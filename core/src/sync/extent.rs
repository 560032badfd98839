//! The parts of resources that work touches.

use lockstride_types::Dimension;

use crate::desc::{Region, View};
use crate::driver::{BufferRange, Handle};
use crate::resource::Texture;

/// A whole resource: its handle, and whether it is a texture.
pub(super) type Whole = (Handle, bool);

/// A part of a resource.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    whole: Whole,
    /// Bytes or layers.
    span: [u32; 2],
    mips: [u32; 2],
}

impl Extent {
    pub(crate) fn buffer(BufferRange { buffer, offset, size }: BufferRange) -> Self {
        Self { whole: (buffer, false), span: [offset, offset + size], mips: [0, 1] }
    }

    pub(crate) fn texture(texture: &Texture) -> Self {
        let View { layers, mips, .. } = texture.extent();
        let whole = (texture.whole().handle(), true);
        Self { whole, span: [layers.start, layers.end], mips: [mips.start, mips.end] }
    }

    /// The mip and layers that a region of `texture` lies in.
    pub(crate) fn region(texture: &Texture, region: Region) -> Self {
        let mut all = Self::texture(texture);
        let (mip, layer) = (all.mips[0] + region.mip, all.span[0] + region.origin[2]);
        if texture.dimension() != Dimension::D3 {
            all.span = [layer, layer + region.size[2]];
        }
        Self { mips: [mip, mip + 1], ..all }
    }

    /// What a copy of a region must not share with others that have no barrier between them.
    pub(crate) fn copied(texture: &Texture, region: Region) -> Self {
        // Vulkan's validation layer sees hazards between different mips or layers of a compressed one.
        match texture.format().is_compressed() {
            true => Self::texture(texture.whole()),
            false => Self::region(texture, region),
        }
    }

    pub(super) fn whole(&self) -> Whole {
        self.whole
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: [u32; 2], b: [u32; 2]| a[0] < b[1] && b[0] < a[1];
        self.whole == other.whole && meet(self.span, other.span) && meet(self.mips, other.mips)
    }
}

//! Samplers.

use std::sync::Arc;

use crate::device::Owned;
use crate::driver::Object;
use crate::error::{Label, ensure, within};
use crate::{Capabilities, Compare, Device, Result};

/// How a shader reads a texture.
#[derive(Clone, Debug)]
pub struct Sampler(pub(crate) Arc<(Owned, SamplerDesc)>);

/// What a new [`Sampler`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct SamplerDesc {
    /// The filter when a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter when a texel is smaller than a pixel.
    pub minify: Filter,
    /// The filter between mips.
    pub mip: Filter,
    /// What lies outside 0 to 1, on each axis.
    pub wrap: [Wrap; 3],
    /// The colour of [`Wrap::Border`].
    pub border: Border,
    /// The most taps along a slanted surface. It is lowered to what the device has.
    pub anisotropy: u32,
    /// The test of a shadow sampler: the shader's value against the texel.
    pub compare: Option<Compare>,
    /// The lowest and highest level of detail.
    pub lod: [f32; 2],
}

/// How texels are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one is taken.
    Nearest,
    /// The neighbours are blended.
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Its edge.
    Clamp,
    /// Itself again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The sampler's [`Border`].
    Border,
}

/// The colour around a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Border {
    /// All zeros.
    Transparent,
    /// Opaque black.
    Black,
    /// Opaque white, or the far depth.
    White,
}

impl SamplerDesc {
    /// Blends texels and mips, and clamps to the edge.
    pub const LINEAR: Self = Self::new(Filter::Linear);
    /// Takes the nearest texel and mip, and clamps to the edge.
    pub const NEAREST: Self = Self::new(Filter::Nearest);

    const fn new(filter: Filter) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mip: filter,
            wrap: [Wrap::Clamp; 3],
            border: Border::Transparent,
            anisotropy: 1,
            compare: None,
            lod: [0.0, 1000.0],
        }
    }

    /// Wraps every axis this way.
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 3], ..self }
    }

    /// Surrounds the texture with a colour.
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self.wrap(Wrap::Border) }
    }

    /// Filters anisotropically.
    pub fn anisotropy(self, anisotropy: u32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Makes it a shadow sampler.
    pub fn compare(self, compare: Compare) -> Self {
        Self { compare: Some(compare), ..self }
    }

    /// Limits the level of detail.
    pub fn lod(self, lowest: f32, highest: f32) -> Self {
        Self { lod: [lowest, highest], ..self }
    }

    pub(crate) fn filters(&self) -> [Filter; 3] {
        [self.magnify, self.minify, self.mip]
    }
}

impl Device {
    /// Makes a sampler.
    pub fn sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        let [lowest, highest] = desc.lod;
        let ordered = 0.0 <= lowest && lowest <= highest;
        ensure!(ordered, Invalid, "{lowest} to {highest} is no range of levels of detail");
        // With a nearest filter, drivers each do something else.
        let defined = desc.anisotropy <= 1 || !desc.filters().contains(&Filter::Nearest);
        ensure!(defined, Invalid, "an anisotropic sampler needs linear filters");
        if desc.compare.is_some() {
            self.shared.info.require(Capabilities::SHADOW_SAMPLERS, "a sampler that compares")?;
        }
        let desc = desc.anisotropy(desc.anisotropy.min(self.limits().max_anisotropy).max(1));
        let count = || Arc::strong_count(&self.samplers);
        if count() as u64 > self.limits().max_samplers.into() {
            // Dropped ones count until the GPU has finished with them.
            self.wait()?;
            within!(self.limits(), max_samplers, count(), "the number of samplers");
        }
        let _messages = crate::device::DeliverOnDrop(&self.shared.messages);
        // SAFETY: the description and the count are checked.
        let object = self.shared.with_factory(|f| unsafe { f.create_sampler(&desc, "") })?;
        let object = Object { owner: Arc::new((object.owner, self.samplers.clone())), ..object };
        Ok(Sampler(Arc::new((self.shared.own(object, Label::unnamed(&"sampler")), desc))))
    }
}

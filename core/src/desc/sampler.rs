//! Describing samplers.

use std::fmt;
use std::hash::Hash;
use std::ops::Deref;

use lockstride_types::Result;

use super::info::{Capabilities, DeviceInfo};
use super::state::Compare;
use crate::error::ensure;

/// What a new [`Sampler`](crate::Sampler) does. It compares and hashes by its bits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct SamplerDesc {
    /// Its name in errors and debugging tools.
    pub label: ShortLabel,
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
            label: ShortLabel::NONE,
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

    /// Names it in errors and debugging tools.
    pub fn label(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    pub(crate) fn filters(&self) -> [Filter; 3] {
        [self.magnify, self.minify, self.mip]
    }

    /// Returns it as the device can have it.
    pub(crate) fn check(&self, info: &DeviceInfo) -> Result<Self> {
        let [lowest, highest] = self.lod;
        let ordered = 0.0 <= lowest && lowest <= highest;
        ensure!(ordered, Invalid, "{lowest} to {highest} is no range of levels of detail");
        // With a nearest filter, drivers each do something else.
        let defined = self.anisotropy <= 1 || !self.filters().contains(&Filter::Nearest);
        ensure!(defined, Invalid, "an anisotropic sampler needs linear filters");
        if self.compare.is_some() {
            info.require(Capabilities::SHADOW_SAMPLERS, "a sampler that compares")?;
        }
        Ok(self.anisotropy(self.anisotropy.min(info.limits.max_anisotropy).max(1)))
    }

    fn key(&self) -> impl Eq + Hash {
        let Self { label, magnify, minify, mip, wrap, border, anisotropy, compare, lod } = *self;
        (label, [magnify, minify, mip], wrap, border, anisotropy, compare, lod.map(f32::to_bits))
    }
}

by_key!(SamplerDesc);

/// The first 63 bytes of a label. It borrows nothing, so a [`SamplerDesc`] can key a cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShortLabel {
    len: u8,
    bytes: [u8; 63],
}

impl ShortLabel {
    const NONE: Self = Self { len: 0, bytes: [0; _] };
}

impl From<&str> for ShortLabel {
    fn from(text: &str) -> Self {
        let mut bytes = Self::NONE.bytes;
        let len = text.floor_char_boundary(bytes.len());
        bytes[..len].copy_from_slice(&text.as_bytes()[..len]);
        Self { len: len as u8, bytes }
    }
}

impl Deref for ShortLabel {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len.into()]).expect("it was cut between characters")
    }
}

impl fmt::Debug for ShortLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        str::fmt(self, f)
    }
}

//! Describing textures and their parts.

use std::hash::Hash;
use std::ops::Range;

use lockstride_types::{Dimension, Format, Result};

use super::info::{Capabilities, DeviceInfo, FormatSupport};
use crate::error::{Label, ensure, within};

bitflags::bitflags! {
    /// What a texture is for. Any texture can be copied, written and read back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Usage: u8 {
        /// Shaders sample it.
        const SAMPLED = 1;
        /// Passes draw to it.
        const TARGET = 1 << 1;
        /// Shaders load from it and store to it.
        const STORAGE = 1 << 2;
    }
}

/// What sampling, clears and copies reach in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// Its colour.
    Color,
    /// Its depth.
    Depth,
    /// Its stencil values.
    Stencil,
    /// Both. Sampling and reading back give the depth.
    DepthStencil,
}

/// What a new [`Texture`](crate::Texture) is like.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct TextureDesc<'a> {
    /// Its name in errors and debugging tools.
    pub label: &'a str,
    /// What a texel holds.
    pub format: Format,
    /// Its shape.
    pub dimension: Dimension,
    /// Its width, its height, and its layers or depth. A cube is six layers.
    pub size: [u32; 3],
    /// The number of mips.
    pub mips: u32,
    /// The samples in a texel.
    pub samples: u32,
    /// What it is for.
    pub usage: Usage,
    /// Whether `mips` follows a change of shape.
    has_all_mips: bool,
}

by_key!(TextureDesc<'_>);

impl TextureDesc<'_> {
    /// A 2D texture of one mip, for `usage`.
    pub fn new(format: Format, [width, height]: [u32; 2], usage: Usage) -> Self {
        let (dimension, size) = (Dimension::D2, [width, height, 1]);
        Self { label: "", format, dimension, size, mips: 1, samples: 1, usage, has_all_mips: false }
    }

    /// A 2D texture for shaders to sample.
    pub fn sampled(format: Format, size: [u32; 2]) -> Self {
        Self::new(format, size, Usage::SAMPLED)
    }

    /// A 2D texture for passes to draw to.
    pub fn target(format: Format, size: [u32; 2]) -> Self {
        Self::new(format, size, Usage::TARGET)
    }

    /// A 2D texture for shaders to store to.
    pub fn storage(format: Format, size: [u32; 2]) -> Self {
        Self::new(format, size, Usage::STORAGE)
    }

    /// Adds a use.
    pub fn also(self, usage: Usage) -> Self {
        Self { usage: self.usage | usage, ..self }
    }

    /// Makes it an array of `layers` images.
    pub fn array(self, layers: u32) -> Self {
        self.shaped(Dimension::D2Array, layers)
    }

    /// Makes it a cube map.
    pub fn cube(self) -> Self {
        self.shaped(Dimension::Cube, 6)
    }

    /// Makes it an array of `cubes` cube maps.
    pub fn cube_array(self, cubes: u32) -> Self {
        self.shaped(Dimension::CubeArray, cubes.saturating_mul(6))
    }

    /// Makes it a 3D texture.
    pub fn volume(self, depth: u32) -> Self {
        self.shaped(Dimension::D3, depth)
    }

    /// Gives it this many mips.
    pub fn mips(self, mips: u32) -> Self {
        Self { mips, has_all_mips: false, ..self }
    }

    /// Gives it mips down to one texel, whatever shape it is given later.
    pub fn all_mips(self) -> Self {
        Self { mips: self.most_mips(), has_all_mips: true, ..self }
    }

    /// Makes it multisampled.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Names it in errors and debugging tools.
    pub fn label(self, label: &str) -> TextureDesc<'_> {
        TextureDesc { label, ..self }
    }

    /// The number of layers: 1 in a 3D texture.
    pub fn layers(&self) -> u32 {
        if self.dimension == Dimension::D3 { 1 } else { self.size[2] }
    }

    /// The width, height, and layers or depth of a mip.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|side| side.unbounded_shr(mip).max(1));
        [width, height, if self.dimension == Dimension::D3 { depth } else { self.size[2] }]
    }

    /// The view of all of it.
    pub fn view(&self) -> View {
        let aspect = match (self.format.has_depth(), self.format.has_stencil()) {
            (false, false) => Aspect::Color,
            (true, false) => Aspect::Depth,
            (false, true) => Aspect::Stencil,
            (true, true) => Aspect::DepthStencil,
        };
        let (mips, layers) = (0..self.mips, 0..self.layers());
        View { dimension: self.dimension, mips, layers, aspect }
    }

    fn shaped(self, dimension: Dimension, third: u32) -> Self {
        let shaped = Self { dimension, size: [self.size[0], self.size[1], third], ..self };
        // The field may have been set since.
        if self.has_all_mips && self.mips == self.most_mips() { shaped.all_mips() } else { shaped }
    }

    fn key(&self) -> impl Eq + Hash {
        let Self { label, format, dimension, size, mips, samples, usage, has_all_mips: _ } = *self;
        (label, format, dimension, size, mips, samples, usage)
    }

    fn most_mips(&self) -> u32 {
        let depth = if self.dimension == Dimension::D3 { self.size[2] } else { 1 };
        self.size[0].max(self.size[1]).max(depth).max(1).ilog2() + 1
    }

    /// Cuts the first `mips` of a valid texture into regions, in the order of tightly packed data.
    /// Each comes with its size, which is at most `most_bytes` or else one row. Backends use it to
    /// fill a large texture from a small buffer.
    pub fn pieces(&self, mips: u32, most_bytes: u32) -> impl Iterator<Item = (Region, u32)> {
        let (format, side) = (self.format, self.format.block_side());
        let at_once =
            move |size| (u64::from(most_bytes) / packed_bytes(format, size)).max(1) as u32;
        (0..mips).flat_map(move |mip| {
            let [width, height, depth] = self.mip_size(mip);
            let (rows, layers) = (side * at_once([width, 1, 1]), at_once([width, height, 1]));
            (0..depth).step_by(layers as usize).flat_map(move |z| {
                (0..height).step_by(rows as usize).map(move |y| {
                    let size = [width, rows.min(height - y), layers.min(depth - z)];
                    (Region { mip, origin: [0, y, z], size }, packed_bytes(format, size) as u32)
                })
            })
        })
    }

    /// The bytes of one mip, tightly packed.
    pub(crate) fn mip_bytes(&self, mip: u32) -> u64 {
        packed_bytes(self.format, self.mip_size(mip))
    }

    /// Checks it against the device, and returns its size in bytes.
    pub(crate) fn check(&self, info: &DeviceInfo, label: &Label) -> Result<u32> {
        self.check_shape(info, label)?;
        self.check_format(info, label)?;
        let bytes: u64 = (0..self.mips).map(|mip| self.mip_bytes(mip)).sum();
        let bytes = bytes.saturating_mul(self.samples.into());
        within!(info.limits, max_resource_bytes, bytes, "the size of {label} in bytes");
        Ok(bytes as u32)
    }

    fn check_shape(&self, info: &DeviceInfo, label: &Label) -> Result<()> {
        let Self { dimension, size: [width, height, third], mips, .. } = *self;
        let (limits, side) = (&info.limits, width.max(height));
        ensure!(!self.size.contains(&0), Size, "{label} is empty: {width}x{height}x{third}");
        match dimension {
            Dimension::D2 | Dimension::D2Array => {
                within!(limits, max_texture_size, side, "the longer side of {label}");
            }
            Dimension::Cube | Dimension::CubeArray => {
                within!(limits, max_cube_size, side, "the side of {label}");
            }
            Dimension::D3 => {
                within!(limits, max_volume_size, side.max(third), "the longest side of {label}");
            }
        }
        within!(limits, max_texture_layers, self.layers(), "the layer count of {label}");
        check_layers(dimension, [width, height], self.layers(), info, label)?;
        let most = self.most_mips();
        let fits = (1..=most).contains(&mips);
        ensure!(fits, Size, "{label} can have 1 to {most} mips, not {mips}");
        Ok(())
    }

    fn check_format(&self, info: &DeviceInfo, label: &Label) -> Result<()> {
        let Self { format, dimension, samples, usage, .. } = *self;
        let support = info.support(format);
        ensure!(!usage.is_empty(), Usage, "{label} has no usage");
        for (usage, needed, what) in [
            (usage & Usage::SAMPLED, FormatSupport::SAMPLED, "sample"),
            (usage & Usage::TARGET, FormatSupport::TARGET, "draw to"),
            (usage & Usage::STORAGE, FormatSupport::STORAGE, "store to"),
        ] {
            let able = usage.is_empty() || support.contains(needed);
            ensure!(
                able,
                Unsupported,
                "this device cannot {what} {format:?}, the format of {label}"
            );
        }
        if dimension == Dimension::D3 {
            let plain = format.is_color() && !format.is_compressed();
            ensure!(plain, Format, "{label} is 3D, so its format cannot be {format:?}");
            ensure!(
                !usage.contains(Usage::TARGET),
                Usage,
                "{label} is 3D, so it cannot be a target"
            );
        }
        if samples != 1 {
            let able = support.has_samples(samples);
            ensure!(
                able,
                Samples,
                "this device has no {format:?} with {samples} samples for {label}"
            );
            let plain = dimension == Dimension::D2 && self.mips == 1;
            let target = usage.contains(Usage::TARGET) && !usage.contains(Usage::STORAGE);
            ensure!(
                plain && target,
                Samples,
                "{label} is multisampled, so it must be a 2D target with one mip and no storage"
            );
        }
        Ok(())
    }
}

/// Checks that images of `size` in `layers` make this shape.
pub(crate) fn check_layers(
    dimension: Dimension,
    [width, height]: [u32; 2],
    layers: u32,
    info: &DeviceInfo,
    label: &Label,
) -> Result<()> {
    let fits = match dimension {
        Dimension::D2 | Dimension::D3 => layers == 1,
        Dimension::D2Array => true,
        Dimension::Cube => width == height && layers == 6,
        Dimension::CubeArray => {
            info.require(Capabilities::CUBE_ARRAYS, label)?;
            width == height && layers.is_multiple_of(6)
        }
    };
    ensure!(fits, Size, "{label}: {layers} layers of {width}x{height} do not make a {dimension:?}");
    Ok(())
}

pub(crate) fn packed_bytes(format: Format, [width, height, depth]: [u32; 3]) -> u64 {
    let blocks = |texels: u32| u64::from(texels.div_ceil(format.block_side()));
    let image = (blocks(width) * blocks(height)).saturating_mul(format.block_bytes().into());
    image.saturating_mul(depth.into())
}

/// A box of texels in one mip. Row 0 is the top, and the third axis counts layers or depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Region {
    /// The mip.
    pub mip: u32,
    /// The first texel.
    pub origin: [u32; 3],
    /// The extent.
    pub size: [u32; 3],
}

impl Region {
    /// A rectangle in the first mip and layer.
    pub fn new([x, y]: [u32; 2], [width, height]: [u32; 2]) -> Self {
        Self { mip: 0, origin: [x, y, 0], size: [width, height, 1] }
    }

    /// Moves it to a mip.
    pub fn mip(self, mip: u32) -> Self {
        Self { mip, ..self }
    }

    /// Moves it to a layer, or to a slice of a 3D texture.
    pub fn layer(mut self, layer: u32) -> Self {
        self.origin[2] = layer;
        self
    }
}

/// A rectangle of pixels. Row 0 is the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The top left pixel.
    pub origin: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
}

impl Rect {
    /// The rectangle of `size` at `origin`.
    pub fn new(origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { origin, size }
    }
}

/// What a target holds when a pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// What it held before.
    Keep,
    /// Anything: the pass covers every pixel.
    Discard,
    /// This colour. It is linear, and an sRGB target encodes it.
    Color([f32; 4]),
    /// These unsigned integers.
    Uint([u32; 4]),
    /// These signed integers.
    Sint([i32; 4]),
    /// This depth and this stencil value, as far as the format has them. A view from
    /// [`Texture::depth`](crate::Texture::depth) or [`Texture::stencil`](crate::Texture::stencil) takes its own, and keeps the other.
    DepthStencil(f32, u8),
}

/// A part of a texture, counted in the whole texture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The shape that shaders see.
    pub dimension: Dimension,
    /// Its mips.
    pub mips: Range<u32>,
    /// Its layers: `0..1` in a 3D texture.
    pub layers: Range<u32>,
    /// What sampling, copies, and a pass's load and store reach. Draws reach every aspect.
    pub aspect: Aspect,
}

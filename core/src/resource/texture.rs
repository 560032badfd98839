//! Textures and views of them.

use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lockstride_types::{Dimension, Format, Result};

use super::data::bounded;
use crate::desc::{
    Aspect, FormatSupport, Region, TargetFormats, TextureDesc, Usage, View, check_layers,
    packed_bytes,
};
use crate::driver::{Handle, Object};
use crate::error::{Label, ensure, error};
use crate::store::Owned;

/// An image in the GPU's memory, or a view of some of its mips and layers.
///
/// Clones and views share the memory. Making a view makes a driver object, so keep it.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// let desc = TextureDesc::sampled(Format::R8Unorm, [1, 1]).cube();
/// let sky = device.texture_with(&desc, &[10_u8, 20, 30, 40, 50, 60])?;
/// let top = sky.layer(2)?;
/// assert_eq!((sky.layer_count(), top.dimension()), (6, Dimension::D2));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Texture(Arc<TextureInner>);

struct TextureInner {
    owned: Owned,
    /// The whole texture, if this is a view.
    whole: Option<Texture>,
    /// Of the whole texture.
    desc: TextureDesc<'static>,
    view: View,
    /// For a window's image: a number unique to the frame that holds it, or zero between frames.
    lease: Option<AtomicU64>,
}

impl Texture {
    pub(crate) fn new(owned: Owned, desc: &TextureDesc<'_>) -> Self {
        Self::leased(owned, desc, None)
    }

    /// An image of a window, which no frame holds yet.
    pub(crate) fn of_window(owned: Owned, desc: &TextureDesc<'_>) -> Self {
        Self::leased(owned, desc, Some(AtomicU64::new(0)))
    }

    fn leased(owned: Owned, desc: &TextureDesc<'_>, lease: Option<AtomicU64>) -> Self {
        let (view, desc) = (desc.view(), desc.label(""));
        Self(Arc::new(TextureInner { owned, whole: None, desc, view, lease }))
    }

    /// What a texel holds.
    pub fn format(&self) -> Format {
        self.0.desc.format
    }

    /// Its shape.
    pub fn dimension(&self) -> Dimension {
        self.0.view.dimension
    }

    /// The width and height of its first mip.
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.region(0).size;
        [width, height]
    }

    /// The number of layers: 6 in a cube map, 1 in a 3D texture.
    pub fn layer_count(&self) -> u32 {
        self.0.view.layers.len() as u32
    }

    /// The number of mips.
    pub fn mip_count(&self) -> u32 {
        self.0.view.mips.len() as u32
    }

    /// The samples in a texel.
    pub fn samples(&self) -> u32 {
        self.0.desc.samples
    }

    /// What it is for.
    pub fn usage(&self) -> Usage {
        self.0.desc.usage
    }

    /// The formats of a pass that draws to this texture alone.
    pub fn formats(&self) -> TargetFormats {
        TargetFormats::new([self.format()]).with_samples(self.samples())
    }

    /// All of one mip.
    pub fn region(&self, mip: u32) -> Region {
        let mut size = self.0.desc.mip_size(self.0.view.mips.start.saturating_add(mip));
        if self.dimension() != Dimension::D3 {
            size[2] = self.layer_count();
        }
        Region { mip, origin: [0; 3], size }
    }

    /// A view of one mip.
    pub fn mip(&self, mip: u32) -> Result<Self> {
        self.view(self.dimension(), mip..=mip, ..)
    }

    /// A 2D view of one layer, or of one face of a cube.
    pub fn layer(&self, layer: u32) -> Result<Self> {
        self.view(Dimension::D2, .., layer..=layer)
    }

    /// A view of some mips and layers, in any shape that they make. Only cubes give cubes.
    pub fn view(
        &self,
        dimension: Dimension,
        mips: impl RangeBounds<u32>,
        layers: impl RangeBounds<u32>,
    ) -> Result<Self> {
        let (label, within) = (self.label(), &self.0.view);
        let mips = bounded(mips, self.mip_count(), "mips", label)?;
        let layers = bounded(layers, self.layer_count(), "layers", label)?;
        ensure!(!mips.is_empty() && !layers.is_empty(), Size, "the view of {label} is empty");
        let made_as = self.0.desc.dimension;
        let is_cube = |shape| matches!(shape, Dimension::Cube | Dimension::CubeArray);
        let possible = (dimension == Dimension::D3) == (made_as == Dimension::D3)
            && (!is_cube(dimension) || is_cube(made_as))
            && (self.samples() == 1 || dimension == Dimension::D2);
        ensure!(possible, Usage, "{label} is a {made_as:?}, and has no {dimension:?} view");
        let info = self.0.owned.shared().info();
        check_layers(dimension, self.size(), layers.len() as u32, info, label)?;
        self.with_view(View {
            dimension,
            mips: within.mips.start + mips.start..within.mips.start + mips.end,
            layers: within.layers.start + layers.start..within.layers.start + layers.end,
            aspect: within.aspect,
        })
    }

    /// A view of the stencil values alone: they are what it samples, reads back and copies.
    ///
    /// As a target, it clears and discards only them, and the depth is kept. Draws test and write
    /// both, as their pipeline says.
    pub fn stencil(&self) -> Result<Self> {
        let (label, format) = (self.label(), self.format());
        ensure!(format.has_stencil(), Format, "{label} is {format:?}, which has no stencil");
        self.with_view(View { aspect: Aspect::Stencil, ..self.0.view.clone() })
    }

    /// A view of the depth alone, as [`stencil`](Self::stencil) is of the stencil values.
    pub fn depth(&self) -> Result<Self> {
        let (label, format) = (self.label(), self.format());
        ensure!(format.has_depth(), Format, "{label} is {format:?}, which has no depth");
        self.with_view(View { aspect: Aspect::Depth, ..self.0.view.clone() })
    }

    /// The backend's object. Backends build their interop on this.
    #[doc(hidden)]
    pub fn object(&self) -> Result<Object> {
        self.0.owned.object()
    }

    fn with_view(&self, view: View) -> Result<Self> {
        if view == self.0.view {
            return Ok(self.clone());
        }
        ensure!(self.0.lease.is_none(), Usage, "a window's frame has no views");
        let (whole, shared) = (self.whole(), self.0.owned.shared());
        let _messages = shared.deliver_later();
        let owned = shared.with_factory(|factory| {
            // SAFETY: the view lies inside the texture and has a shape that it allows.
            let object = unsafe { factory.create_view(&whole.object()?, &view)? };
            Ok(shared.own(object, 0, self.label().clone()))
        })?;
        let (whole, desc) = (Some(whole.clone()), self.0.desc);
        Ok(Self(Arc::new(TextureInner { owned, whole, desc, view, lease: None })))
    }

    pub(crate) fn whole(&self) -> &Self {
        self.0.whole.as_ref().unwrap_or(self)
    }

    pub(crate) fn handle(&self) -> Handle {
        self.0.owned.handle()
    }

    pub(crate) fn label(&self) -> &Label {
        self.0.owned.label()
    }

    pub(crate) fn owned(&self) -> &Owned {
        &self.0.owned
    }

    /// Its mips, layers and aspect in the whole texture.
    pub(crate) fn extent(&self) -> &View {
        &self.0.view
    }

    /// For a window's image: the number of the frame that holds it, or zero.
    pub(crate) fn lease(&self) -> Option<u64> {
        self.0.lease.as_ref().map(|lease| lease.load(Relaxed))
    }

    pub(crate) fn set_lease(&self, frame: u64) {
        if let Some(lease) = &self.0.lease {
            lease.store(frame, Relaxed);
        }
    }

    /// The format that sampling and copies see.
    pub(crate) fn aspect_format(&self) -> Format {
        if self.0.view.aspect == Aspect::Stencil { Format::Stencil8 } else { self.format() }
    }

    pub(crate) fn check_usage(&self, needed: Usage) -> Result<()> {
        let name = needed.iter_names().next().map_or("", |(name, _)| name);
        let has = self.usage().contains(needed);
        ensure!(has, Usage, "{} was made without `Usage::{name}`", self.label());
        Ok(())
    }

    /// Checks a region for a copy, and returns its size in bytes.
    pub(crate) fn check_region(&self, region: Region) -> Result<u32> {
        let (label, format, mips) = (self.label(), self.aspect_format(), self.mip_count());
        ensure!(self.0.lease.is_none(), Usage, "a window's frame can only be drawn to");
        if self.samples() > 1 {
            let resolves =
                self.0.owned.shared().info().support(self.format()).contains(FormatSupport::BLEND);
            return Err(match resolves {
                true => error!(Samples, "{label} is multisampled: resolve it to copy it"),
                false => error!(
                    Samples,
                    "{label} is multisampled {format:?}, which can be neither copied nor resolved: \
                     fetch its samples in a shader, through a `Sampler2DMs`"
                ),
            });
        }
        let Region { mip, origin, size } = region;
        ensure!(mip < mips, OutOfRange, "mip {mip} is not among the {mips} of {label}");
        let whole = self.region(mip).size;
        for axis in 0..3 {
            let (start, whole) = (u64::from(origin[axis]), u64::from(whole[axis]));
            let (end, name) = (start + u64::from(size[axis]), ["x", "y", "layer"][axis]);
            ensure!(
                end <= whole,
                OutOfRange,
                "{name} {start}..{end} is not within the {whole} of mip {mip} of {label}"
            );
            let side = if axis < 2 { format.block_side().into() } else { 1 };
            let on_blocks =
                start.is_multiple_of(side) && (end.is_multiple_of(side) || end == whole);
            ensure!(
                on_blocks,
                Alignment,
                "{name} {start}..{end} cuts through the blocks of {label}"
            );
        }
        Ok(packed_bytes(format, size) as u32)
    }

    /// Checks a region that bytes are copied into.
    pub(crate) fn check_write(&self, region: Region, bytes: usize) -> Result<()> {
        let (label, format, needed) = (self.label(), self.format(), self.check_region(region)?);
        // The APIs disagree on how depths outside 0 to 1 and single aspects are written.
        ensure!(format.is_color(), Format, "{label} is {format:?}, which only a pass can write");
        let [width, height, depth] = region.size;
        ensure!(
            bytes == needed as usize,
            Size,
            "{width}x{height}x{depth} texels of {label} take {needed} bytes, not {bytes}"
        );
        Ok(())
    }

    pub(crate) fn check_generate_mips(&self) -> Result<()> {
        self.0.owned.shared().info().check_generate_mips(self.format(), self.label())
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], view) = (self.size(), &self.0.view);
        write!(f, "{} of {width}x{height} {:?}, {view:?}", self.label(), self.format())
    }
}

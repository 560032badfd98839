//! What a pass draws to.

use std::sync::atomic::Ordering::Relaxed;

use crate::device::Shared;
use crate::error::ensure;
use crate::shader::Scalar;
use crate::{FormatSupport, Result, Texture, Usage};

/// A texture as the target of a pass: see [`Texture::clear`] and its siblings.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Attachment<'a> {
    pub(super) texture: &'a Texture,
    pub(super) load: Load,
    pub(super) store: bool,
    pub(super) resolve: Option<&'a Texture>,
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
    /// [`Texture::depth`] or [`Texture::stencil`] takes its own, and keeps the other.
    DepthStencil(f32, u8),
}

impl Texture {
    /// As a target that starts as `load` says.
    pub fn attach(&self, load: Load) -> Attachment<'_> {
        Attachment { texture: self, load, store: true, resolve: None }
    }

    /// As a target that starts as one colour.
    pub fn clear(&self, color: [f32; 4]) -> Attachment<'_> {
        self.attach(Load::Color(color))
    }

    /// As a target that starts as one depth, and a stencil value of zero.
    pub fn clear_depth(&self, depth: f32) -> Attachment<'_> {
        self.attach(Load::DepthStencil(depth, 0))
    }

    /// As a target that keeps what it holds.
    pub fn keep(&self) -> Attachment<'_> {
        self.attach(Load::Keep)
    }
}

impl<'a> Attachment<'a> {
    /// Averages its samples into `texture` when the pass ends.
    pub fn resolve(self, texture: &'a Texture) -> Self {
        Self { resolve: Some(texture), ..self }
    }

    /// Saves storing it: its contents after the pass are unspecified until it is cleared.
    pub fn discard(self) -> Self {
        Self { store: false, ..self }
    }

    pub(super) fn textures(&self) -> impl Iterator<Item = &'a Texture> + Clone + use<'a> {
        [self.texture].into_iter().chain(self.resolve)
    }

    /// Checks it alone and against the pass's `first` target.
    pub(super) fn check(&self, shared: &Shared, first: &Texture) -> Result<()> {
        for texture in self.textures() {
            shared.check_owns(&texture.0.owned)?;
            texture.check_usage(Usage::TARGET)?;
            let (label, mips) = (texture.label(), texture.mip_count());
            ensure!(mips == 1, Size, "{label} has {mips} mips: pick one with `Texture::mip`");
            let (size, wanted) = (texture.region(0).size, first.region(0).size);
            let (shape, first_shape, first) =
                (texture.dimension(), first.dimension(), first.label());
            ensure!(
                size == wanted,
                Size,
                "{label} is {size:?}, but {first} in its pass is {wanted:?}"
            );
            // OpenGL draws to layers of one kind of texture at a time.
            ensure!(
                size[2] == 1 || shape == first_shape,
                Usage,
                "{label} is a {shape:?}, but {first} in its pass is a {first_shape:?}: \
                 make them alike with `Texture::view`"
            );
            let held = texture.0.lease.as_ref().is_none_or(|lease| lease.load(Relaxed) != 0);
            ensure!(held, FrameExpired, "the frame was presented or dropped");
        }
        let (label, format, samples) =
            (self.texture.label(), self.texture.format(), self.texture.samples());
        let (wanted, first) = (first.samples(), first.label());
        ensure!(
            samples == wanted,
            Samples,
            "{label} has {samples} samples, but {first} has {wanted}"
        );
        self.check_load()?;
        if let Some(to) = self.resolve {
            let (to, to_format, one) = (to.label(), to.format(), to.samples() == 1);
            ensure!(
                samples > 1 && one,
                Samples,
                "resolving {label} to {to} needs several samples, then one"
            );
            ensure!(
                format == to_format,
                Format,
                "{label} is {format:?}, but {to} is {to_format:?}"
            );
            let averages = shared.info.support(format).contains(FormatSupport::BLEND);
            ensure!(averages, Format, "{label} is {format:?}, which cannot be resolved");
        }
        Ok(())
    }

    fn check_load(&self) -> Result<()> {
        let (label, format, load) = (self.texture.label(), self.texture.format(), self.load);
        let color = format.is_color().then(|| format.scalar());
        // The APIs convert a value that the format cannot hold in different ways.
        let bits = 8 * format.block_bytes() / format.channels();
        let (suits, in_range) = match load {
            Load::Keep | Load::Discard => (true, true),
            Load::Color(_) => (color == Some(Scalar::F32), true),
            Load::Uint(value) => {
                (color == Some(Scalar::U32), value.iter().all(|v| v.unbounded_shr(bits) == 0))
            }
            Load::Sint(value) => {
                let fits = |v: &i32| matches!(v.unbounded_shr(bits.max(1) - 1), 0 | -1);
                (color == Some(Scalar::I32), value.iter().all(fits))
            }
            Load::DepthStencil(depth, _) => (color.is_none(), (0.0..=1.0).contains(&depth)),
        };
        ensure!(suits, Format, "{label} is {format:?}, which cannot be cleared to {load:?}");
        ensure!(in_range, OutOfRange, "{load:?} is outside the range of {label}, a {format:?}");
        Ok(())
    }
}

impl<'a> AsRef<[Attachment<'a>]> for Attachment<'a> {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

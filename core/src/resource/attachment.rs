//! What a pass draws to.

use lockstride_types::Result;
use lockstride_types::shader::Scalar;

use super::texture::Texture;
use crate::desc::{FormatSupport, Load, Usage};
use crate::driver::Target;
use crate::error::ensure;
use crate::store::Shared;

/// A texture as the target of a pass: see [`Texture::clear`] and its siblings.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Attachment<'a> {
    texture: &'a Texture,
    load: Load,
    store: bool,
    resolve: Option<&'a Texture>,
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

    pub(crate) fn texture(&self) -> &'a Texture {
        self.texture
    }

    pub(crate) fn target(&self) -> Target {
        let Self { texture, load, store, resolve } = *self;
        Target { texture: texture.handle(), load, store, resolve: resolve.map(Texture::handle) }
    }

    pub(crate) fn textures(&self) -> impl Iterator<Item = &'a Texture> + Clone + use<'a> {
        [self.texture].into_iter().chain(self.resolve)
    }

    /// Checks it alone, and as target number `at` against the pass's `first`.
    pub(crate) fn check(&self, shared: &Shared, at: usize, first: &Texture) -> Result<()> {
        let (role, resolve_role) =
            (format_args!("target {at}"), format_args!("the resolve of target {at}"));
        let (label, first_label) =
            (self.texture.label().as_the(&role), first.label().as_the(&"target 0"));
        for (texture, role) in self.textures().zip([&role, &resolve_role]) {
            shared.check_owns(texture.owned())?;
            texture.check_usage(Usage::TARGET)?;
            let (label, mips) = (texture.label().as_the(role), texture.mip_count());
            ensure!(mips == 1, Size, "{label} has {mips} mips: pick one with `Texture::mip`");
            let (size, wanted) = (texture.region(0).size, first.region(0).size);
            let (shape, first_shape) = (texture.dimension(), first.dimension());
            ensure!(
                size == wanted,
                Size,
                "{label} is {size:?}, but {first_label} in its pass is {wanted:?}"
            );
            // OpenGL draws to layers of one kind of texture at a time.
            ensure!(
                size[2] == 1 || shape == first_shape,
                Usage,
                "{label} is a {shape:?}, but {first_label} in its pass is a {first_shape:?}: \
                 make them alike with `Texture::view`"
            );
            ensure!(texture.lease() != Some(0), FrameExpired, "the frame was presented or dropped");
        }
        let (format, samples, wanted) =
            (self.texture.format(), self.texture.samples(), first.samples());
        ensure!(
            samples == wanted,
            Samples,
            "{label} has {samples} samples, but {first_label} has {wanted}"
        );
        self.check_load()?;
        if let Some(to) = self.resolve {
            let (to, to_format, one) =
                (to.label().as_the(&"its resolve"), to.format(), to.samples() == 1);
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
            let averages = shared.info().support(format).contains(FormatSupport::BLEND);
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

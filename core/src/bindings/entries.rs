//! Checking the resources of a group against its fields.

use std::fmt;

use super::{Binding, GroupLayout};
use crate::buffer::Slice;
use crate::device::Shared;
use crate::driver::{BufferRange, Entry, Handle};
use crate::error::{ensure, error, within};
use crate::shader::{ResourceKind, Scalar};
use crate::{Error, Filter, FormatSupport, Result, Sampler, Texture, Usage, Wrap};

/// Receives the resources of a group.
pub struct Entries<'e, 'a>(&'e mut dyn FnMut(ResourceKind<'static>, Item<'a>));

impl<'a> Entries<'_, 'a> {
    pub(super) fn push(&mut self, kind: ResourceKind<'static>, item: Item<'a>) {
        (self.0)(kind, item);
    }
}

impl fmt::Debug for Entries<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entries").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    /// With the size of its Rust type.
    Block(Slice<'a>, usize),
    Sampled(&'a Texture, &'a Sampler),
    Image(&'a Texture),
}

/// A part of a resource that some work reads or writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    /// The handle of the whole resource, and whether it is a texture.
    pub(crate) resource: (Handle, bool),
    /// Bytes or layers.
    pub(crate) span: [u32; 2],
    pub(crate) mips: [u32; 2],
    pub(crate) writes: bool,
    /// Whether a pass could draw to it.
    pub(crate) drawable: bool,
    /// The field that binds it.
    pub(crate) field: &'static str,
}

impl Use {
    pub(crate) fn buffer(range: BufferRange, writes: bool) -> Self {
        let (resource, span) = ((range.buffer, false), [range.offset, range.offset + range.size]);
        Self { resource, span, mips: [0, 1], writes, drawable: false, field: "" }
    }

    pub(crate) fn texture(texture: &Texture, writes: bool) -> Self {
        let view = &texture.0.view;
        Self {
            resource: (texture.whole().handle(), true),
            span: [view.layers.start, view.layers.end],
            mips: [view.mips.start, view.mips.end],
            writes,
            drawable: texture.usage().contains(Usage::TARGET),
            field: "",
        }
    }

    /// The same use of only the mip and layers that a region of `texture` lies in.
    pub(crate) fn region(mut self, texture: &Texture, region: crate::Region) -> Self {
        let (mip, layer) = (self.mips[0] + region.mip, self.span[0] + region.origin[2]);
        if texture.dimension() != crate::Dimension::D3 {
            self.span = [layer, layer + region.size[2]];
        }
        Self { mips: [mip, mip + 1], ..self }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: [u32; 2], b: [u32; 2]| a[0] < b[1] && b[0] < a[1];
        self.resource == other.resource
            && meet(self.span, other.span)
            && meet(self.mips, other.mips)
    }

    pub(crate) fn conflicts(&self, other: &Self) -> bool {
        (self.writes || other.writes) && self.overlaps(other)
    }
}

/// Checks each resource that `collect` gives, and hands it to `each`.
///
/// `encoder` is whose transient data may be among them.
pub(crate) fn resolve<'a>(
    shared: &Shared,
    encoder: u64,
    layout: &GroupLayout<'static>,
    collect: &dyn Fn(&mut Entries<'_, 'a>),
    each: &mut dyn FnMut(Item<'a>, Entry, Use),
) -> Result<()> {
    let mut fields = layout.bindings.iter().flat_map(|field| (0..field.count).map(move |_| field));
    let untrue = || error!(Mismatch, "`{}` collects other resources than it lists", layout.name);
    let mut result = Ok(());
    collect(&mut Entries(&mut |kind, item| match fields.next() {
        _ if result.is_err() => {}
        Some(field) if field.kind == kind => match check(shared, encoder, field, item) {
            Ok((entry, usage)) => each(item, entry, Use { field: field.name, ..usage }),
            Err(error) => {
                let message = format!("field `{}` of `{}`: {error}", field.name, layout.name);
                result = Err(Error::new(error.kind(), message));
            }
        },
        _ => result = Err(untrue()),
    }));
    result.and_then(|()| fields.next().map_or(Ok(()), |_| Err(untrue())))
}

fn check(
    shared: &Shared,
    encoder: u64,
    field: &Binding<'_>,
    item: Item<'_>,
) -> Result<(Entry, Use)> {
    let limits = &shared.info.limits;
    match (field.kind, item) {
        (ResourceKind::Uniform(_), Item::Block(slice, size)) => {
            slice.check_owner(shared.id, encoder)?;
            check_block(slice, size, limits.uniform_alignment, "uniform_alignment")?;
            within!(limits, max_uniform_bytes, size, "the size of the block in bytes");
            let usage = Use::buffer(BufferRange { size: size as u32, ..slice.range }, false);
            // OpenGL rounds a block up like this, and buffers are padded to allow it.
            let size = (size as u32).max(1).next_multiple_of(16);
            Ok((Entry::Uniform(BufferRange { size, ..slice.range }), usage))
        }
        (ResourceKind::Storage { writable, .. }, Item::Block(slice, size)) => {
            slice.check_owner(shared.id, encoder)?;
            check_block(slice, size, limits.storage_alignment, "storage_alignment")?;
            let (size, label) = (slice.range.size, slice.label());
            within!(limits, max_storage_bytes, size, "the size of {label} in bytes");
            Ok((Entry::Storage(slice.range), Use::buffer(slice.range, writable)))
        }
        (
            ResourceKind::Sampled { dimension, scalar, shadow, multisampled },
            Item::Sampled(texture, sampler),
        ) => {
            check_texture(shared, texture, Usage::SAMPLED, dimension)?;
            let (label, samples) = (texture.label(), texture.samples());
            let wanted = if multisampled { "several" } else { "one" };
            let suits = multisampled == (samples > 1);
            ensure!(suits, Samples, "{label} has {samples} samples, but the field takes {wanted}");
            check_sampling(shared, texture, sampler, scalar, shadow)?;
            Ok((Entry::Sampled(texture.handle(), sampler.0.0.handle), Use::texture(texture, false)))
        }
        (ResourceKind::Image { dimension, format: Some(wanted), .. }, Item::Image(texture)) => {
            check_texture(shared, texture, Usage::STORAGE, dimension)?;
            let (label, format, mips) = (texture.label(), texture.format(), texture.mip_count());
            ensure!(format == wanted, Format, "{label} is {format:?}, not {wanted:?}");
            ensure!(mips == 1, Size, "{label} has {mips} mips: pick one with `Texture::mip`");
            Ok((Entry::Image(texture.handle()), Use::texture(texture, true)))
        }
        _ => unreachable!("each field type pushes the item of its kind"),
    }
}

fn check_block(slice: Slice<'_>, needed: usize, align: u32, limit: &str) -> Result<()> {
    let (BufferRange { offset, size, .. }, label) = (slice.range, slice.label());
    let enough = size as usize >= needed.max(1);
    ensure!(enough, Size, "{label} has {size} bytes, but the block takes {needed}");
    ensure!(
        offset.is_multiple_of(align),
        Alignment,
        "the slice starts at byte {offset} of {label}, but this device's `{limit}` is {align}"
    );
    Ok(())
}

fn check_texture(
    shared: &Shared,
    texture: &Texture,
    usage: Usage,
    wanted: crate::Dimension,
) -> Result<()> {
    shared.check_owns(&texture.0.owned)?;
    texture.check_usage(usage)?;
    let (label, dimension) = (texture.label(), texture.dimension());
    ensure!(dimension == wanted, Usage, "{label} is a {dimension:?}, not a {wanted:?}");
    Ok(())
}

fn check_sampling(
    shared: &Shared,
    texture: &Texture,
    sampler: &Sampler,
    scalar: Scalar,
    shadow: bool,
) -> Result<()> {
    let ((sampler, desc), label, format) = (&*sampler.0, texture.label(), texture.aspect_format());
    shared.check_owns(sampler)?;
    let holds = format.scalar();
    ensure!(
        holds == scalar,
        Format,
        "{label} is {format:?}, which gives {holds:?}, not {scalar:?}"
    );
    ensure!(!shadow || format.has_depth(), Format, "{label} is {format:?}, which has no depth");
    let (has, takes) = if shadow { ("no", "a") } else { ("a", "no") };
    let suits = shadow == desc.compare.is_some();
    ensure!(suits, Usage, "the sampler has {has} comparison, but the field takes {takes} `Shadow`");
    let filters = scalar == Scalar::F32
        && (shadow || shared.info.support(format).contains(FormatSupport::FILTER));
    ensure!(
        filters || !desc.filters().contains(&Filter::Linear),
        Format,
        "{label} is {format:?}, which cannot be filtered: use `SamplerDesc::NEAREST`"
    );
    let bordered = desc.wrap.contains(&Wrap::Border);
    ensure!(
        scalar == Scalar::F32 || !bordered,
        Format,
        "{label} holds integers, so it has no border"
    );
    Ok(())
}

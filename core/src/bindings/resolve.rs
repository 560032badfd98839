//! Checking the resources of a group against its fields.

use std::sync::Arc;

use lockstride_types::shader::{ResourceKind, Scalar};
use lockstride_types::{Binding, Dimension, Error, GroupLayout, Result};

use super::entries::{Entries, Item};
use crate::desc::{Filter, FormatSupport, SamplerDesc, Usage, Wrap};
use crate::driver::{BufferRange, Entry};
use crate::error::{ensure, error, within};
use crate::resource::{Sampler, Slice, Texture};
use crate::store::Shared;
use crate::sync::{Extent, Held};

/// Checks each resource that `collect` gives, and hands it to `each`.
///
/// `encoder` is whose transient data may be among them.
pub(crate) fn resolve<'a>(
    shared: &Arc<Shared>,
    encoder: u64,
    layout: &GroupLayout<'a>,
    collect: &dyn Fn(&mut Entries<'_, 'a>),
    each: &mut dyn FnMut(Item<'a>, Held),
) -> Result<()> {
    let fields = (0..).zip(layout.bindings);
    let mut fields = fields.flat_map(|field| (0..field.1.count).map(move |at| (field, at)));
    let untrue = || error!(Mismatch, "`{}` collects other resources than it lists", layout.name);
    let mut result = Ok(());
    collect(&mut Entries::new(&mut |kind, item| match fields.next() {
        _ if result.is_err() => {}
        Some(((binding, field), at)) if field.kind == kind => {
            match check(shared, Some(encoder), kind, item) {
                Ok((entry, extent)) => {
                    let drawable = matches!(item, Item::Texture(texture, _) if texture.usage().contains(Usage::TARGET));
                    let transient = matches!(item, Item::Block(slice, _) if slice.is_transient());
                    each(item, Held { binding, entry, extent, drawable, transient });
                }
                Err(error) => result = Err(in_field(layout, field, at, &error)),
            }
        }
        _ => result = Err(untrue()),
    }));
    result.and_then(|()| fields.next().map_or(Ok(()), |_| Err(untrue())))
}

/// Says which field, and which element of it, an error is about.
pub(super) fn in_field(
    layout: &GroupLayout<'_>,
    field: &Binding<'_>,
    at: u32,
    error: &Error,
) -> Error {
    let element = if field.count == 1 { String::new() } else { format!("[{at}]") };
    let (field, owner) = (field.name, layout.name);
    Error::new(error.kind(), format_args!("field `{field}{element}` of `{owner}`: {error}"))
}

/// Checks one resource. With no `encoder`, anyone's transient data passes.
pub(super) fn check(
    shared: &Arc<Shared>,
    encoder: Option<u64>,
    kind: ResourceKind<'_>,
    item: Item<'_>,
) -> Result<(Entry, Extent)> {
    let limits = shared.limits();
    if let Item::Block(slice, _) = item
        && (encoder.is_some() || !slice.is_transient())
    {
        slice.check_owner(shared.id(), encoder.unwrap_or(0))?;
    }
    match (kind, item) {
        (ResourceKind::Uniform(_), Item::Block(slice, size)) => {
            check_block(slice, size, limits.uniform_alignment, "uniform_alignment")?;
            within!(limits, max_uniform_bytes, size, "the size of the block in bytes");
            let extent = Extent::buffer(BufferRange { size: size as u32, ..slice.range() });
            // OpenGL rounds a block up like this, and buffers are padded to allow it.
            let size = (size as u32).max(1).next_multiple_of(16);
            Ok((Entry::Uniform(BufferRange { size, ..slice.range() }), extent))
        }
        (ResourceKind::Storage { .. }, Item::Block(slice, size)) => {
            check_block(slice, size, limits.storage_alignment, "storage_alignment")?;
            let (range, label) = (slice.range(), slice.label());
            within!(limits, max_storage_bytes, range.size, "the size of {label} in bytes");
            Ok((Entry::Storage(range), Extent::buffer(range)))
        }
        (
            ResourceKind::Sampled { dimension, scalar, shadow, multisampled },
            Item::Texture(texture, sampler),
        ) => {
            check_texture(shared, texture, Usage::SAMPLED, dimension)?;
            let (label, samples) = (texture.label(), texture.samples());
            let wanted = if multisampled { "several" } else { "one" };
            let suits = multisampled == (samples > 1);
            ensure!(suits, Samples, "{label} has {samples} samples, but the field takes {wanted}");
            let desc = sampler.map_or(&SamplerDesc::NEAREST, Sampler::desc);
            check_sampling(shared, texture, desc, scalar, shadow)?;
            let sampler = match sampler.map(Sampler::owned) {
                Some(owned) => shared.check_owns(owned).map(|()| owned.handle())?,
                None => shared.nearest_sampler()?,
            };
            Ok((Entry::Sampled(texture.handle(), sampler), Extent::texture(texture)))
        }
        (
            ResourceKind::Image { dimension, scalar, format: wanted },
            Item::Texture(texture, None),
        ) => {
            check_texture(shared, texture, Usage::STORAGE, dimension)?;
            let (label, format, mips) = (texture.label(), texture.format(), texture.mip_count());
            let wanted = wanted.unwrap_or(format);
            ensure!(format == wanted, Format, "{label} is {format:?}, not {wanted:?}");
            check_scalar(texture, scalar)?;
            ensure!(mips == 1, Size, "{label} has {mips} mips: pick one with `Texture::mip`");
            Ok((Entry::Image(texture.handle()), Extent::texture(texture)))
        }
        (_, Item::Unset) => Err(error!(Missing, "nothing is bound to it: call `set`")),
        (ResourceKind::Sampled { .. }, _) => {
            Err(error!(Mismatch, "it takes a texture, not a buffer"))
        }
        (ResourceKind::Image { .. }, _) => {
            Err(error!(Mismatch, "it is an image, and takes a texture alone"))
        }
        (_, Item::Texture(..)) => Err(error!(Mismatch, "it is a block, and takes a buffer")),
    }
}

fn check_block(slice: Slice<'_>, needed: usize, align: u32, limit: &str) -> Result<()> {
    let (BufferRange { offset, size, .. }, label) = (slice.range(), slice.label());
    let enough = size as usize >= needed.max(1);
    ensure!(enough, Size, "{label} has {size} bytes, but the block takes at least {needed}");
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
    wanted: Dimension,
) -> Result<()> {
    shared.check_owns(texture.owned())?;
    texture.check_usage(usage)?;
    let (label, dimension) = (texture.label(), texture.dimension());
    ensure!(dimension == wanted, Usage, "{label} is a {dimension:?}, not a {wanted:?}");
    Ok(())
}

fn check_scalar(texture: &Texture, wanted: Scalar) -> Result<()> {
    let (label, format) = (texture.label(), texture.aspect_format());
    let holds = format.scalar();
    ensure!(
        holds == wanted,
        Format,
        "{label} is {format:?}, which gives {holds:?}, not {wanted:?}"
    );
    Ok(())
}

fn check_sampling(
    shared: &Shared,
    texture: &Texture,
    desc: &SamplerDesc,
    scalar: Scalar,
    shadow: bool,
) -> Result<()> {
    check_scalar(texture, scalar)?;
    let (label, format) = (texture.label(), texture.aspect_format());
    ensure!(!shadow || format.has_depth(), Format, "{label} is {format:?}, which has no depth");
    let (has, takes) = if shadow { ("no", "a") } else { ("a", "no") };
    let suits = shadow == desc.compare.is_some();
    ensure!(suits, Usage, "the sampler has {has} comparison, but the field takes {takes} `Shadow`");
    let filters = scalar == Scalar::F32
        && (shadow || shared.info().support(format).contains(FormatSupport::FILTER));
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

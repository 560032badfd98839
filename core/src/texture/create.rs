//! Making and filling textures.

use super::desc::packed_bytes;
use super::{Region, Texture, TextureDesc};
use crate::buffer::bytes_of;
use crate::device::DeliverOnDrop;
use crate::driver::{Object, Op};
use crate::encoder::{Contents, PIECE_BYTES};
use crate::error::{Label, ensure};
use crate::{DeviceInfo, Format, FormatSupport, Loader, Result, Upload};

impl Loader {
    /// Makes a texture of zeros.
    pub fn texture(&self, desc: &TextureDesc<'_>) -> Result<Texture> {
        self.raw_texture(desc, None)
    }

    /// Makes a texture from tightly packed texels, top row first and layer after layer.
    ///
    /// `data` holds every mip, largest first, or only the largest: the rest are then generated.
    pub fn texture_with<T: Upload>(&self, desc: &TextureDesc<'_>, data: &[T]) -> Result<Texture> {
        self.raw_texture(desc, Some(bytes_of(data)))
    }

    /// Makes a texture of a backend's object. Backends build their interop on this.
    ///
    /// # Safety
    ///
    /// `object` is an initialised texture of this device's backend, as `desc` describes it.
    pub unsafe fn adopt_texture(
        &self,
        desc: &TextureDesc<'_>,
        object: impl FnOnce() -> Result<Object>,
    ) -> Result<Texture> {
        let (shared, label) = (&self.shared, Label::new(&"texture", desc.label));
        desc.check(&shared.info, &label)?;
        let object = object()?;
        shared.with_factory(|_| Ok(Texture::new(shared.own(object, label), desc, None)))
    }

    fn raw_texture(&self, desc: &TextureDesc<'_>, data: Option<&[u8]>) -> Result<Texture> {
        let (shared, label) = (&self.shared, Label::new(&"texture", desc.label));
        let bytes = desc.check(&shared.info, &label)?;
        let (given_mips, contents) = match data {
            Some(data) => (
                mips_in(data, desc, bytes, &shared.info, &label)?,
                Contents { bytes: data, size: data.len() as u32 },
            ),
            None => (0, Contents::NONE),
        };
        let zero = data.is_none();
        let _messages = DeliverOnDrop(&shared.messages);
        shared.with_factory(|factory| {
            // SAFETY: the description is checked.
            let create = || unsafe { factory.create_texture(desc, zero) };
            let object = shared.trimming_if_needed(factory, create)?;
            let (texture, mut offset) = (object.handle, 0);
            let copies = desc.pieces(given_mips, PIECE_BYTES).map(|(region, size)| {
                let from = Contents::part(offset, size);
                offset += size;
                Op::CopyToTexture { from, to: texture, region }
            });
            let mips = (!zero && given_mips < desc.mips).then_some(Op::GenerateMips(texture));
            let steps = [Op::InitTexture { texture, zero }].into_iter().chain(copies).chain(mips);
            let owned = contents.upload(shared, factory, steps)?.own(shared, object, bytes, label);
            Ok(Texture::new(owned, desc, None))
        })
    }
}

impl TextureDesc<'_> {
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
}

/// How many mips `data` holds, given that all of them take `all` bytes.
fn mips_in(
    data: &[u8],
    desc: &TextureDesc<'_>,
    all: u32,
    info: &DeviceInfo,
    label: &Label,
) -> Result<u32> {
    let (format, given, first) = (desc.format, data.len() as u64, desc.mip_bytes(0));
    ensure!(format.is_color(), Format, "{label} is {format:?}, which only a pass can write");
    ensure!(desc.samples == 1, Samples, "{label} is multisampled, so only a pass can write it");
    if given == u64::from(all) {
        return Ok(desc.mips);
    }
    ensure!(desc.mips > 1, Size, "{label} takes {all} bytes, not {given}");
    ensure!(given == first, Size, "{label} takes {first} bytes, or {all} with mips, not {given}");
    check_generate_mips(info, format, label)?;
    Ok(1)
}

pub(super) fn check_generate_mips(info: &DeviceInfo, format: Format, label: &Label) -> Result<()> {
    let able = info.support(format).contains(FormatSupport::GENERATE_MIPS);
    ensure!(able, Format, "mips cannot be generated for {format:?}, the format of {label}");
    Ok(())
}

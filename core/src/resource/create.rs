//! Making and filling textures.

use lockstride_types::Result;

use super::texture::Texture;
use crate::desc::{DeviceInfo, TextureDesc};
use crate::driver::Op;
use crate::error::{Label, ensure};
use crate::work::{Contents, PIECE_BYTES, Supplies};

impl Texture {
    /// `data` is `None` for zeros.
    pub(crate) fn create(
        supplies: &Supplies,
        desc: &TextureDesc<'_>,
        data: Option<&[u8]>,
    ) -> Result<Self> {
        let (shared, label) = (supplies.shared(), Label::new(&"texture", desc.label));
        let bytes = desc.check(shared.info(), &label)?;
        let (given_mips, contents) = match data {
            Some(data) => (
                mips_in(data, desc, bytes, shared.info(), &label)?,
                Contents { bytes: data, size: data.len() as u32 },
            ),
            None => (0, Contents::NONE),
        };
        let zero = data.is_none();
        shared.with_factory(|factory| {
            // SAFETY: the description is checked.
            let create = || unsafe { factory.create_texture(desc, zero) };
            let object = supplies.allocate(factory, create)?;
            let (texture, mut offset) = (object.handle, 0);
            let copies = desc.pieces(given_mips, PIECE_BYTES).map(|(region, size)| {
                let from = Contents::part(offset, size);
                offset += size;
                Op::CopyToTexture { from, to: texture, region }
            });
            let mips = (!zero && given_mips < desc.mips).then_some(Op::GenerateMips(texture));
            let steps = [Op::InitTexture { texture, zero }].into_iter().chain(copies).chain(mips);
            supplies.uploads().add(factory, contents, steps)?;
            Ok(Self::new(shared.own(object, bytes, label), desc))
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
    info.check_generate_mips(format, label)?;
    Ok(1)
}

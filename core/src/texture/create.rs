//! Making and filling textures.

use super::{Region, Texture, TextureDesc};
use crate::buffer::bytes_of;
use crate::driver::{BufferRange, Object, Op};
use crate::encoder::Staged;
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
        let (staged_mips, staged_bytes) = match data {
            Some(data) => (mips_in(data, desc, bytes, &shared.info, &label)?, data.len() as u32),
            // Neither API can clear a compressed texture.
            None if desc.format.is_compressed() => (desc.mips, bytes),
            None => (0, 0),
        };
        shared.with_factory(|factory| {
            // SAFETY: the description is checked.
            let object = unsafe { factory.create_texture(desc)? };
            let texture = object.handle;
            let zeros = vec![0; if data.is_none() { staged_bytes as usize } else { 0 }];
            let staged = Staged::new(shared, factory, data.unwrap_or(&zeros), staged_bytes)?;
            let mut state = shared.state();
            let uploads = state.uploads(shared);
            let mut from = (staged_mips > 0).then(|| staged.place(uploads, factory)).transpose()?;
            uploads.upload(Op::InitTexture { texture, zero: from.is_none() });
            if let Some(BufferRange { buffer, offset, .. }) = &mut from {
                for mip in 0..staged_mips {
                    let size = desc.mip_bytes(mip) as u32;
                    let from = BufferRange { buffer: *buffer, offset: *offset, size };
                    let region = Region { mip, origin: [0; 3], size: desc.mip_size(mip) };
                    uploads.upload(Op::CopyToTexture { from, to: texture, region });
                    *offset += size;
                }
                if staged_mips < desc.mips {
                    uploads.upload(Op::GenerateMips(texture));
                }
            }
            Ok(Texture::new(state.own(shared, object, bytes, label), desc, None))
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

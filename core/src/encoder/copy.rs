//! Writes and copies. They run in recorded order with the passes around them.

use lockstride_types::Result;

use super::open::Encoder;
use super::recording::Recording;
use crate::desc::{Aspect, Region};
use crate::driver::{BufferRange, Op};
use crate::error::ensure;
use crate::resource::{Buffer, Data, Slice, Texture, Upload, bytes_of};
use crate::sync::{Extent, Use};

impl Encoder {
    /// Writes `data` over the start of `buffer`. Slice the buffer to write elsewhere.
    pub fn write_buffer<T: Upload>(&mut self, buffer: &Buffer<T>, data: &[T]) -> Result<()> {
        let (recording, to, bytes) = (self.recording(), buffer.as_slice(), bytes_of(data));
        check_destination(recording, to, bytes.len(), size_of::<T>())?;
        let from = recording.stage(bytes)?;
        copy_bytes(recording, from, to.range(), false);
        Ok(())
    }

    /// Copies all of `from` over the start of `to`. They must not overlap.
    pub fn copy_buffer<T>(&mut self, from: impl Data<Element = T>, to: &Buffer<T>) -> Result<()> {
        let (recording, from, to) = (self.recording(), from.as_slice(), to.as_slice());
        recording.check_slice(from)?;
        check_destination(recording, to, from.range().size as usize, size_of::<T>())?;
        let written = Extent::buffer(BufferRange { size: from.range().size, ..to.range() });
        let apart = !written.overlaps(&Extent::buffer(from.range()));
        ensure!(apart, Hazard, "the two ends of the copy overlap in {}", to.label());
        copy_bytes(recording, from.range(), to.range(), true);
        Ok(())
    }

    /// Writes tightly packed texels, top row first, over all layers of the first mip.
    pub fn write_texture<T: Upload>(&mut self, texture: &Texture, data: &[T]) -> Result<()> {
        self.write_region(texture, texture.region(0), data)
    }

    /// Writes tightly packed texels over a region.
    pub fn write_region<T: Upload>(
        &mut self,
        texture: &Texture,
        region: Region,
        data: &[T],
    ) -> Result<()> {
        let (recording, bytes) = (self.recording(), bytes_of(data));
        recording.check_owns(texture.owned())?;
        texture.check_write(region, bytes.len())?;
        let from = recording.stage(bytes)?;
        copy_to_texture(recording, from, texture, region);
        Ok(())
    }

    /// Copies tightly packed texels from a buffer over a region.
    pub fn copy_buffer_to_texture(
        &mut self,
        from: impl Data,
        to: &Texture,
        region: Region,
    ) -> Result<()> {
        let (recording, from) = (self.recording(), from.as_slice());
        check_texel_buffer(recording, from, to)?;
        to.check_write(region, from.range().size as usize)?;
        copy_to_texture(recording, from.range(), to, region);
        Ok(())
    }

    /// Copies a region over the start of a buffer, as tightly packed texels.
    pub fn copy_texture_to_buffer<T>(
        &mut self,
        from: &Texture,
        region: Region,
        to: &Buffer<T>,
    ) -> Result<()> {
        let (recording, to) = (self.recording(), to.as_slice());
        check_texel_buffer(recording, to, from)?;
        let size = from.check_region(region)?;
        check_destination(recording, to, size as usize, 1)?;
        copy_from_texture(recording, from, region, BufferRange { size, ..to.range() });
        Ok(())
    }

    /// Copies all layers of the first mip to a texture of the same format and size.
    pub fn copy_texture(&mut self, from: &Texture, to: &Texture) -> Result<()> {
        self.copy_region(from, from.region(0), to, to.region(0))
    }

    /// Copies between equally large regions of textures with the same format. Within one texture,
    /// they must be in different mips or layers.
    ///
    /// If either is a view from [`Texture::depth`] or [`Texture::stencil`], only that is copied.
    pub fn copy_region(
        &mut self,
        from: &Texture,
        region: Region,
        to: &Texture,
        to_region: Region,
    ) -> Result<()> {
        let recording = self.recording();
        for (texture, region) in [(from, region), (to, to_region)] {
            recording.check_owns(texture.owned())?;
            texture.check_region(region)?;
        }
        let (a, b) = (from.label().as_the(&"the source"), to.label().as_the(&"the destination"));
        let (format, to_format, size, to_size) =
            (from.format(), to.format(), region.size, to_region.size);
        ensure!(format == to_format, Format, "{a} is {format:?}, but {b} is {to_format:?}");
        let aspect = match (from.extent().aspect, to.extent().aspect) {
            (Aspect::DepthStencil, aspect) | (aspect, Aspect::DepthStencil) => aspect,
            (read, written) => {
                ensure!(read == written, Format, "the copy reads {read:?}, but writes {written:?}");
                read
            }
        };
        ensure!(
            size == to_size,
            Size,
            "the region of {a} is {size:?}, but that of {b} is {to_size:?}"
        );
        if size.contains(&0) {
            return Ok(());
        }
        let apart = !Extent::region(from, region).overlaps(&Extent::region(to, to_region));
        ensure!(apart, Hazard, "the copy reads and writes one mip and layer of {}", from.label());
        recording.copy(
            Op::CopyTexture { from: from.handle(), region, to: to.handle(), to_region, aspect },
            &[Use::Read(Extent::copied(from, region)), Use::Write(Extent::copied(to, to_region))],
        );
        Ok(())
    }

    /// Fills each mip but the first by filtering the one before.
    pub fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        let recording = self.recording();
        recording.check_owns(texture.owned())?;
        texture.check_generate_mips()?;
        if texture.mip_count() > 1 {
            recording
                .copy(Op::GenerateMips(texture.handle()), &[Use::Write(Extent::texture(texture))]);
        }
        Ok(())
    }
}

fn check_destination(
    recording: &Recording,
    to: Slice<'_>,
    bytes: usize,
    stride: usize,
) -> Result<()> {
    recording.check_slice(to)?;
    let (given, room, label) = (bytes / stride, to.range().size as usize / stride, to.label());
    let unit = if stride == 1 { "bytes" } else { "elements" };
    ensure!(given <= room, OutOfRange, "{given} {unit} do not fit in the {room} of {label}");
    Ok(())
}

fn check_texel_buffer(recording: &Recording, buffer: Slice<'_>, texture: &Texture) -> Result<()> {
    recording.check_slice(buffer)?;
    recording.check_owns(texture.owned())?;
    let (format, offset, label) = (texture.format(), buffer.range().offset, buffer.label());
    let align = if format.is_color() { format.block_bytes() } else { 4 };
    let aligned = offset.is_multiple_of(align);
    ensure!(
        aligned,
        Alignment,
        "{format:?} texels need a multiple of {align}, not byte {offset} of {label}"
    );
    Ok(())
}

/// Staged bytes are written by nothing, so `track_source` is off for them.
pub(super) fn copy_bytes(
    recording: &mut Recording,
    from: BufferRange,
    to: BufferRange,
    track_source: bool,
) {
    if from.size > 0 {
        let uses = [
            Use::Write(Extent::buffer(BufferRange { size: from.size, ..to })),
            Use::Read(Extent::buffer(from)),
        ];
        let op = Op::CopyBuffer { from, to: to.buffer, offset: to.offset };
        recording.copy(op, &uses[..1 + usize::from(track_source)]);
    }
}

fn copy_to_texture(recording: &mut Recording, from: BufferRange, to: &Texture, region: Region) {
    if from.size > 0 {
        let uses = [Use::Read(Extent::buffer(from)), Use::Write(Extent::copied(to, region))];
        recording.copy(Op::CopyToTexture { from, to: to.handle(), region }, &uses);
    }
}

pub(super) fn copy_from_texture(
    recording: &mut Recording,
    from: &Texture,
    region: Region,
    to: BufferRange,
) {
    if to.size > 0 {
        let uses = [Use::Read(Extent::copied(from, region)), Use::Write(Extent::buffer(to))];
        recording.copy(Op::CopyFromTexture { from: from.handle(), region, to }, &uses);
    }
}

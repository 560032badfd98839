//! Writes and copies. They run in recorded order with the passes around them.

use super::{Encoder, Recording};
use crate::bindings::Use;
use crate::buffer::{Slice, bytes_of};
use crate::driver::{BufferRange, Op};
use crate::error::ensure;
use crate::{Aspect, Buffer, Data, Region, Result, Texture, Upload};

impl Encoder {
    /// Writes `data` over the start of `buffer`. Slice the buffer to write elsewhere.
    pub fn write_buffer<T: Upload>(&mut self, buffer: &Buffer<T>, data: &[T]) -> Result<()> {
        let (recording, to, bytes) = (self.recording(), buffer.as_slice(), bytes_of(data));
        recording.check_destination(to, bytes.len(), size_of::<T>())?;
        let from = recording.stage(bytes, 16)?;
        recording.copy_bytes(from, to.range, false);
        Ok(())
    }

    /// Copies all of `from` over the start of `to`. They must not overlap.
    pub fn copy_buffer<T>(&mut self, from: impl Data<Element = T>, to: &Buffer<T>) -> Result<()> {
        let (recording, from, to) = (self.recording(), from.as_slice(), to.as_slice());
        from.check_owner(recording.device, recording.id)?;
        recording.check_destination(to, from.range.size as usize, size_of::<T>())?;
        let written = Use::buffer(BufferRange { size: from.range.size, ..to.range }, true);
        let apart = !written.overlaps(&Use::buffer(from.range, false));
        ensure!(apart, Hazard, "the two ends of the copy overlap in {}", to.label());
        recording.copy_bytes(from.range, to.range, true);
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
        recording.shared.check_owns(&texture.0.owned)?;
        texture.check_write(region, bytes.len())?;
        let from = recording.stage(bytes, 16)?;
        recording.copy_to_texture(from, texture, region);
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
        recording.check_texel_buffer(from, to)?;
        to.check_write(region, from.range.size as usize)?;
        recording.copy_to_texture(from.range, to, region);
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
        recording.check_texel_buffer(to, from)?;
        let size = from.check_region(region)?;
        recording.check_destination(to, size as usize, 1)?;
        recording.copy_from_texture(from, region, BufferRange { size, ..to.range });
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
            recording.shared.check_owns(&texture.0.owned)?;
            texture.check_region(region)?;
        }
        let (a, b) = (from.label(), to.label());
        let (format, to_format, size, to_size) =
            (from.format(), to.format(), region.size, to_region.size);
        ensure!(format == to_format, Format, "{a} is {format:?}, but {b} is {to_format:?}");
        let aspect = match (from.0.view.aspect, to.0.view.aspect) {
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
        let uses = [
            Use::texture(from, false).region(from, region),
            Use::texture(to, true).region(to, to_region),
        ];
        ensure!(
            !uses[0].overlaps(&uses[1]),
            Hazard,
            "the copy reads and writes one mip and layer of {a}"
        );
        recording.copy(
            Op::CopyTexture { from: from.handle(), region, to: to.handle(), to_region, aspect },
            &[copied(from, region, false), copied(to, to_region, true)],
        );
        Ok(())
    }

    /// Fills each mip but the first by filtering the one before.
    pub fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        let recording = self.recording();
        recording.shared.check_owns(&texture.0.owned)?;
        texture.check_generate_mips()?;
        if texture.mip_count() > 1 {
            recording.copy(Op::GenerateMips(texture.handle()), &[Use::texture(texture, true)]);
        }
        Ok(())
    }
}

/// What a copy must not share with others that have no barrier between them.
fn copied(texture: &Texture, region: Region, writes: bool) -> Use {
    // Vulkan's validation layer sees hazards between different mips or layers of a compressed one.
    match texture.format().is_compressed() {
        true => Use::texture(texture.whole(), writes),
        false => Use::texture(texture, writes).region(texture, region),
    }
}

impl Recording {
    fn check_destination(&self, to: Slice<'_>, bytes: usize, stride: usize) -> Result<()> {
        to.check_owner(self.device, self.id)?;
        let (given, room, label) = (bytes / stride, to.range.size as usize / stride, to.label());
        let unit = if stride == 1 { "bytes" } else { "elements" };
        ensure!(given <= room, OutOfRange, "{given} {unit} do not fit in the {room} of {label}");
        Ok(())
    }

    fn check_texel_buffer(&self, buffer: Slice<'_>, texture: &Texture) -> Result<()> {
        buffer.check_owner(self.device, self.id)?;
        self.shared.check_owns(&texture.0.owned)?;
        let (format, offset, label) = (texture.format(), buffer.range.offset, buffer.label());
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
    pub(super) fn copy_bytes(&mut self, from: BufferRange, to: BufferRange, track_source: bool) {
        if from.size > 0 {
            let uses = [
                Use::buffer(BufferRange { size: from.size, ..to }, true),
                Use::buffer(from, false),
            ];
            let op = Op::CopyBuffer { from, to: to.buffer, offset: to.offset };
            self.copy(op, &uses[..1 + usize::from(track_source)]);
        }
    }

    fn copy_to_texture(&mut self, from: BufferRange, to: &Texture, region: Region) {
        if from.size > 0 {
            let uses = [Use::buffer(from, false), copied(to, region, true)];
            self.copy(Op::CopyToTexture { from, to: to.handle(), region }, &uses);
        }
    }

    pub(super) fn copy_from_texture(&mut self, from: &Texture, region: Region, to: BufferRange) {
        if to.size > 0 {
            let uses = [copied(from, region, false), Use::buffer(to, true)];
            self.copy(Op::CopyFromTexture { from: from.handle(), region, to }, &uses);
        }
    }
}

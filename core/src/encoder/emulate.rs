//! Draws that some backend cannot make as they are. Each becomes a draw of transient indices.
//!
//! - Vulkan has no line loop, so both backends draw a closed strip.
//! - Without indices, `gl_BaseVertex` is the first vertex on Vulkan and zero on OpenGL. Both get
//!   indices, and so zero.
//! - Some devices read no `u8` indices.
//!
//! Indices that live on the GPU are copied ahead of the pass, which cannot have written them.

use super::Recording;
use crate::bindings::Use;
use crate::buffer::Slice;
use crate::driver::{BufferRange, Command, DrawCall, Op, Work};
use crate::error::within;
use crate::pipeline::RawPipeline;
use crate::{IndexType, Result};

impl Recording {
    pub(super) fn draw_emulated(
        &mut self,
        pipeline: &RawPipeline,
        indices: Option<(Slice<'_>, IndexType)>,
        call: DrawCall,
    ) -> Result<()> {
        if pipeline.closes_loop && call.count < 2 {
            // One vertex makes no line, so the draw is left out, and its streams with it.
            self.unbind_streams(pipeline);
            return Ok(());
        }
        let (range, ty) = match indices {
            None if !pipeline.closes_loop && call.first == 0 => {
                self.command(Command::Draw(call));
                return Ok(());
            }
            None => (self.count_up(call, pipeline.closes_loop)?, IndexType::U32),
            Some((slice, ty)) => {
                self.hazards.check_read(slice)?;
                let (offset, size) = (call.first * ty.size(), call.count * ty.size());
                let mut range = BufferRange { offset, size, ..slice.range };
                if pipeline.closes_loop {
                    range = self.close_loop(range, ty)?;
                }
                let readable = self.readable(range, ty, pipeline.restarts)?;
                self.hazards.note_unlisted(slice);
                readable
            }
        };
        self.bind_indices(self.own_slice(range), ty)?;
        let (first, count) = (range.offset / ty.size(), range.size / ty.size());
        self.command(Command::DrawIndexed(DrawCall { first, count, ..call }));
        Ok(())
    }

    pub(super) fn own_slice(&self, range: BufferRange) -> Slice<'static> {
        Slice { range, owner: self.id, buffer: None }
    }

    /// The indices of the call's vertices, and the first again if `closed`.
    fn count_up(&mut self, call: DrawCall, closed: bool) -> Result<BufferRange> {
        let indices = (call.first..call.first + call.count).chain(closed.then_some(call.first));
        let (range, memory) =
            self.index_room(4 * (u64::from(call.count) + u64::from(closed)), 4)?;
        for (position, index) in indices.enumerate() {
            // SAFETY: there is room for each index.
            unsafe { memory.cast::<u32>().add(position).write_unaligned(index) };
        }
        Ok(range)
    }

    fn close_loop(&mut self, from: BufferRange, ty: IndexType) -> Result<BufferRange> {
        let (to, _) = self.index_room(u64::from(from.size + ty.size()), 4)?;
        let first = BufferRange { size: ty.size(), ..from };
        for (from, offset) in [(from, to.offset), (first, to.offset + from.size)] {
            self.copy(Op::CopyBuffer { from, to: to.buffer, offset }, &[Use::buffer(from, false)]);
        }
        Ok(to)
    }

    /// The same indices in a type that the device reads.
    pub(super) fn readable(
        &mut self,
        from: BufferRange,
        ty: IndexType,
        restart: bool,
    ) -> Result<(BufferRange, IndexType)> {
        if !self.must_widen(ty) {
            return Ok((from, ty));
        }
        let (limits, bytes) = (self.shared.info.limits, 2 * u64::from(from.size));
        within!(limits, max_storage_bytes, bytes + 512, "the size of the widened `u8` indices");
        let (to, _) = self.index_room(bytes.next_multiple_of(4), limits.storage_alignment)?;
        self.barrier(Work::Compute);
        self.list.ops.push(Op::WidenIndices { from, to, restart });
        Ok((BufferRange { size: bytes as u32, ..to }, IndexType::U16))
    }

    fn index_room(&mut self, bytes: u64, align: u32) -> Result<super::arena::Room> {
        within!(
            self.shared.info.limits,
            max_resource_bytes,
            bytes,
            "the size of the draw's indices"
        );
        self.reserve(bytes as u32, align)
    }
}

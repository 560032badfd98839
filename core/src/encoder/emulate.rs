//! Draws that some backend cannot make as they are. Each becomes a draw of transient indices.
//!
//! - Vulkan has no line loop, so both backends draw a closed strip.
//! - Without indices, `gl_BaseVertex` is the first vertex on Vulkan and zero on OpenGL. Both get
//!   indices, and so zero.
//! - Some devices read no `u8` indices.
//!
//! Indices that live on the GPU are copied ahead of the pass, which cannot have written them.

use lockstride_types::{IndexType, Result};

use super::binder::Binder;
use super::recording::Recording;
use crate::driver::{BufferRange, Command, DrawCall, Op, Work};
use crate::error::within;
use crate::pipeline::RawPipeline;
use crate::resource::Slice;
use crate::sync::{Extent, Use};
use crate::work::Room;

/// Makes any draw, as it is if it can. The streams are bound, and `call` is checked and not empty.
pub(super) fn draw_emulated(
    binder: &mut Binder,
    pipeline: &RawPipeline,
    indices: Option<(Slice<'_>, IndexType)>,
    call: DrawCall,
) -> Result<()> {
    indices.map_or(Ok(()), |(slice, _)| binder.recording().check_slice(slice))?;
    if pipeline.closes_loop && call.count < 2 {
        // One vertex makes no line, so the draw is left out, and its streams with it.
        binder.unbind_streams(pipeline);
        return Ok(());
    }
    let (range, ty) = match indices {
        None if !pipeline.closes_loop && (call.first == 0 || !pipeline.reads_base_vertex) => {
            binder.recording_mut().command(Command::Draw(call));
            return Ok(());
        }
        None => (count_up(binder.recording_mut(), call, pipeline.closes_loop)?, IndexType::U32),
        Some((slice, ty)) => {
            binder.check_read(slice)?;
            let (offset, size) = (call.first * ty.size(), call.count * ty.size());
            let mut range = BufferRange { offset, size, ..slice.range() };
            if pipeline.closes_loop {
                range = close_loop(binder.recording_mut(), range, ty)?;
            }
            let readable = readable(binder, range, ty, pipeline.restarts)?;
            binder.note_unlisted(slice);
            readable
        }
    };
    binder.bind_indices(Slice::transient(range, binder.recording().id()), ty)?;
    let (first, count) = (range.offset / ty.size(), range.size / ty.size());
    binder.recording_mut().command(Command::DrawIndexed(DrawCall { first, count, ..call }));
    Ok(())
}

/// The indices of the call's vertices, and the first again if `closed`.
fn count_up(recording: &mut Recording, call: DrawCall, closed: bool) -> Result<BufferRange> {
    let indices = (call.first..call.first + call.count).chain(closed.then_some(call.first));
    let (range, memory) =
        index_room(recording, 4 * (u64::from(call.count) + u64::from(closed)), 4)?;
    for (position, index) in indices.enumerate() {
        // SAFETY: there is room for each index.
        unsafe { memory.cast::<u32>().add(position).write_unaligned(index) };
    }
    Ok(range)
}

fn close_loop(recording: &mut Recording, from: BufferRange, ty: IndexType) -> Result<BufferRange> {
    let (to, _) = index_room(recording, u64::from(from.size + ty.size()), 4)?;
    let first = BufferRange { size: ty.size(), ..from };
    for (from, offset) in [(from, to.offset), (first, to.offset + from.size)] {
        let op = Op::CopyBuffer { from, to: to.buffer, offset };
        recording.copy(op, &[Use::Read(Extent::buffer(from))]);
    }
    Ok(to)
}

/// The same indices in a type that the device reads.
pub(super) fn readable(
    binder: &mut Binder,
    from: BufferRange,
    ty: IndexType,
    restart: bool,
) -> Result<(BufferRange, IndexType)> {
    if !binder.must_widen(ty) {
        return Ok((from, ty));
    }
    let recording = binder.recording_mut();
    let (limits, bytes) = (*recording.shared().limits(), 2 * u64::from(from.size));
    within!(limits, max_storage_bytes, bytes + 512, "the size of the widened `u8` indices");
    let (to, _) = index_room(recording, bytes.next_multiple_of(4), limits.storage_alignment)?;
    recording.step(Work::Compute, Op::WidenIndices { from, to, restart });
    Ok((BufferRange { size: bytes as u32, ..to }, IndexType::U16))
}

fn index_room(recording: &mut Recording, bytes: u64, align: u32) -> Result<Room> {
    within!(
        recording.shared().limits(),
        max_resource_bytes,
        bytes,
        "the size of the draw's indices"
    );
    recording.reserve(bytes as u32, align)
}

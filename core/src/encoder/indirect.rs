//! Many draws in one call.

use lockstride_types::{IndexType, Result};

use super::args::{DrawArgs, DrawIndexedArgs};
use super::binder::Binder;
use super::draw::{Bound, Source};
use super::emulate::{draw_emulated, readable};
use super::geometry::{Geometry, Part};
use super::recording::Recording;
use crate::desc::Capabilities;
use crate::driver::{BufferRange, Command, DrawCall};
use crate::error::{ensure, within};
use crate::pipeline::RawPipeline;
use crate::program::Program;
use crate::resource::{Data, Slice};

impl<P: Program> Bound<'_, P> {
    /// Draws many parts of the same buffers in one driver call.
    ///
    /// A shader tells them apart by `gl_DrawID`, or reads per-draw data from a per-instance stream:
    /// give part `i` the instances `i..i + 1`. If one part is out of range, none is drawn.
    #[inline]
    pub fn draw_many<Parts>(
        &mut self,
        geometry: impl Geometry<P::Input>,
        parts: Parts,
    ) -> Result<&mut Self>
    where
        Parts: IntoIterator<Item = Part, IntoIter: ExactSizeIterator>,
    {
        let (source, parts) = (self.multi_source(&geometry, "each part")?, parts.into_iter());
        let ((binder, pipeline), indices) = (self.parts(), source.indices());
        let limits = binder.recording().shared().limits();
        if pipeline.reads_draw_id {
            let count = parts.len();
            within!(
                limits,
                max_indirect_draws,
                count,
                "the number of parts that `gl_DrawID` counts"
            );
        }
        let indexed = indices.is_some();
        let stride = args_size(indexed);
        let size = (parts.len() as u64).saturating_mul(stride.into());
        within!(limits, max_resource_bytes, size, "the size of the parts");
        let emulated = match indices {
            Some((_, ty)) => binder.must_widen(ty),
            None => pipeline.reads_base_vertex,
        };
        if emulated || pipeline.closes_loop {
            return self.draw_each(&geometry, source, parts);
        }
        let (mut args, mut next) = binder.recording_mut().reserve(size as u32, 4)?;
        let (mut written, mut any) = (0, false);
        for part in parts.take((args.size / stride) as usize) {
            let DrawCall { first, count, base_vertex, first_instance, instances } =
                source.call(part)?;
            // SAFETY: there is room for as many parts as are taken.
            unsafe {
                if indexed {
                    next.cast::<[u32; 5]>().write_unaligned([
                        count,
                        instances,
                        first,
                        base_vertex as u32,
                        first_instance,
                    ]);
                } else {
                    next.cast::<[u32; 4]>().write_unaligned([
                        count,
                        instances,
                        first,
                        first_instance,
                    ]);
                }
                next = next.add(stride as usize);
            }
            written += stride;
            any |= count > 0 && instances > 0;
        }
        args.size = written;
        if any {
            self.bind_streams(&geometry)?;
            if let Some((slice, ty)) = indices {
                let bound = self.parts().0.bind_indices(slice, ty);
                self.unbind_if_failed(bound)?;
            }
            draw_from(self.parts().0, args, indexed);
        }
        Ok(self)
    }

    /// Makes one draw for each element of `args`, which the GPU may have written.
    pub fn draw_indirect(
        &mut self,
        vertices: impl Geometry<P::Input>,
        args: impl Data<Element = DrawArgs>,
    ) -> Result<&mut Self> {
        self.indirect(&vertices, args.as_slice(), false)
    }

    /// Makes one indexed draw for each element of `args`, which the GPU may have written.
    ///
    /// `geometry` is a [`Draw::indexed`](super::Draw::indexed) whose indices start their buffer.
    pub fn draw_indexed_indirect(
        &mut self,
        geometry: impl Geometry<P::Input>,
        args: impl Data<Element = DrawIndexedArgs>,
    ) -> Result<&mut Self> {
        self.indirect(&geometry, args.as_slice(), true)
    }

    fn indirect(
        &mut self,
        geometry: &impl Geometry<P::Input>,
        args: Slice<'_>,
        indexed: bool,
    ) -> Result<&mut Self> {
        let source = self.multi_source(geometry, "each element of the arguments")?;
        let ((binder, pipeline), indices) = (self.parts(), source.indices());
        check_indirect(binder.recording(), pipeline, indices, args, indexed)?;
        if args.range().size > 0 && indices.is_none_or(|(slice, _)| slice.range().size > 0) {
            self.bind_streams(geometry)?;
            let drawn = draw_indirect(self.parts().0, pipeline, indices, args);
            self.unbind_if_failed(drawn)?;
        }
        Ok(self)
    }

    /// `chooser` is what picks the vertices of each draw.
    #[inline(always)]
    fn multi_source<'g>(
        &mut self,
        geometry: &'g impl Geometry<P::Input>,
        chooser: &str,
    ) -> Result<Source<'g>> {
        ensure!(
            geometry.selection() == Part::ALL,
            Invalid,
            "{chooser} says what to draw, so the geometry may have no count, range, instances or \
             base vertex: give only its buffers, or `()` if the program has no `input`"
        );
        let (binder, pipeline) = self.parts();
        binder.check_complete(pipeline)?;
        let source = self.source(geometry)?;
        if let Some((slice, _)) = source.indices() {
            self.parts().0.recording().check_slice(slice)?;
        }
        Ok(source)
    }

    #[cold]
    fn draw_each(
        &mut self,
        geometry: &impl Geometry<P::Input>,
        source: Source<'_>,
        parts: impl Iterator<Item = Part>,
    ) -> Result<&mut Self> {
        let (binder, pipeline) = self.parts();
        ensure!(
            !pipeline.reads_draw_id,
            Unsupported,
            "{} reads `gl_DrawID`, so `draw_many` needs indices that the device reads, and no line loop",
            pipeline.label()
        );
        let (mut calls, start) = (std::mem::take(binder.spare_calls()), binder.mark());
        for part in parts {
            calls.push(source.call(part)?);
        }
        calls.retain(|call| call.count > 0 && call.instances > 0);
        let drawn = calls.drain(..).try_for_each(|call| {
            self.bind_streams(geometry)?;
            draw_emulated(self.parts().0, pipeline, source.indices(), call)
        });
        let (binder, _) = self.parts();
        *binder.spare_calls() = calls;
        // Each part needs memory for its indices, so a later one can still fail.
        drawn.inspect_err(|_| binder.rewind(start))?;
        Ok(self)
    }
}

#[inline(always)]
fn args_size(indexed: bool) -> u32 {
    (if indexed { size_of::<DrawIndexedArgs>() } else { size_of::<DrawArgs>() }) as u32
}

fn check_indirect(
    recording: &Recording,
    pipeline: &RawPipeline,
    indices: Option<(Slice<'_>, IndexType)>,
    args: Slice<'_>,
    indexed: bool,
) -> Result<()> {
    let (info, label) = (recording.shared().info(), pipeline.label());
    recording.check_slice(args)?;
    let draws = args.range().size / args_size(indexed);
    within!(info.limits, max_indirect_draws, draws, "the number of draws in {}", args.label());
    ensure!(
        !pipeline.closes_loop,
        Topology,
        "{label} draws a LineLoop, which cannot be indirect: draw a LineStrip of `close_loop`'s indices"
    );
    let Some((indices, _)) = indices else {
        ensure!(!indexed, Invalid, "`draw_indexed_indirect` needs a `Draw::indexed`");
        let same = !pipeline.reads_base_vertex;
        ensure!(
            same,
            Unsupported,
            "{label} reads `gl_BaseVertex`, so its indirect draws need indices"
        );
        return Ok(());
    };
    ensure!(indexed, Invalid, "`draw_indirect` takes no indices: call `draw_indexed_indirect`");
    info.require(Capabilities::INDEXED_INDIRECT, "`draw_indexed_indirect`")?;
    // OpenGL counts an indirect draw's first index from the start of the buffer.
    let (label, offset) = (indices.label(), indices.range().offset);
    ensure!(
        !indices.is_transient(),
        Alignment,
        "the indices of an indirect draw must be in a `Buffer`, not in transient data"
    );
    ensure!(
        offset == 0,
        Alignment,
        "the indices of an indirect draw must start their buffer, but this slice of {label} \
             starts at byte {offset}: give all of it, and add to each `first_index`"
    );
    Ok(())
}

fn draw_indirect(
    binder: &mut Binder,
    pipeline: &RawPipeline,
    indices: Option<(Slice<'_>, IndexType)>,
    args: Slice<'_>,
) -> Result<()> {
    binder.check_read(args)?;
    match indices {
        Some((slice, ty)) if binder.must_widen(ty) => {
            binder.check_read(slice)?;
            // The widened indices must start their buffer too.
            binder.recording_mut().leave_chunk();
            let (range, ty) = readable(binder, slice.range(), ty, pipeline.restarts)?;
            binder.bind_indices(Slice::transient(range, binder.recording().id()), ty)?;
            binder.note_unlisted(slice);
        }
        Some((slice, ty)) => binder.bind_indices(slice, ty)?,
        None => {}
    }
    draw_from(binder, args.range(), indices.is_some());
    Ok(())
}

fn draw_from(
    binder: &mut Binder,
    BufferRange { buffer, offset, size }: BufferRange,
    indexed: bool,
) {
    let recording = binder.recording_mut();
    let (stride, most) =
        (args_size(indexed), recording.shared().limits().max_indirect_draws.max(1));
    for first in (0..size / stride).step_by(most as usize) {
        let (count, offset) = (most.min(size / stride - first), offset + first * stride);
        recording.command(Command::DrawIndirect { indexed, count, buffer, offset });
    }
}

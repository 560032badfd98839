//! Many draws in one call.

use super::bind::EMULATED;
use super::draw::Source;
use super::{Bound, DrawArgs, DrawIndexedArgs, Geometry, Part, Recording};
use crate::buffer::Slice;
use crate::driver::{BufferRange, Command, DrawCall};
use crate::error::{ensure, within};
use crate::pipeline::RawPipeline;
use crate::{Capabilities, Data, Groups, IndexType, Program, Result};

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
        let (source, parts) = (self.multi_source(&geometry)?, parts.into_iter());
        let (recording, pipeline) = (&mut *self.recording, self.pipeline);
        if pipeline.reads_draw_id {
            let (limits, count) = (&recording.shared.info.limits, parts.len());
            within!(
                limits,
                max_indirect_draws,
                count,
                "the number of parts that `gl_DrawID` counts"
            );
        }
        let indexed = source.indices.is_some();
        let stride = args_size(indexed);
        let size = (parts.len() as u64).saturating_mul(stride.into());
        within!(recording.shared.info.limits, max_resource_bytes, size, "the size of the parts");
        if recording.bound.pending & EMULATED != 0
            && (pipeline.closes_loop || source.indices.is_none())
            || source.indices.is_some_and(|(_, ty)| recording.must_widen(ty))
        {
            return self.draw_each(&geometry, source, parts);
        }
        let (mut args, mut next) = recording.reserve(size as u32, 4)?;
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
            if let Some((slice, ty)) = source.indices {
                let bound = self.recording.bind_indices(slice, ty);
                self.unbind_if_failed(bound)?;
            }
            self.recording.draw_from(args, indexed);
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
        let source = self.multi_source(geometry)?;
        self.recording.check_indirect(self.pipeline, source.indices, args, indexed)?;
        if args.range.size > 0 && source.indices.is_none_or(|(slice, _)| slice.range.size > 0) {
            self.bind_streams(geometry)?;
            let drawn = self.recording.draw_indirect(self.pipeline, source.indices, args);
            self.unbind_if_failed(drawn)?;
        }
        Ok(self)
    }

    #[inline(always)]
    fn multi_source<'g>(&self, geometry: &'g impl Geometry<P::Input>) -> Result<Source<'g>> {
        let whole = geometry.selection() == Part::ALL;
        ensure!(whole, Invalid, "here each part has its own range, instances and base vertex");
        self.recording.bound.check_complete(self.pipeline, P::Bindings::LAYOUTS)?;
        let source = self.source(geometry)?;
        if let Some((slice, _)) = source.indices {
            slice.check_owner(self.recording.device, self.recording.id)?;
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
        ensure!(
            !self.pipeline.reads_draw_id,
            Unsupported,
            "{} reads `gl_DrawID`, so `draw_many` needs indices that the device reads, and no line loop",
            self.pipeline.owned.label
        );
        let mut calls = std::mem::take(&mut self.recording.calls);
        for part in parts {
            calls.push(source.call(part)?);
        }
        calls.retain(|call| call.count > 0 && call.instances > 0);
        let start = self.recording.mark();
        let drawn = calls.drain(..).try_for_each(|call| {
            self.bind_streams(geometry)?;
            self.recording.draw(self.pipeline, P::Bindings::LAYOUTS, source.indices, call)
        });
        self.recording.calls = calls;
        // Each part needs memory for its indices, so a later one can still fail.
        drawn.inspect_err(|_| self.recording.rewind(start))?;
        Ok(self)
    }
}

#[inline(always)]
fn args_size(indexed: bool) -> u32 {
    (if indexed { size_of::<DrawIndexedArgs>() } else { size_of::<DrawArgs>() }) as u32
}

impl Recording {
    fn check_indirect(
        &self,
        pipeline: &RawPipeline,
        indices: Option<(Slice<'_>, IndexType)>,
        args: Slice<'_>,
        indexed: bool,
    ) -> Result<()> {
        let (info, label) = (&self.shared.info, &pipeline.owned.label);
        args.check_owner(self.device, self.id)?;
        let draws = args.range.size / args_size(indexed);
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
        let starts = indices.buffer.is_some() && indices.range.offset == 0;
        ensure!(
            starts,
            Alignment,
            "the indices of an indirect draw must start a `Buffer`, unlike {}",
            indices.label()
        );
        Ok(())
    }

    fn draw_indirect(
        &mut self,
        pipeline: &RawPipeline,
        indices: Option<(Slice<'_>, IndexType)>,
        args: Slice<'_>,
    ) -> Result<()> {
        self.hazards.check_read(args)?;
        match indices {
            Some((slice, ty)) if self.must_widen(ty) => {
                self.hazards.check_read(slice)?;
                // The widened indices must start their buffer too.
                self.arena.leave_chunk();
                let (range, ty) = self.readable(slice.range, ty, pipeline.restarts)?;
                self.bind_indices(self.own_slice(range), ty)?;
                self.hazards.note_unlisted(slice);
            }
            Some((slice, ty)) => self.bind_indices(slice, ty)?,
            None => {}
        }
        self.draw_from(args.range, indices.is_some());
        Ok(())
    }

    fn draw_from(&mut self, BufferRange { buffer, offset, size }: BufferRange, indexed: bool) {
        let (stride, most) =
            (args_size(indexed), self.shared.info.limits.max_indirect_draws.max(1));
        for first in (0..size / stride).step_by(most as usize) {
            let (count, offset) = (most.min(size / stride - first), offset + first * stride);
            self.command(Command::DrawIndirect { indexed, count, buffer, offset });
        }
    }
}

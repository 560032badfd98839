//! Direct draws. Everything here inlines into the caller's loop, and appends to a list.

use std::marker::PhantomData;

use lockstride_types::{Error, IndexType, Result, Step, Streams};

use super::binder::Binder;
use super::emulate::draw_emulated;
use super::geometry::{Geometry, Part};
use super::methods::binding_methods;
use crate::desc::Rect;
use crate::driver::{BufferRange, Command, DrawCall};
use crate::error::{Label, cold, ensure, error};
use crate::invariant::Invariant;
use crate::pipeline::{Pipeline, RawPipeline, StreamShape};
use crate::program::Program;
use crate::resource::Slice;

/// OpenGL counts in `int`s.
const MAX_COUNT: u32 = i32::MAX as u32;

/// A graphics pipeline, bound in a pass.
///
/// Groups stay bound from one pipeline to the next. Everything else starts afresh.
#[derive(Debug)]
#[must_use = "binding a pipeline draws nothing"]
pub struct Bound<'a, P> {
    binder: &'a mut Binder,
    pipeline: &'a RawPipeline,
    size: [u32; 2],
    program: Invariant<P>,
}

impl<'a, P> Bound<'a, P> {
    /// `binder` has bound `pipeline`, in a pass of this size.
    #[inline(always)]
    pub(super) fn new(binder: &'a mut Binder, pipeline: &'a Pipeline<P>, size: [u32; 2]) -> Self {
        Self { binder, pipeline: pipeline.raw(), size, program: PhantomData }
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> (&mut Binder, &'a RawPipeline) {
        (self.binder, self.pipeline)
    }
}

impl<P: Program> Bound<'_, P> {
    binding_methods!();

    /// Draws vertices, or a [`Draw`](super::Draw).
    ///
    /// A range past the end of a buffer is an error. An index past the end of the vertices is safe,
    /// and reads zeros or other bytes of the same buffer.
    #[inline(always)]
    pub fn draw(&mut self, geometry: impl Geometry<P::Input>) -> Result<&mut Self> {
        let source = self.source(&geometry)?;
        let call = source.call(geometry.selection())?;
        if call.count == 0 || call.instances == 0 {
            return Ok(self);
        }
        if !self.binder.is_plain(source.indices) {
            std::hint::cold_path();
            self.binder.check_complete(self.pipeline)?;
            self.bind_streams(&geometry)?;
            // Opaque copies, so that only this path has to keep the arguments in memory.
            let (indices, call) = std::hint::black_box((source.indices, call));
            let drawn = draw_emulated(self.binder, self.pipeline, indices, call);
            return self.unbind_if_failed(drawn).map(|()| self);
        }
        self.bind_streams(&geometry)?;
        match source.indices {
            Some((slice, ty)) => {
                let owned = self.binder.recording().check_slice(slice);
                let bound = owned.and_then(|()| self.binder.bind_indices(slice, ty));
                self.unbind_if_failed(bound)?;
                self.binder.recording_mut().command(Command::DrawIndexed(call));
            }
            None => self.binder.recording_mut().command(Command::Draw(call)),
        }
        Ok(self)
    }

    /// Maps clip space to `rect`, which lies inside the targets.
    pub fn viewport(&mut self, rect: Rect) -> Result<&mut Self> {
        let [width, height] = self.size;
        let inside = !rect.size.contains(&0) && self.clip(rect) == rect;
        ensure!(
            inside,
            OutOfRange,
            "the viewport {rect:?} is empty or not within {width}x{height}"
        );
        Ok(self.set(Command::Viewport(rect)))
    }

    /// Draws only inside `rect`, which may reach past the targets.
    pub fn scissor(&mut self, rect: Rect) -> &mut Self {
        self.set(Command::Scissor(self.clip(rect)))
    }

    /// Sets the value that the stencil test compares with and writes. It starts as zero.
    pub fn stencil_reference(&mut self, value: u8) -> &mut Self {
        self.set(Command::StencilReference(value))
    }

    /// Sets the colour of [`Factor::Constant`](crate::Factor::Constant). It starts as zeros.
    pub fn blend_constant(&mut self, color: [f32; 4]) -> &mut Self {
        self.set(Command::BlendConstant(color))
    }

    fn set(&mut self, command: Command) -> &mut Self {
        self.binder.override_state(command);
        self
    }

    fn clip(&self, rect: Rect) -> Rect {
        let origin = [0, 1].map(|axis| rect.origin[axis].min(self.size[axis]));
        Rect::new(origin, [0, 1].map(|axis| rect.size[axis].min(self.size[axis] - origin[axis])))
    }

    /// For a typed input the compiler knows this, and divides by a constant.
    #[inline(always)]
    fn shape(&self, stream: usize) -> (u32, u32, Step) {
        match P::Input::LAYOUTS {
            Some(layouts) => (layouts[stream].stride, layouts[stream].stride, layouts[stream].step),
            None => {
                let StreamShape { stride, extent, step, .. } = self.pipeline.streams[stream];
                (stride, extent, step)
            }
        }
    }

    #[inline(always)]
    fn stream_count(&self) -> usize {
        P::Input::LAYOUTS.map_or(self.pipeline.streams.len(), <[_]>::len)
    }

    /// Measures the buffers of a draw.
    #[inline(always)]
    pub(super) fn source<'g>(&self, geometry: &'g impl Geometry<P::Input>) -> Result<Source<'g>> {
        let (given, wanted, pipeline) =
            (geometry.stream_count(), self.stream_count(), self.pipeline);
        if given != wanted {
            let label = pipeline.label();
            return Err(cold(move || {
                error!(Mismatch, "{label} reads {wanted} streams, not {given}")
            }));
        }
        let mut source = Source { vertices: None, instances: None, indices: geometry.index_data() };
        for stream in 0..wanted {
            let (slice, (stride, extent, step)) = (geometry.stream(stream), self.shape(stream));
            let size = slice.range().size;
            let len = match stride {
                0 if size >= extent => continue,
                0 => 0,
                _ if stride == extent => size / stride,
                _ => size.checked_sub(extent).map_or(0, |rest| rest / stride + 1),
            };
            let shortest =
                if step == Step::Vertex { &mut source.vertices } else { &mut source.instances };
            if shortest.is_none_or(|(least, _)| len < least) {
                *shortest = Some((len, slice));
            }
        }
        Ok(source)
    }

    /// Binds all the streams of a draw, or none. What follows goes through `unbind_if_failed`.
    #[inline(always)]
    pub(super) fn bind_streams(&mut self, geometry: &impl Geometry<P::Input>) -> Result<()> {
        for stream in 0..self.stream_count() {
            let bound = self.binder.bind_stream(self.pipeline, stream, geometry.stream(stream));
            self.unbind_if_failed(bound)?;
        }
        Ok(())
    }

    /// Leaves the pass as it was before the draw, if a step of that has failed.
    #[inline(always)]
    pub(super) fn unbind_if_failed(&mut self, step: Result<()>) -> Result<()> {
        if step.is_err() {
            self.binder.unbind_streams(self.pipeline);
        }
        step
    }
}

/// The buffers of a draw: its shortest stream of each step, with that length, and its indices.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    vertices: Option<(u32, Slice<'a>)>,
    instances: Option<(u32, Slice<'a>)>,
    indices: Option<(Slice<'a>, IndexType)>,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub(super) fn indices(&self) -> Option<(Slice<'a>, IndexType)> {
        self.indices
    }

    /// Checks `part` against the buffers. The first index counts from the start of the whole buffer,
    /// so that slices of one buffer share a binding and their draws merge.
    #[inline(always)]
    pub(super) fn call(&self, part: Part) -> Result<DrawCall> {
        let (range, instances, base_vertex) = part.ranges();
        let (what, available, skipped) = match self.indices {
            Some((slice, ty)) => {
                let BufferRange { offset, size, .. } = slice.range();
                ("indices", Some((size / ty.size(), slice)), offset / ty.size())
            }
            None if base_vertex != 0 => {
                return Err(cold(|| error!(Invalid, "a base vertex needs indices: use a range")));
            }
            None => ("vertices", self.vertices, 0),
        };
        if available.is_none() && range.is_none() {
            return Err(cold(|| {
                error!(Size, "no buffer says how many vertices to draw: give a range")
            }));
        }
        let [first, count] = span(what, range, available)?;
        let [first_instance, instances] = span("instances", instances, self.instances)?;
        Ok(DrawCall { first: skipped + first, count, base_vertex, first_instance, instances })
    }
}

/// The start and length of `wanted`, or of all that is `available`, or of one.
#[inline(always)]
fn span(
    what: &'static str,
    wanted: Option<[u32; 2]>,
    available: Option<(u32, Slice<'_>)>,
) -> Result<[u32; 2]> {
    let len = available.map(|(len, _)| len);
    match wanted {
        None => Ok([0, len.unwrap_or(1)]),
        Some([start, end]) if start <= end && end <= len.unwrap_or(MAX_COUNT) => {
            Ok([start, end - start])
        }
        Some([start, end]) => {
            Err(out_of_range(what, start, end, available.map(|(len, s)| (len, s.label()))))
        }
    }
}

#[cold]
fn out_of_range(what: &str, start: u32, end: u32, available: Option<(u32, &Label)>) -> Error {
    match available {
        Some((len, label)) => {
            error!(OutOfRange, "{what} {start}..{end} are not within the {len} of {label}")
        }
        None => error!(OutOfRange, "{what} {start}..{end} are not within 0..{MAX_COUNT}"),
    }
}

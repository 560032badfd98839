//! Replaying what happens inside a pass: binds, draws and dispatches.
//!
//! Every `unsafe fn` here needs the context to be current, and a list that the core checked.

use std::ptr;
use std::slice::Iter;

use glow::{HasContext, NativeBuffer, NativeVertexArray};
use lockstride_core::driver::{BufferRange, Command, DrawCall, Handle, List, Run};
use lockstride_core::{IndexType, MAX_STREAMS, Rect};

use super::multi_draw::MultiDraw;
use crate::debug::shorten;
use crate::gpu::Gpu;
use crate::group::{self, BoundSamplers, Group, PUSH_UNIT};
use crate::pipeline::Pipeline;
use crate::state::Shadow;
use crate::{buffer, convert};

/// What the context has bound.
pub(super) struct Binder {
    shadow: Shadow,
    samplers: BoundSamplers,
    indices: IndexType,
    /// The vertex arrays that this list has used.
    arrays: Vec<NativeVertexArray>,
    multi: MultiDraw,
}

impl Binder {
    pub(super) fn new() -> Self {
        let (arrays, multi) = Default::default();
        Self {
            shadow: Shadow::UNKNOWN,
            samplers: BoundSamplers::UNKNOWN,
            indices: IndexType::U32,
            arrays,
            multi,
        }
    }

    pub(super) fn shadow(&mut self) -> &mut Shadow {
        &mut self.shadow
    }

    /// Other code may have changed anything.
    pub(super) fn forget_state(&mut self) {
        self.shadow = Shadow::UNKNOWN;
        self.forget_samplers();
    }

    pub(super) fn forget_samplers(&mut self) {
        self.samplers = BoundSamplers::UNKNOWN;
    }

    pub(super) unsafe fn commands(&mut self, gpu: &Gpu, list: &List, commands: &[Command]) {
        let mut rest = commands.iter();
        let mut pipeline = None;
        while let Some(command) = rest.next() {
            // SAFETY: the caller's contract.
            unsafe {
                let Command::BindPipeline { pipeline: handle, .. } = *command else {
                    self.rare_command(gpu, list, command, None);
                    continue;
                };
                let new: &Pipeline = handle.get();
                if !pipeline.replace(new).is_some_and(|old| ptr::eq(old, new)) {
                    self.bind_pipeline(gpu, new);
                }
                rest = self.commands_of(new, gpu, list, rest);
            }
        }
    }

    /// Runs commands up to the next pipeline, and returns those left.
    #[inline(never)]
    unsafe fn commands_of<'a>(
        &mut self,
        pipeline: &Pipeline,
        gpu: &Gpu,
        list: &List,
        mut rest: Iter<'a, Command>,
    ) -> Iter<'a, Command> {
        let array = pipeline.array().map_or(0, |array| array.0.get());
        loop {
            let here = rest.clone();
            let Some(command) = rest.next() else { return rest };
            // SAFETY: the caller's contract.
            unsafe {
                match *command {
                    Command::DrawIndexed(ref call) => {
                        rest = self.draw_indexed(gpu, pipeline, call, here, rest)
                    }
                    Command::Draw(DrawCall { first, count, first_instance, instances, .. }) => {
                        let is_single = (first_instance, instances) == (0, 1);
                        match Run::may_start(false, &rest) && pipeline.merges && is_single {
                            true => rest = self.multi.draw(gpu, pipeline.mode, None, here),
                            false => gpu.draw_arrays_instanced_base_instance(
                                pipeline.mode,
                                first as i32,
                                count as i32,
                                instances as i32,
                                first_instance,
                            ),
                        }
                    }
                    // Pushes and draws mostly alternate, and this saves them trips through the match.
                    Command::PushFrom { mut size, mut offset, mut buffer } => loop {
                        let range = BufferRange { buffer, offset, size: size.into() };
                        group::bind_range(gpu, glow::UNIFORM_BUFFER, PUSH_UNIT, range);
                        let mut after = rest.clone();
                        let Some(Command::DrawIndexed(call)) = after.next() else { break };
                        rest = self.draw_indexed(gpu, pipeline, call, rest, after);
                        let mut after = rest.clone();
                        let Some(&Command::PushFrom { size: s, offset: o, buffer: b }) =
                            after.next()
                        else {
                            break;
                        };
                        (size, offset, buffer, rest) = (s, o, b, after);
                    },
                    Command::BindVertices { stream, offset, buffer } => {
                        let (bind, buffer) =
                            (gpu.calls.vertex_array_vertex_buffer, buffer::name(buffer));
                        let stride = pipeline.strides[usize::from(stream)];
                        bind(array, stream.into(), buffer.raw(), offset as isize, stride);
                        // A change of mesh goes on with its indices and its draw.
                        if let [
                            Command::BindIndices { ty, buffer },
                            Command::DrawIndexed(call),
                            after @ ..,
                        ] = rest.as_slice()
                        {
                            self.bind_indices(gpu, array, *ty, *buffer);
                            rest.next();
                            rest = self.draw_indexed(gpu, pipeline, call, rest, after.iter());
                        }
                    }
                    Command::BindIndices { ty, buffer } => {
                        self.bind_indices(gpu, array, ty, buffer)
                    }
                    Command::BindGroup { set, group, .. } => {
                        group::bind(
                            gpu,
                            &group.get::<Group>().entries,
                            pipeline.units[usize::from(set)],
                            &mut self.samplers,
                        );
                    }
                    Command::BindPipeline { .. } => return here,
                    _ => self.rare_command(gpu, list, command, Some(pipeline)),
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn bind_indices(&mut self, gpu: &Gpu, array: u32, ty: IndexType, buffer: Handle) {
        self.indices = ty;
        // SAFETY: the caller's contract.
        unsafe { (gpu.calls.vertex_array_element_buffer)(array, buffer::name(buffer).raw()) }
    }

    /// `here` starts with the call, and `rest` after it. Returns what is left to do.
    #[inline(always)]
    unsafe fn draw_indexed<'a>(
        &mut self,
        gpu: &Gpu,
        pipeline: &Pipeline,
        &DrawCall { first, count, base_vertex, first_instance, instances }: &DrawCall,
        here: Iter<'a, Command>,
        rest: Iter<'a, Command>,
    ) -> Iter<'a, Command> {
        let (mode, ty) = (pipeline.mode, self.indices);
        let (count, kind, offset) = (count as i32, convert::index_type(ty), first * ty.size());
        // SAFETY: the caller's contract.
        unsafe {
            // OpenGL's multi-draws have no instances.
            if (first_instance, instances) != (0, 1) {
                gpu.draw_elements_instanced_base_vertex_base_instance(
                    mode,
                    count,
                    kind,
                    offset as i32,
                    instances as i32,
                    base_vertex,
                    first_instance,
                );
            } else if Run::may_start(true, &rest) && pipeline.merges {
                return self.multi.draw(gpu, mode, Some(ty), here);
            } else {
                let draw = gpu.calls.draw_elements_base_vertex;
                draw(mode, count, kind, offset as usize, base_vertex);
            }
        }
        rest
    }

    unsafe fn bind_pipeline(&mut self, gpu: &Gpu, pipeline: &Pipeline) {
        // SAFETY: the caller's contract.
        unsafe {
            gpu.use_program(pipeline.program());
            if let Some(state) = &pipeline.state {
                let array = pipeline.array().or_else(|| pipeline.make_array(gpu));
                gpu.bind_vertex_array(array);
                self.arrays.extend(array);
                self.shadow.apply(gpu, state);
                self.shadow.set_clip_distances(gpu, pipeline.clip_distances);
            }
        }
    }

    /// Out of line, to keep the loop over draws in registers.
    #[inline(never)]
    unsafe fn rare_command(
        &mut self,
        gpu: &Gpu,
        list: &List,
        command: &Command,
        bound: Option<&Pipeline>,
    ) {
        let bound = || bound.expect("the core binds a pipeline first");
        let sides = |Rect { origin: [x, y], size: [width, height] }| {
            [x, y, width, height].map(|v| v as i32)
        };
        // SAFETY: the caller's contract.
        unsafe {
            match *command {
                Command::BindEntries { set, start, end } => {
                    let units = bound().units[usize::from(set)];
                    group::bind(
                        gpu,
                        &list.entries[start as usize..end as usize],
                        units,
                        &mut self.samplers,
                    );
                }
                Command::DrawIndirect { indexed, count, buffer, offset } => {
                    let (pipeline, offset, count) = (bound(), offset as usize, count as i32);
                    gpu.bind_buffer(
                        glow::DRAW_INDIRECT_BUFFER,
                        buffer::name(buffer).get().map(NativeBuffer),
                    );
                    match indexed {
                        true => (gpu.calls.multi_draw_elements_indirect)(
                            pipeline.mode,
                            convert::index_type(self.indices),
                            offset,
                            count,
                            0,
                        ),
                        false => {
                            (gpu.calls.multi_draw_arrays_indirect)(pipeline.mode, offset, count, 0)
                        }
                    }
                }
                Command::Dispatch([x, y, z]) => gpu.dispatch_compute(x, y, z),
                Command::DispatchIndirect { offset, buffer } => {
                    gpu.bind_buffer(
                        glow::DISPATCH_INDIRECT_BUFFER,
                        buffer::name(buffer).get().map(NativeBuffer),
                    );
                    gpu.dispatch_compute_indirect(offset as i32);
                }
                Command::Barrier => gpu.memory_barrier(glow::ALL_BARRIER_BITS),
                Command::Viewport(rect) => {
                    let [x, y, width, height] = sides(rect);
                    gpu.viewport(x, y, width, height);
                }
                Command::Scissor(rect) => {
                    let [x, y, width, height] = sides(rect);
                    gpu.scissor(x, y, width, height);
                }
                Command::StencilReference(value) => self.shadow.set_stencil_reference(gpu, value),
                Command::BlendConstant([r, g, b, a]) => gpu.blend_color(r, g, b, a),
                Command::PushScope { start, end } => gpu.push_debug_group(
                    glow::DEBUG_SOURCE_APPLICATION,
                    0,
                    shorten(&list.text[start..end]),
                ),
                Command::PopScope => gpu.pop_debug_group(),
                _ => unreachable!("`commands_of` handles the others"),
            }
        }
    }

    /// A vertex array would keep its last buffers in memory after they are deleted.
    pub(super) unsafe fn release_arrays(&mut self, gpu: &Gpu) {
        self.arrays.sort_unstable();
        self.arrays.dedup();
        // OpenGL allows null for no buffers, but Mesa's threaded dispatch reads the arrays anyway.
        const BINDINGS: usize = MAX_STREAMS + 1;
        let (buffers, offsets, strides) = ([0; BINDINGS], [0; BINDINGS], [0; BINDINGS]);
        for array in self.arrays.drain(..) {
            // SAFETY: the context is current, and each array has a value for each binding.
            unsafe {
                (gpu.calls.vertex_array_vertex_buffers)(
                    array.0.get(),
                    0,
                    BINDINGS as i32,
                    buffers.as_ptr(),
                    offsets.as_ptr(),
                    strides.as_ptr(),
                );
                // Not direct state access: Intel's Windows driver mishandles a zero in
                // `glVertexArrayElementBuffer`.
                gpu.bind_vertex_array(Some(array));
                gpu.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, None);
            }
        }
    }
}

//! Replaying the core's lists on the context.
//!
//! Every `unsafe fn` here needs the context to be current, and a list that the core checked.

use std::num::NonZeroU32;
use std::ptr;
use std::slice::Iter;
use std::sync::Arc;

use glow::{HasContext, NativeBuffer, NativeProgram, NativeQuery, NativeVertexArray};
use lockstride_core::driver::{BufferRange, Command, DrawCall, List, Op, Work};
use lockstride_core::{Error, IndexType, MAX_STREAMS, Rect, Result};

use crate::framebuffer::Framebuffers;
use crate::gpu::{Gpu, shorten};
use crate::group::{self, Group, PUSH_UNIT};
use crate::interop::RawContext;
use crate::pipeline::Pipeline;
use crate::state::Shadow;
use crate::texture::Texture;
use crate::{buffer, convert, transfer};

/// What lasts from one list to the next.
pub(crate) struct Replayer {
    pub(crate) shadow: Shadow,
    pub(crate) framebuffers: Framebuffers,
    pub(crate) query: Option<NativeQuery>,
    /// The vertex arrays that this list has used.
    arrays: Vec<NativeVertexArray>,
    /// The arguments of a multi-draw, kept for their capacity.
    counts: Vec<i32>,
    firsts: Vec<i32>,
    offsets: Vec<usize>,
}

fn left_out(cause: Error) -> Error {
    Error::new(cause.kind(), format_args!("{cause}, and left out some work of this submission"))
}

impl Replayer {
    pub(crate) fn new() -> Self {
        let (framebuffers, arrays, counts, firsts, offsets) = Default::default();
        let shadow = Shadow::UNKNOWN;
        Self { shadow, framebuffers, query: None, arrays, counts, firsts, offsets }
    }

    /// After an error, nothing of the list is still running.
    pub(crate) unsafe fn replay(&mut self, gpu: &Arc<Gpu>, list: &List) -> Result<()> {
        // SAFETY: the context is current, and `prepare` comes before any pass.
        unsafe {
            self.framebuffers.prepare(gpu, list)?;
            let ran = self.run(gpu, list);
            self.release_arrays(gpu);
            // Any call may have run out of memory. Asking waits for a threaded driver, but so does
            // the fence that follows.
            let checked = ran.and_then(|()| gpu.check_allocations().map_err(left_out));
            // The core reuses a failed list's memory at once.
            checked.inspect_err(|_| gpu.finish())
        }
    }

    unsafe fn run(&mut self, gpu: &Arc<Gpu>, list: &List) -> Result<()> {
        // OpenGL orders everything itself, except what shaders store. Raw calls may store too.
        let stores = |work| matches!(work, Work::Compute | Work::DrawAndStore | Work::Any);
        // SAFETY: the context is current, and the core checked each step.
        unsafe {
            self.shadow.restore(gpu);
            // The barrier at the end of the last list could not know what would follow it.
            if list.first_work().is_some_and(stores) {
                self.shadow.barrier(gpu);
            }
            for (position, op) in list.ops.iter().enumerate() {
                // Zink 25.0 can hang in its tracking of render passes if many steps go unflushed.
                if gpu.is_zink && position % 32 == 31 {
                    gpu.flush();
                }
                match *op {
                    Op::Barrier { before, after } => {
                        let is_last = position + 1 == list.ops.len();
                        if stores(before) || (stores(after) && !is_last) {
                            self.shadow.barrier(gpu);
                        }
                        // Zink moves copies ahead of work that they must follow, such as a read into
                        // a pixel buffer, and lets one cancel a pending clear of another layer.
                        if gpu.is_zink && after == Work::Copy {
                            gpu.flush();
                        }
                        continue;
                    }
                    Op::Render { ref targets, ref commands, size, .. } => {
                        let targets = &list.targets[targets.clone()];
                        self.framebuffers.begin(gpu, &mut self.shadow, targets, size);
                        self.commands(gpu, list, &list.commands[commands.clone()]);
                        self.framebuffers.end(gpu, targets, size);
                    }
                    Op::Commands(ref commands) => {
                        self.commands(gpu, list, &list.commands[commands.clone()])
                    }
                    Op::CopyBuffer { from, to, offset } => {
                        transfer::copy_buffer(gpu, from, to, offset)
                    }
                    Op::ZeroBuffer(range) => transfer::zero_buffer(gpu, range),
                    Op::WidenIndices { .. } => unreachable!("OpenGL reads every index type"),
                    Op::InitTexture { texture, zero: true } => {
                        transfer::zero_texture(gpu, Texture::get(texture))?
                    }
                    Op::InitTexture { zero: false, .. } => {}
                    Op::CopyToTexture { from, to, region } => {
                        transfer::upload(gpu, from, Texture::get(to), region)
                    }
                    Op::CopyFromTexture { from, region, to } => {
                        transfer::download(gpu, Texture::get(from), region, to)?
                    }
                    Op::CopyTexture { from, region, to, to_region, aspect } => {
                        transfer::copy_texture(
                            gpu,
                            Texture::get(from),
                            region,
                            Texture::get(to),
                            to_region,
                            aspect,
                        )?;
                    }
                    Op::GenerateMips(texture) => {
                        transfer::generate_mips(gpu, Texture::get(texture))?
                    }
                    Op::Timestamp { to, offset } => {
                        self.timestamp(gpu, buffer::name(to).raw(), offset)
                    }
                    Op::Native(ref calls) => {
                        calls.run(&RawContext(gpu.clone()));
                        self.shadow = Shadow::UNKNOWN;
                        self.shadow.restore(gpu);
                    }
                }
                self.shadow.needs_barrier = true;
            }
        }
        Ok(())
    }

    unsafe fn commands(&mut self, gpu: &Gpu, list: &List, commands: &[Command]) {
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
        let (mode, merges, mut ty) = (pipeline.mode, pipeline.merges, IndexType::U32);
        let array = NativeVertexArray(pipeline.array.get().unwrap_or(NonZeroU32::MAX));
        loop {
            let here = rest.clone();
            let Some(command) = rest.next() else { return rest };
            // SAFETY: the caller's contract.
            unsafe {
                match *command {
                    // OpenGL's multi-draws have no instances.
                    Command::DrawIndexed(DrawCall {
                        first,
                        count,
                        base_vertex,
                        first_instance: 0,
                        instances: 1,
                    }) => match rest.clone().next() {
                        Some(Command::DrawIndexed(_)) if merges => {
                            rest = self.multi_draw(gpu, mode, Some(ty), here)
                        }
                        _ => (gpu.calls.draw_elements_base_vertex)(
                            mode,
                            count as i32,
                            convert::index_type(ty),
                            (first * ty.size()) as usize,
                            base_vertex,
                        ),
                    },
                    Command::DrawIndexed(DrawCall {
                        first,
                        count,
                        base_vertex,
                        first_instance,
                        instances,
                    }) => {
                        let (ty, offset) = (convert::index_type(ty), (first * ty.size()) as i32);
                        gpu.draw_elements_instanced_base_vertex_base_instance(
                            mode,
                            count as i32,
                            ty,
                            offset,
                            instances as i32,
                            base_vertex,
                            first_instance,
                        );
                    }
                    Command::Draw(DrawCall { first, count, first_instance, instances, .. }) => {
                        match rest.clone().next() {
                            Some(Command::Draw(_))
                                if merges && (first_instance, instances) == (0, 1) =>
                            {
                                rest = self.multi_draw(gpu, mode, None, here)
                            }
                            _ => gpu.draw_arrays_instanced_base_instance(
                                mode,
                                first as i32,
                                count as i32,
                                instances as i32,
                                first_instance,
                            ),
                        }
                    }
                    Command::PushFrom { size, offset, buffer } => {
                        group::bind_range(
                            gpu,
                            glow::UNIFORM_BUFFER,
                            PUSH_UNIT,
                            BufferRange { buffer, offset, size: size.into() },
                        );
                    }
                    Command::BindVertices { stream, offset, buffer } => {
                        let (buffer, stride) = (
                            buffer::name(buffer).get().map(NativeBuffer),
                            pipeline.strides[usize::from(stream)],
                        );
                        gpu.vertex_array_vertex_buffer(
                            array,
                            stream.into(),
                            buffer,
                            offset as i32,
                            stride,
                        );
                    }
                    Command::BindIndices { ty: new, buffer } => {
                        gpu.vertex_array_element_buffer(
                            array,
                            buffer::name(buffer).get().map(NativeBuffer),
                        );
                        ty = new;
                    }
                    Command::BindGroup { set, group, .. } => {
                        group::bind(
                            gpu,
                            &group.get::<Group>().entries,
                            pipeline.units[usize::from(set)],
                            &mut self.shadow.samplers,
                        );
                    }
                    Command::BindPipeline { .. } => return here,
                    _ => self.rare_command(gpu, list, command, Some((pipeline, ty))),
                }
            }
        }
    }

    unsafe fn bind_pipeline(&mut self, gpu: &Gpu, pipeline: &Pipeline) {
        // SAFETY: the caller's contract.
        unsafe {
            gpu.use_program(pipeline.program.get().map(NativeProgram));
            if let Some(state) = &pipeline.state {
                let array = pipeline.array.get().map(NativeVertexArray);
                let array = array.or_else(|| pipeline.make_array(gpu));
                gpu.bind_vertex_array(array);
                self.arrays.extend(array);
                self.shadow.apply(gpu, state);
                self.shadow.set_clip_distances(gpu, pipeline.clip_distances);
            }
        }
    }

    /// Makes one multi-draw of the draws that `commands` start with, and returns the others.
    #[inline(never)]
    unsafe fn multi_draw<'a>(
        &mut self,
        gpu: &Gpu,
        mode: u32,
        ty: Option<IndexType>,
        commands: Iter<'a, Command>,
    ) -> Iter<'a, Command> {
        let (run, rest) = Command::split_run(commands.as_slice());
        // Batches keep the arguments in the cache, here and in the driver.
        const BATCH: usize = 1024;
        let Self { counts, firsts, offsets, .. } = self;
        counts.resize(BATCH, 0);
        firsts.resize(BATCH, 0);
        offsets.resize(BATCH, 0);
        for batch in run.chunks(BATCH) {
            for (((command, count), first), offset) in
                batch.iter().zip(&mut *counts).zip(&mut *firsts).zip(&mut *offsets)
            {
                let (Command::Draw(call) | Command::DrawIndexed(call)) = command else {
                    unreachable!("a run holds draws")
                };
                *count = call.count as i32;
                match ty {
                    Some(ty) => {
                        (*first, *offset) = (call.base_vertex, (call.first * ty.size()) as usize)
                    }
                    None => *first = call.first as i32,
                }
            }
            let (counts, firsts, draws) = (counts.as_ptr(), firsts.as_ptr(), batch.len() as i32);
            // SAFETY: the caller's contract. Each array holds `draws` values.
            unsafe {
                match ty {
                    Some(ty) => (gpu.calls.multi_draw_elements_base_vertex)(
                        mode,
                        counts,
                        convert::index_type(ty),
                        offsets.as_ptr(),
                        draws,
                        firsts,
                    ),
                    None => (gpu.calls.multi_draw_arrays)(mode, firsts, counts, draws),
                }
            }
        }
        rest.iter()
    }

    /// Out of line, to keep the loop over draws in registers.
    #[inline(never)]
    unsafe fn rare_command(
        &mut self,
        gpu: &Gpu,
        list: &List,
        command: &Command,
        bound: Option<(&Pipeline, IndexType)>,
    ) {
        let bound = || bound.expect("the core binds a pipeline first");
        let sides = |Rect { origin: [x, y], size: [width, height] }| {
            [x, y, width, height].map(|v| v as i32)
        };
        // SAFETY: the caller's contract.
        unsafe {
            match *command {
                Command::BindEntries { set, start, end } => {
                    let units = bound().0.units[usize::from(set)];
                    group::bind(
                        gpu,
                        &list.entries[start as usize..end as usize],
                        units,
                        &mut self.shadow.samplers,
                    );
                }
                Command::DrawIndirect { indexed, count, buffer, offset } => {
                    let ((pipeline, ty), offset, count) = (bound(), offset as usize, count as i32);
                    gpu.bind_buffer(
                        glow::DRAW_INDIRECT_BUFFER,
                        buffer::name(buffer).get().map(NativeBuffer),
                    );
                    match indexed {
                        true => (gpu.calls.multi_draw_elements_indirect)(
                            pipeline.mode,
                            convert::index_type(ty),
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

    unsafe fn timestamp(&mut self, gpu: &Gpu, buffer: u32, offset: u32) {
        // SAFETY: the caller's contract.
        unsafe {
            if self.query.is_none() {
                let mut name = 0;
                (gpu.calls.create_queries)(glow::TIMESTAMP, 1, &mut name);
                self.query = NonZeroU32::new(name).map(NativeQuery);
            }
            if let Some(query) = self.query {
                gpu.query_counter(query, glow::TIMESTAMP);
                (gpu.calls.get_query_buffer_object_u64)(
                    query.0.get(),
                    buffer,
                    glow::QUERY_RESULT,
                    offset as isize,
                );
            }
        }
    }

    /// A vertex array would keep its last buffers in memory after they are deleted.
    unsafe fn release_arrays(&mut self, gpu: &Gpu) {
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

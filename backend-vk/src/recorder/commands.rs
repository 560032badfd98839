//! Translating what happens inside a pass: binds, draws and dispatches.

use std::mem::offset_of;
use std::slice::{self, Iter};
use std::sync::Arc;

use ash::vk::{self, Handle as _};
use lockstride_core::driver::{BufferRange, Command, DrawCall, Entry, Handle, List, Run, Work};
use lockstride_core::shader::MAX_PUSH_BYTES;
use lockstride_core::{MAX_GROUPS, Result};

use crate::gpu::Gpu;
use crate::group::{Layout, Set};
use crate::pipeline::Pipeline;
use crate::step::Step;
use crate::{buffer, convert};

/// What is bound, and the sets that were made to bind it.
pub(super) struct Binder {
    gpu: Arc<Gpu>,
    /// The command buffer of the step that is being recorded.
    raw: vk::CommandBuffer,
    /// The group bound at each set, or null.
    groups: [vk::DescriptorSet; MAX_GROUPS],
    /// Sets made for one use.
    sets: Vec<Set>,
    push_layout: Arc<Layout>,
    /// The buffer that large `push` data last came from, and the set that binds it.
    push_set: (Handle, vk::DescriptorSet),
    /// Kept for its capacity.
    scope_name: String,
}

const _: () = assert!(
    offset_of!(DrawCall, first) == offset_of!(vk::MultiDrawIndexedInfoEXT, first_index)
        && offset_of!(DrawCall, count) == offset_of!(vk::MultiDrawIndexedInfoEXT, index_count)
        && offset_of!(DrawCall, base_vertex)
            == offset_of!(vk::MultiDrawIndexedInfoEXT, vertex_offset)
);

impl Binder {
    pub(super) fn new(gpu: &Arc<Gpu>, push_layout: &Arc<Layout>) -> Self {
        Self {
            gpu: gpu.clone(),
            raw: vk::CommandBuffer::null(),
            groups: Default::default(),
            sets: Vec::new(),
            push_layout: push_layout.clone(),
            push_set: (Handle::NONE, vk::DescriptorSet::null()),
            scope_name: String::new(),
        }
    }

    /// Holds `set` until the next reset.
    pub(super) fn keep(&mut self, set: Set) {
        self.sets.push(set);
    }

    /// Lets go of its sets, which the GPU has finished with.
    pub(super) fn reset(&mut self) {
        self.sets.clear();
        self.push_set.0 = Handle::NONE;
    }

    /// # Safety
    ///
    /// The step is recording, and `commands` are those of one of the checked list's steps.
    pub(super) unsafe fn record<'a>(
        &mut self,
        step: Step<'_>,
        list: &List,
        commands: &'a [Command],
    ) -> Result<()> {
        self.raw = step.raw;
        let (gpu, raw, push) = (&**step.gpu, step.raw, list.push.as_ptr());
        let mut pipeline: Option<&Pipeline> = None;
        let (mut layout, mut point) = (vk::PipelineLayout::null(), vk::PipelineBindPoint::GRAPHICS);
        let merges = |pipeline: Option<&Pipeline>| pipeline.is_some_and(|it| it.merges);
        let (mut rest, mut push_stages) = (commands.iter(), vk::ShaderStageFlags::empty());
        // `here` starts with the call, and `rest` after it. Returns what is left to do.
        let draw_indexed =
            |call: &DrawCall, here, rest: Iter<'a, Command>, pipeline: Option<&Pipeline>| {
                let DrawCall { first, count, base_vertex, first_instance, instances } = *call;
                // SAFETY: as below.
                unsafe {
                    if Run::may_start(true, &rest) && merges(pipeline) {
                        return multi_draw(gpu, raw, here);
                    }
                    gpu.cmd_draw_indexed(raw, count, instances, first, base_vertex, first_instance);
                }
                rest
            };
        loop {
            let here = rest.clone();
            let Some(command) = rest.next() else { return Ok(()) };
            // SAFETY: the core checked each command against what is bound, and its objects live.
            unsafe {
                match *command {
                    Command::DrawIndexed(ref call) => {
                        rest = draw_indexed(call, here, rest, pipeline)
                    }
                    Command::Draw(DrawCall { first, count, first_instance, instances, .. }) => {
                        match Run::may_start(false, &rest) && merges(pipeline) {
                            true => rest = multi_draw(gpu, raw, here),
                            false => gpu.cmd_draw(raw, count, instances, first, first_instance),
                        }
                    }
                    // Pushes and draws mostly alternate, and this saves them trips through the match.
                    Command::Push { mut size, mut offset } => loop {
                        let bytes = slice::from_raw_parts(push.add(offset), size as usize);
                        gpu.cmd_push_constants(raw, layout, push_stages, 0, bytes);
                        let mut after = rest.clone();
                        let Some(Command::DrawIndexed(call)) = after.next() else { break };
                        rest = draw_indexed(call, rest, after, pipeline);
                        let mut after = rest.clone();
                        let Some(&Command::Push { size: s, offset: o }) = after.next() else {
                            break;
                        };
                        (size, offset, rest) = (s, o, after);
                    },
                    Command::BindVertices { stream, offset, buffer } => {
                        gpu.cmd_bind_vertex_buffers(
                            raw,
                            stream.into(),
                            &[buffer::raw(buffer)],
                            &[offset.into()],
                        );
                    }
                    Command::BindIndices { ty, buffer } => {
                        gpu.cmd_bind_index_buffer(
                            raw,
                            buffer::raw(buffer),
                            0,
                            convert::index_type(ty),
                        );
                        // They are bound last, just ahead of their draw.
                        let mut after = rest.clone();
                        if let Some(Command::DrawIndexed(call)) = after.next() {
                            rest = draw_indexed(call, rest, after, pipeline);
                        }
                    }
                    Command::BindGroup { set, group, .. } => {
                        let bound = &mut self.groups[usize::from(set) % MAX_GROUPS];
                        *bound = vk::DescriptorSet::from_raw(group.0);
                        gpu.cmd_bind_descriptor_sets(
                            raw,
                            point,
                            layout,
                            set.into(),
                            slice::from_ref(bound),
                            &[],
                        );
                    }
                    Command::BindPipeline { kept, pipeline: handle, .. } => {
                        let new: &Pipeline = handle.get();
                        self.bind_pipeline(pipeline.replace(new), new, kept);
                        (layout, point, push_stages) = (new.layout.raw, new.point, new.push_stages);
                    }
                    _ => self.rare_command(list, command, pipeline)?,
                }
            }
        }
    }

    /// Keeps bound the groups that both pipelines start with. Vulkan itself does so only if their
    /// push constants go to the same stages.
    #[inline(never)]
    unsafe fn bind_pipeline(&mut self, old: Option<&Pipeline>, new: &Pipeline, kept: u8) {
        self.groups[kept.into()..].fill(vk::DescriptorSet::null());
        // SAFETY: the caller is recording, and each group that is left has its set's layout.
        unsafe {
            self.gpu.cmd_bind_pipeline(self.raw, new.point, new.owner.raw);
            if old.is_some_and(|old| old.push_stages != new.push_stages) {
                for (set, group) in (0..).zip(self.groups).filter(|(_, group)| !group.is_null()) {
                    self.gpu.cmd_bind_descriptor_sets(
                        self.raw,
                        new.point,
                        new.layout.raw,
                        set,
                        &[group],
                        &[],
                    );
                }
            }
        }
    }

    /// Out of line, to keep the loop over draws in registers.
    #[inline(never)]
    unsafe fn rare_command(
        &mut self,
        list: &List,
        command: &Command,
        pipeline: Option<&Pipeline>,
    ) -> Result<()> {
        let (gpu, raw, bound) =
            (&*self.gpu, self.raw, || pipeline.expect("the core binds a pipeline first"));
        // SAFETY: as in `record`.
        unsafe {
            match *command {
                Command::BindEntries { set, start, end } => {
                    let made = bound().sets[usize::from(set)]
                        .set(&list.entries[start as usize..end as usize])?;
                    gpu.cmd_bind_descriptor_sets(
                        raw,
                        bound().point,
                        bound().layout.raw,
                        set.into(),
                        &[made.raw],
                        &[],
                    );
                    self.groups[usize::from(set)] = made.raw;
                    self.sets.push(made);
                }
                Command::PushFrom { offset, buffer, .. } => {
                    if self.push_set.0 != buffer {
                        let window =
                            Entry::Uniform(BufferRange { buffer, offset: 0, size: MAX_PUSH_BYTES });
                        let made = self.push_layout.set(&[window])?;
                        self.push_set = (buffer, made.raw);
                        self.sets.push(made);
                    }
                    let (set, sets) = (bound().sets.len() as u32 - 1, [self.push_set.1]);
                    gpu.cmd_bind_descriptor_sets(
                        raw,
                        bound().point,
                        bound().layout.raw,
                        set,
                        &sets,
                        &[offset],
                    );
                }
                Command::DrawIndirect { indexed: true, count, buffer, offset } => {
                    gpu.cmd_draw_indexed_indirect(
                        raw,
                        buffer::raw(buffer),
                        offset.into(),
                        count,
                        20,
                    );
                }
                Command::DrawIndirect { indexed: false, count, buffer, offset } => {
                    gpu.cmd_draw_indirect(raw, buffer::raw(buffer), offset.into(), count, 16);
                }
                Command::Dispatch([x, y, z]) => gpu.cmd_dispatch(raw, x, y, z),
                Command::DispatchIndirect { offset, buffer } => {
                    gpu.cmd_dispatch_indirect(raw, buffer::raw(buffer), offset.into())
                }
                Command::Barrier => {
                    Step { gpu: &self.gpu, raw }.barrier(Work::Compute, Work::Compute)
                }
                Command::Viewport(rect) => gpu.cmd_set_viewport(raw, 0, &[convert::viewport(rect)]),
                Command::Scissor(rect) => gpu.cmd_set_scissor(raw, 0, &[convert::rect(rect)]),
                Command::StencilReference(value) => gpu.cmd_set_stencil_reference(
                    raw,
                    vk::StencilFaceFlags::FRONT_AND_BACK,
                    value.into(),
                ),
                Command::BlendConstant(color) => gpu.cmd_set_blend_constants(raw, &color),
                Command::PushScope { start, end } => {
                    if let Some(debug) = &gpu.debug {
                        let name = convert::c_str(&list.text[start..end], &mut self.scope_name);
                        debug.cmd_begin_debug_utils_label(
                            raw,
                            &vk::DebugUtilsLabelEXT::default().label_name(name),
                        );
                    }
                }
                Command::PopScope => {
                    gpu.debug.iter().for_each(|debug| debug.cmd_end_debug_utils_label(raw))
                }
                _ => unreachable!("`record` handles the others"),
            }
        }
        Ok(())
    }
}

/// Makes one multi-draw of the draws that `commands` start with, and returns the others.
#[inline(never)]
unsafe fn multi_draw<'a>(
    gpu: &Gpu,
    raw: vk::CommandBuffer,
    commands: Iter<'a, Command>,
) -> Iter<'a, Command> {
    let (run, rest) = Run::split(commands);
    let multi = gpu.multi_draw.as_ref().expect("only then do pipelines merge").fp();
    let DrawCall { first_instance, instances, .. } = *run.first();
    let most = match instances > 1 && gpu.is_lavapipe() {
        // lavapipe draws an instance of every draw before the next instance, which reorders blends.
        true => 1,
        false => batch_size(gpu.physical.features.multi_draws),
    };
    for batch in run.batches(most) {
        let (count, calls) = (batch.calls().len() as u32, batch.as_ptr());
        // SAFETY: each call starts like Vulkan's.
        unsafe {
            if run.is_indexed() {
                let (draw, no_offset) = (multi.cmd_draw_multi_indexed_ext, std::ptr::null());
                draw(raw, count, calls.cast(), instances, first_instance, Run::STRIDE, no_offset);
            } else {
                let draw = multi.cmd_draw_multi_ext;
                draw(raw, count, calls.cast(), instances, first_instance, Run::STRIDE);
            }
        }
    }
    rest
}

/// Vulkan wants fewer draws than its limit, not as many.
fn batch_size(limit: u32) -> usize {
    limit as usize - 1
}

/// The validation layer lets a batch of exactly the limit through.
#[test]
fn batches_stay_below_the_limit() {
    let call = DrawCall { first: 0, count: 3, base_vertex: 0, first_instance: 0, instances: 1 };
    let draws = [Command::Draw(call); 2048];
    let batches = Run::split(draws.iter()).0.batches(batch_size(1024));
    assert_eq!(Vec::from_iter(batches.map(|batch| batch.calls().len())), [1023, 1023, 2]);
}

//! Translating the core's lists into a command buffer: passes, draws and dispatches.

mod chain;

use std::mem::offset_of;
use std::slice::{self, Iter};
use std::sync::Arc;

use ash::vk::{self, Handle as _};
use lockstride_core::driver::{
    self, BufferRange, Command, DrawCall, Entry, Handle, List, Op, Target, Work,
};
use lockstride_core::shader::MAX_PUSH_BYTES;
use lockstride_core::{Aspect, MAX_COLOR_TARGETS, MAX_GROUPS, Rect, Result};

use self::chain::Chain;
pub(crate) use self::chain::command_buffers;
use crate::buffer::{self, Buffer};
use crate::convert;
use crate::driver::Helpers;
use crate::gpu::{Gpu, Owner};
use crate::group::Set;
use crate::interop::RawCommands;
use crate::pipeline::Pipeline;
use crate::texture::{Texture, attachment_layout};
use crate::transfer::Visit;

pub(crate) struct Recorder {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) helpers: Arc<Helpers>,
    chain: Chain,
    /// The command buffer of the step that is being recorded.
    pub(crate) raw: vk::CommandBuffer,
    /// The group bound at each set, or null.
    groups: [vk::DescriptorSet; MAX_GROUPS],
    /// Sets made for one use.
    pub(crate) sets: Vec<Set>,
    /// Buffers that copies pass through.
    pub(crate) scratch: Vec<Buffer>,
    /// The buffer that large `push` data last came from, and the set that binds it.
    push_set: (Handle, vk::DescriptorSet),
    pub(crate) query_pools: Vec<Owner<vk::QueryPool>>,
    pub(crate) queries: u32,
    /// Kept for its capacity.
    scope_name: String,
}

const _: () = assert!(
    offset_of!(DrawCall, first) == offset_of!(vk::MultiDrawIndexedInfoEXT, first_index)
        && offset_of!(DrawCall, count) == offset_of!(vk::MultiDrawIndexedInfoEXT, index_count)
        && offset_of!(DrawCall, base_vertex)
            == offset_of!(vk::MultiDrawIndexedInfoEXT, vertex_offset)
);

// SAFETY: it records only what the core checked, with the barriers that the core asks for.
unsafe impl driver::Recorder for Recorder {
    unsafe fn record(&mut self, list: &List) -> Result<()> {
        // SAFETY: the core's contract covers each step, and the command buffer is recording.
        unsafe {
            for op in &list.ops {
                self.raw = self.chain.step(&self.gpu)?;
                match *op {
                    Op::Barrier { before, after } => self.barrier(before, after),
                    Op::Render { ref targets, ref commands, size, layers } => {
                        self.render(
                            list,
                            &list.targets[targets.clone()],
                            &list.commands[commands.clone()],
                            size,
                            layers,
                        )?;
                    }
                    Op::Commands(ref commands) => {
                        self.commands(list, &list.commands[commands.clone()])?
                    }
                    Op::CopyBuffer { from, to, offset } => self.copy_buffer(from, to, offset),
                    Op::ZeroBuffer(BufferRange { buffer, offset, size }) => {
                        self.gpu.cmd_fill_buffer(
                            self.raw,
                            buffer::raw(buffer),
                            offset.into(),
                            size.into(),
                            0,
                        );
                    }
                    Op::WidenIndices { from, to, restart } => self.widen(from, to, restart)?,
                    Op::InitTexture { texture, zero: true }
                        if Texture::get(texture).image.desc.format.is_compressed() =>
                    {
                        self.zero_compressed(Texture::get(texture))
                    }
                    Op::InitTexture { texture, zero } => {
                        self.init_texture(Texture::get(texture), zero)
                    }
                    Op::CopyToTexture { from, to, region } => {
                        self.copy_texels(from, Texture::get(to), region, Aspect::Color, true)
                    }
                    Op::CopyFromTexture { from, region, to } => {
                        let from = Texture::get(from);
                        self.copy_texels(to, from, region, from.view.aspect, false)
                    }
                    Op::CopyTexture { from, region, to, to_region, aspect } => {
                        let (from, to) = (Texture::get(from), Texture::get(to));
                        self.copy_texture(from, region, to, to_region, aspect)?;
                    }
                    Op::GenerateMips(texture) => self.generate_mips(Texture::get(texture)),
                    Op::Timestamp { to, offset } => self.timestamp(to, offset)?,
                    Op::Native(ref calls) => calls.run(&RawCommands(self.gpu.clone(), self.raw)),
                }
            }
        }
        Ok(())
    }

    unsafe fn reset(&mut self) -> Result<()> {
        // SAFETY: the GPU is not running it.
        unsafe { self.chain.reset(&self.gpu) }?;
        self.sets.clear();
        self.scratch.clear();
        (self.push_set.0, self.queries) = (Handle::NONE, 0);
        Ok(())
    }
}

impl Recorder {
    pub(crate) fn new(gpu: &Arc<Gpu>, helpers: &Arc<Helpers>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            helpers: helpers.clone(),
            chain: Chain::new(gpu)?,
            raw: vk::CommandBuffer::null(),
            groups: Default::default(),
            sets: Vec::new(),
            scratch: Vec::new(),
            push_set: (Handle::NONE, vk::DescriptorSet::null()),
            query_pools: Vec::new(),
            queries: 0,
            scope_name: String::new(),
        })
    }

    pub(crate) fn finish(&mut self) -> Result<&[vk::CommandBufferSubmitInfo<'_>]> {
        // SAFETY: the core submits a recording once, and every pass has ended.
        unsafe { self.chain.finish(&self.gpu) }
    }

    /// Each barrier starts where the last one ended, so together they order everything.
    pub(crate) unsafe fn barrier(&self, before: Work, after: Work) {
        let host = if after == Work::Any {
            vk::PipelineStageFlags2::HOST
        } else {
            vk::PipelineStageFlags2::NONE
        };
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(stages(before))
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stages(after) | host)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        // SAFETY: the caller is recording, outside a render pass.
        unsafe {
            self.gpu.cmd_pipeline_barrier2(
                self.raw,
                &vk::DependencyInfo::default().memory_barriers(&barrier),
            )
        }
    }

    unsafe fn render(
        &mut self,
        list: &List,
        targets: &[Target],
        commands: &[Command],
        size: [u32; 2],
        layers: u32,
    ) -> Result<()> {
        // SAFETY: the core passes live textures.
        let texture = |handle| unsafe { Texture::get(handle) };
        // lavapipe 22 resolves to an image's first layer, whichever the view names.
        let copied =
            |target: &Target| target.resolve.filter(|&to| texture(to).view.layers.start > 0);
        let mut attachments = [vk::RenderingAttachmentInfo::default(); MAX_COLOR_TARGETS + 1];
        for (attachment, target) in attachments.iter_mut().zip(targets) {
            let (load, clear) = convert::load(target.load);
            let layout = attachment_layout(texture(target.texture).image.desc.format);
            *attachment = attachment
                .image_view(texture(target.texture).attached())
                .image_layout(layout)
                .load_op(load)
                .clear_value(clear)
                .store_op(if target.store || copied(target).is_some() {
                    vk::AttachmentStoreOp::STORE
                } else {
                    vk::AttachmentStoreOp::DONT_CARE
                });
            if let Some(resolve) = target.resolve.filter(|_| copied(target).is_none()) {
                *attachment = attachment
                    .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                    .resolve_image_view(texture(resolve).attached())
                    .resolve_image_layout(layout);
            }
        }
        let last = texture(targets[targets.len() - 1].texture);
        let (format, aspect) = (last.image.desc.format, last.view.aspect);
        let colors = &attachments[..targets.len() - usize::from(!format.is_color())];
        // A view of one aspect leaves the other as it is.
        let asked = attachments[targets.len() - 1];
        let kept = asked.load_op(vk::AttachmentLoadOp::LOAD).store_op(vk::AttachmentStoreOp::STORE);
        let depth = if aspect == Aspect::Stencil { kept } else { asked };
        let stencil = if aspect == Aspect::Depth { kept } else { asked };
        // As in the pass's pipelines, which say why.
        let unused = [vk::RenderingAttachmentInfo::default()];
        let colors = if colors.is_empty() && self.gpu.is_lavapipe() { &unused } else { colors };
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rect(Rect::new([0, 0], size)))
            .layer_count(layers)
            .color_attachments(colors);
        if format.has_depth() {
            info = info.depth_attachment(&depth);
        }
        if format.has_stencil() {
            info = info.stencil_attachment(&stencil);
        }
        let textures =
            targets.iter().flat_map(|t| [t.texture].into_iter().chain(t.resolve)).map(texture);
        let visits =
            textures.map(|t| Visit::new(t, t.range(), attachment_layout(t.image.desc.format)));
        // SAFETY: the attachments are in the layouts that `info` names for as long as the pass runs.
        unsafe {
            self.visit(Work::Draw, visits, |this| {
                this.gpu.cmd_begin_rendering(this.raw, &info);
                let recorded = this.commands(list, commands);
                this.gpu.cmd_end_rendering(this.raw);
                recorded
            })?;
            for (from, to) in targets.iter().filter_map(|t| Some((t.texture, copied(t)?))) {
                self.resolve(texture(from), texture(to), size);
            }
        }
        Ok(())
    }

    unsafe fn commands<'a>(&mut self, list: &List, commands: &'a [Command]) -> Result<()> {
        let (gpu, raw, push) = (&*self.gpu.clone(), self.raw, list.push.as_ptr());
        let mut pipeline: Option<&Pipeline> = None;
        let (mut layout, mut point, mut merges) =
            (vk::PipelineLayout::null(), vk::PipelineBindPoint::GRAPHICS, false);
        let (mut rest, mut push_stages) = (commands.iter(), vk::ShaderStageFlags::empty());
        // `here` starts with the call, and `rest` after it. Returns what is left to do.
        let draw_indexed = |this: &Self, call: &DrawCall, here, rest: Iter<'a, Command>, merges| {
            let DrawCall { first, count, base_vertex, first_instance, instances } = *call;
            // SAFETY: as below.
            unsafe {
                if matches!(rest.clone().next(), Some(Command::DrawIndexed(_))) && merges {
                    return this.multi_draw(here);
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
                        rest = draw_indexed(self, call, here, rest, merges)
                    }
                    Command::Draw(DrawCall { first, count, first_instance, instances, .. }) => {
                        match rest.clone().next() {
                            Some(Command::Draw(_)) if merges => rest = self.multi_draw(here),
                            _ => gpu.cmd_draw(raw, count, instances, first, first_instance),
                        }
                    }
                    Command::Push { size, offset } => {
                        let bytes = slice::from_raw_parts(push.add(offset), size as usize);
                        gpu.cmd_push_constants(raw, layout, push_stages, 0, bytes);
                        // A draw nearly always follows, and this saves it a trip through the match.
                        let mut after = rest.clone();
                        if let Some(Command::DrawIndexed(call)) = after.next() {
                            rest = draw_indexed(self, call, rest, after, merges);
                        }
                    }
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
                        (layout, point, push_stages, merges) =
                            (new.layout.raw, new.point, new.push_stages, new.merges);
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

    /// Makes one multi-draw of the draws that `commands` start with, and returns the others.
    #[inline(never)]
    unsafe fn multi_draw<'a>(&self, commands: Iter<'a, Command>) -> Iter<'a, Command> {
        let (run, rest) = Command::split_run(commands.as_slice());
        let multi = self.gpu.multi_draw.as_ref().expect("only then do pipelines merge").fp();
        let mut limit = self.gpu.physical.features.multi_draws;
        // lavapipe draws an instance of every draw before the next instance, which reorders blends.
        if let Command::Draw(call) | Command::DrawIndexed(call) = run[0]
            && call.instances > 1
            && self.gpu.is_lavapipe()
        {
            // Batches stay below the limit, so each is one draw.
            limit = 2;
        }
        for batch in batches(run, limit) {
            let (Command::Draw(call) | Command::DrawIndexed(call)) = &batch[0] else {
                unreachable!("a run holds draws")
            };
            let first = batch.as_ptr().with_addr(std::ptr::from_ref(call).addr());
            let (count, stride) = (batch.len() as u32, size_of::<Command>() as u32);
            // SAFETY: each command holds a call at the same place, which starts like Vulkan's.
            unsafe {
                if matches!(batch[0], Command::Draw(_)) {
                    (multi.cmd_draw_multi_ext)(
                        self.raw,
                        count,
                        first.cast(),
                        call.instances,
                        call.first_instance,
                        stride,
                    );
                } else {
                    (multi.cmd_draw_multi_indexed_ext)(
                        self.raw,
                        count,
                        first.cast(),
                        call.instances,
                        call.first_instance,
                        stride,
                        std::ptr::null(),
                    );
                }
            }
        }
        rest.iter()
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
        // SAFETY: as in `commands`.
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
                        let made = self.helpers.push_layout.set(&[window])?;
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
                Command::Barrier => self.barrier(Work::Compute, Work::Compute),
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
                _ => unreachable!("`commands` handles the others"),
            }
        }
        Ok(())
    }
}

/// The draws of a run, for one multi-draw each. Vulkan wants fewer than its limit, not as many.
fn batches(run: &[Command], limit: u32) -> slice::Chunks<'_, Command> {
    run.chunks(limit as usize - 1)
}

pub(crate) fn stages(work: Work) -> vk::PipelineStageFlags2 {
    use vk::PipelineStageFlags2 as Stages;
    match work {
        Work::Copy => Stages::ALL_TRANSFER,
        Work::Draw | Work::DrawAndStore => Stages::ALL_GRAPHICS,
        Work::Compute => Stages::COMPUTE_SHADER | Stages::DRAW_INDIRECT,
        Work::Any => Stages::ALL_COMMANDS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The validation layer lets a batch of exactly the limit through.
    #[test]
    fn batches_stay_below_the_limit() {
        let sizes = Vec::from_iter(batches(&[Command::Barrier; 2048], 1024).map(<[_]>::len));
        assert_eq!(sizes, [1023, 1023, 2]);
    }
}

//! What every workload draws with.

use crate::commands::{Commands, LAYOUT};
use crate::device::{Device, Image};
use crate::pipelines::{AREA, Data, Layout};
use ash::vk::{self, ImageUsageFlags as Usage, ShaderStageFlags as Stage};
use harness::{Bench, Mesh, PerDraw, SIDE, TAGS, TEXTURES, Workload, cast_slice};

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

#[derive(Clone, Copy)]
pub struct Buffers {
    pub vertices: vk::Buffer,
    pub indices: vk::Buffer,
}

pub struct Gpu {
    pub device: Device,
    pub layout: Layout,
    pub pipelines: [vk::Pipeline; 2],
    pub groups: Vec<vk::DescriptorSet>,
    commands: Commands,
    target: Image,
    textures: Vec<Image>,
    sampler: vk::Sampler,
}

impl Gpu {
    pub unsafe fn new(bench: &Bench) -> Self {
        let device = bench.open(|| Device::open(bench.workload == Workload::PoolMulti));
        let size = size_of::<PerDraw>() as u32;
        let push = [vk::PushConstantRange { stage_flags: Stage::VERTEX, offset: 0, size }];
        let layout =
            device.layout(vk::DescriptorType::COMBINED_IMAGE_SAMPLER, Stage::FRAGMENT, &push);
        let commands = device.commands();
        let (target, textures) = device.record(commands, |cmd| {
            let texture = |texel: &[u8; 4]| {
                let image = device.ready_image(cmd, 1, Usage::SAMPLED);
                device.copy_to_image(cmd, device.filled(texel), image);
                image
            };
            let target = device.ready_image(cmd, SIDE, Usage::COLOR_ATTACHMENT);
            (target, bench.scene.texels.iter().map(texture).collect())
        });
        device.submit(&[commands.buffer]);
        device.recycle(&[commands]);
        let mut gpu = Self {
            pipelines: TAGS.map(|tag| device.draw_pipeline(layout, Data::Pushed, tag)),
            groups: Vec::new(),
            sampler: device.raw.create_sampler(&Default::default(), None).unwrap(),
            device,
            layout,
            commands,
            target,
            textures,
        };
        gpu.groups = gpu.groups(TEXTURES).1;
        gpu
    }

    /// A pool of sets that hold each texture in turn.
    pub unsafe fn groups(&self, count: usize) -> (vk::DescriptorPool, Vec<vk::DescriptorSet>) {
        let (pool, sets) = self.device.sets(self.layout, count);
        for (&set, texture) in sets.iter().zip(self.textures.iter().cycle()) {
            let images = [vk::DescriptorImageInfo {
                sampler: self.sampler,
                image_view: texture.view,
                image_layout: LAYOUT,
            }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .descriptor_type(self.layout.descriptor)
                .image_info(&images);
            self.device.raw.update_descriptor_sets(&[write], &[]);
        }
        (pool, sets)
    }

    pub unsafe fn mesh(&self, mesh: &Mesh) -> Buffers {
        let vertices = self.device.filled(cast_slice(&mesh.vertices));
        Buffers { vertices, indices: self.device.filled(cast_slice(&mesh.indices)) }
    }

    pub unsafe fn submit<T>(&self, record: impl FnOnce(vk::CommandBuffer) -> T) -> T {
        let result = self.device.record(self.commands, record);
        self.device.submit(&[self.commands.buffer]);
        result
    }

    /// Submits a copy into `staged`, waits for it and returns the bytes.
    pub unsafe fn download(
        &self,
        staged: *const [u8],
        copy: impl FnOnce(vk::CommandBuffer),
    ) -> Vec<u8> {
        self.submit(copy);
        self.device.recycle(&[self.commands]);
        (*staged).to_vec()
    }

    /// Records a pass that starts with the first pipeline, the first texture and `mesh`.
    pub unsafe fn pass(
        &self,
        cmd: vk::CommandBuffer,
        clear: bool,
        mesh: Buffers,
        record: impl FnOnce(Pass),
    ) {
        let colours = [vk::RenderingAttachmentInfo::default()
            .image_view(self.target.view)
            .image_layout(LAYOUT)
            .load_op(if clear { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD })];
        let info = vk::RenderingInfo::default()
            .render_area(AREA)
            .layer_count(1)
            .color_attachments(&colours);
        let pass = Pass { raw: &self.device.raw, cmd, layout: self.layout.pipeline };
        pass.raw.cmd_begin_rendering(cmd, &info);
        pass.bind_pipeline(self.pipelines[0]);
        pass.bind_group(self.groups[0]);
        pass.bind_mesh(mesh);
        record(pass);
        pass.raw.cmd_end_rendering(cmd);
    }

    /// Submits one cleared pass.
    pub unsafe fn frame(&self, mesh: Buffers, record: impl FnOnce(Pass)) {
        self.submit(|cmd| self.pass(cmd, true, mesh, record));
    }
}

impl harness::Device for Gpu {
    const Y_UP: bool = false;

    fn wait(&mut self) {
        // SAFETY: no other thread is using the queue or the pool.
        unsafe { self.device.recycle(&[self.commands]) }
    }

    fn read(&mut self) -> Vec<u8> {
        // SAFETY: the device is idle, and the buffer is as large as the target.
        unsafe {
            let (buffer, bytes) = self.device.readable((SIDE * SIDE * 4) as usize);
            self.download(bytes, |cmd| self.device.copy_from_image(cmd, self.target, buffer))
        }
    }
}

/// A command buffer inside a pass.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub raw: &'a ash::Device,
    pub cmd: vk::CommandBuffer,
    layout: vk::PipelineLayout,
}

impl Pass<'_> {
    #[inline(always)]
    pub unsafe fn bind_pipeline(self, pipeline: vk::Pipeline) {
        self.raw.cmd_bind_pipeline(self.cmd, GRAPHICS, pipeline);
    }

    #[inline(always)]
    pub unsafe fn bind_group(self, set: vk::DescriptorSet) {
        self.raw.cmd_bind_descriptor_sets(self.cmd, GRAPHICS, self.layout, 0, &[set], &[]);
    }

    #[inline(always)]
    pub unsafe fn bind_mesh(self, mesh: Buffers) {
        self.bind_stream(0, mesh.vertices, 0);
        self.raw.cmd_bind_index_buffer(self.cmd, mesh.indices, 0, vk::IndexType::UINT32);
    }

    #[inline(always)]
    pub unsafe fn bind_stream(self, stream: u32, buffer: vk::Buffer, offset: usize) {
        self.raw.cmd_bind_vertex_buffers(self.cmd, stream, &[buffer], &[offset as u64]);
    }

    #[inline(always)]
    pub unsafe fn push(self, data: &PerDraw) {
        self.raw.cmd_push_constants(self.cmd, self.layout, Stage::VERTEX, 0, cast_slice(data));
    }

    /// Sets the per-draw data and draws the bound triangle.
    #[inline(always)]
    pub unsafe fn draw(self, data: &PerDraw) {
        self.push(data);
        self.raw.cmd_draw_indexed(self.cmd, 3, 1, 0, 0, 0);
    }
}

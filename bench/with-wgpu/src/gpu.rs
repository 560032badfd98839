//! The device, and what every workload draws with.

use harness::{Backend, Bench, Mesh, PerDraw, SIDE, TAGS, Vertex, cast_slice};
use std::task::{Context, Poll, Waker};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureUsages};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

pub struct Buffers {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Vec<wgpu::RenderPipeline>,
    pub groups: Vec<wgpu::BindGroup>,
    target: wgpu::TextureView,
    textures: Vec<wgpu::TextureView>,
    sampler: wgpu::Sampler,
    group_layout: wgpu::BindGroupLayout,
}

impl Gpu {
    pub fn new(bench: &Bench) -> Self {
        let (device, queue) = bench.open(|| open(bench.backend));
        let texture = |texel: &[u8; 4]| {
            let desc = square(1, TextureUsages::TEXTURE_BINDING);
            let texture = device.create_texture_with_data(&queue, &desc, Default::default(), texel);
            texture.create_view(&Default::default())
        };
        let target = square(SIDE, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
        let mut gpu = Self {
            pipelines: Vec::new(),
            groups: Vec::new(),
            target: device.create_texture(&target).create_view(&Default::default()),
            textures: bench.scene.texels.iter().map(texture).collect(),
            sampler: device.create_sampler(&Default::default()),
            group_layout: group_layout(&device),
            device,
            queue,
        };
        gpu.pipelines = TAGS.map(|tag| gpu.pipeline(tag)).into();
        gpu.groups = (0..gpu.textures.len()).map(|texture| gpu.group(texture)).collect();
        gpu
    }

    pub fn pipeline(&self, tag: u8) -> wgpu::RenderPipeline {
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&self.group_layout)],
            immediate_size: size_of::<PerDraw>() as u32,
        });
        let source = wgpu::include_wgsl!("../../shaders/draw.wgsl");
        let module = &self.device.create_shader_module(source);
        let options = wgpu::PipelineCompilationOptions {
            constants: &[("tag", tag.into())],
            ..Default::default()
        };
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..Default::default() };
        let blend = Some(wgpu::BlendState { color: add, alpha: add });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<Vertex>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2],
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options,
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn group(&self, texture: usize) -> wgpu::BindGroup {
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.group_layout,
            entries: &[
                entry(0, wgpu::BindingResource::TextureView(&self.textures[texture])),
                entry(1, wgpu::BindingResource::Sampler(&self.sampler)),
            ],
        })
    }

    /// A buffer to copy into.
    pub fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub fn mesh(&self, mesh: &Mesh) -> Buffers {
        let filled = |contents, usage| {
            self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        Buffers {
            vertices: filled(cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: filled(cast_slice(&mesh.indices), BufferUsages::INDEX),
        }
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Begins a pass with the first pipeline, the first texture and `mesh`.
    pub fn pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
        mesh: &Buffers,
    ) -> wgpu::RenderPass<'a> {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines[0]);
        pass.set_bind_group(0, &self.groups[0], &[]);
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass
    }

    /// Submits one cleared pass.
    pub fn frame(&self, mesh: &Buffers, record: impl FnOnce(&mut wgpu::RenderPass)) {
        self.submit(|encoder| record(&mut self.pass(encoder, CLEAR, mesh)));
    }

    /// A buffer that [`Self::read_texture`] can read a texture of this side through.
    pub fn texture_staging(&self, side: u32) -> wgpu::Buffer {
        self.buffer((padded_row(side) * side) as usize, BufferUsages::MAP_READ)
    }

    pub fn read_texture(&self, texture: &wgpu::Texture, staging: &wgpu::Buffer) -> Vec<u8> {
        let (row, pitch) = (texture.width() as usize * 4, padded_row(texture.width()));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: staging, layout };
        self.submit(|encoder| {
            encoder.copy_texture_to_buffer(texture.as_image_copy(), into, texture.size())
        });
        self.mapped(staging, |bytes| {
            Vec::from_iter(bytes.chunks(pitch as usize).map(|padded| &padded[..row])).concat()
        })
    }

    pub fn read_buffer(&self, buffer: &wgpu::Buffer, staging: &wgpu::Buffer) -> Vec<u8> {
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, buffer.size()));
        self.mapped(staging, <[u8]>::to_vec)
    }

    fn mapped(&self, staging: &wgpu::Buffer, copy: impl FnOnce(&[u8]) -> Vec<u8>) -> Vec<u8> {
        staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.poll();
        let bytes = copy(&staging.get_mapped_range(..).unwrap());
        staging.unmap();
        bytes
    }

    pub fn poll(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
}

impl harness::Device for Gpu {
    const Y_UP: bool = true;

    fn wait(&mut self) {
        self.poll();
    }

    fn read(&mut self) -> Vec<u8> {
        self.read_texture(self.target.texture(), &self.texture_staging(SIDE))
    }
}

/// Sets the per-draw data and draws the bound triangle.
#[inline]
pub fn draw(pass: &mut wgpu::RenderPass, data: &PerDraw) {
    pass.set_immediates(0, cast_slice(data));
    pass.draw_indexed(0..3, 0, 0..1);
}

pub fn square(side: u32, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn padded_row(side: u32) -> u32 {
    (side * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn open(backend: Backend) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: match backend {
            Backend::Vk => wgpu::Backends::VULKAN,
            Backend::Gl => wgpu::Backends::GL,
        },
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = ready(instance.request_adapter(&Default::default())).unwrap();
    let desc = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::IMMEDIATES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    ready(adapter.request_device(&desc)).unwrap()
}

fn group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::FRAGMENT;
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let texture = wgpu::BindingType::Texture {
        sample_type: Default::default(),
        view_dimension: Default::default(),
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let entries = &[entry(0, texture), entry(1, sampler)];
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn ready<T>(future: impl Future<Output = T>) -> T {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("native wgpu's futures are ready at once"),
    }
}

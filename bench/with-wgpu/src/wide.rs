//! The wide workloads.

use crate::gpu::{CLEAR, Gpu, draw, square};
use harness::{BATCH, Bench, NEW_TAG, Size, TEXTURES, THREADED_DRAWS};
use wgpu::{BufferUsages, LoadOp, TextureUsages};

pub fn buffer_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) {
    let buffer = &gpu.buffer(size.bytes(), BufferUsages::VERTEX | BufferUsages::COPY_SRC);
    let staging = &gpu.buffer(size.bytes(), BufferUsages::MAP_READ);
    let mut belt = wgpu::util::StagingBelt::new(gpu.device.clone(), buffer.size());
    let upload = |gpu: &mut Gpu, bytes: &[u8]| {
        gpu.submit(|encoder| {
            let size = buffer.size().try_into().unwrap();
            belt.write_buffer(encoder, buffer, 0, size).copy_from_slice(bytes);
            belt.finish_and_recall_on_submit(encoder);
        })
    };
    bench.transfers(gpu, upload, |gpu| gpu.read_buffer(buffer, staging));
}

pub fn texture_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let texture = &gpu.device.create_texture(&square(size.side(), usage));
    let staging = &gpu.texture_staging(size.side());
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.side() * 4), ..Default::default() };
    let upload = |gpu: &mut Gpu, bytes: &[u8]| {
        gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
        gpu.queue.submit([]);
    };
    bench.transfers(gpu, upload, |gpu| gpu.read_texture(texture, staging));
}

pub fn groups(bench: &Bench, gpu: &mut Gpu) {
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    let make = |gpu: &Gpu| Vec::from_iter((0..BATCH).map(|i| gpu.group(i % TEXTURES)));
    let prove = |gpu: &Gpu, groups: Vec<wgpu::BindGroup>| {
        gpu.frame(mesh, |pass| {
            for (group, data) in groups.iter().zip(&bench.scene.draws) {
                pass.set_bind_group(0, group, &[]);
                draw(pass, data);
            }
        })
    };
    bench.products(gpu, make, |_, groups| drop(groups), prove);
}

pub fn pipeline(bench: &Bench, gpu: &mut Gpu) {
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    let prove = |gpu: &Gpu, pipeline| {
        gpu.frame(mesh, |pass| {
            pass.set_pipeline(&pipeline);
            bench.scene.draws.iter().for_each(|data| draw(pass, data));
        })
    };
    bench.products(gpu, |gpu| gpu.pipeline(NEW_TAG), |_, pipeline| drop(pipeline), prove);
}

pub fn passes(bench: &Bench, gpu: &mut Gpu) {
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.submit(|encoder| {
            for (i, data) in bench.scene.draws[..BATCH].iter().enumerate() {
                let load = if i == 0 { CLEAR } else { LoadOp::Load };
                draw(&mut gpu.pass(encoder, load, mesh), data);
            }
        })
    });
}

pub fn dispatches(bench: &Bench, gpu: &mut Gpu) {
    let counter = &gpu.buffer(4, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/count.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: counter.as_entire_binding() }],
    });
    let frame = |gpu: &Gpu| {
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            (0..BATCH).for_each(|_| pass.dispatch_workgroups(1, 1, 1));
        })
    };
    let staging = &gpu.buffer(4, BufferUsages::MAP_READ);
    bench.dispatches(gpu, frame, |gpu| gpu.read_buffer(counter, staging));
}

pub fn scale(bench: &Bench, gpu: &mut Gpu, draws: usize) {
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, |pass| bench.scene.sweep(draws).for_each(|data| draw(pass, data)))
    });
}

pub fn threads(bench: &Bench, gpu: &mut Gpu, count: usize) {
    let (scene, mesh) = (&bench.scene, &gpu.mesh(&bench.scene.meshes[0]));
    let record = |gpu: &Gpu| {
        harness::on_threads(0..count, |thread| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let load = if thread == 0 { CLEAR } else { LoadOp::Load };
            let mut pass = gpu.pass(&mut encoder, load, mesh);
            scene.sweep(THREADED_DRAWS / count).for_each(|data| draw(&mut pass, data));
            drop(pass);
            encoder.finish()
        })
    };
    let submit = |gpu: &Gpu, commands: Vec<wgpu::CommandBuffer>| {
        gpu.queue.submit(commands);
        gpu.poll();
    };
    bench.products(gpu, record, |gpu, commands| submit(gpu, commands), submit);
}

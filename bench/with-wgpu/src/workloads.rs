//! The main workloads. Small writes go through a staging belt, which on both backends beats
//! `Queue::write_buffer` and `create_buffer_init`.

use crate::gpu::{CLEAR, Gpu, draw};
use harness::{BATCH, BLOCK_BYTES, Bench, DRAWS, MESH_BYTES, MESHES, RUN, TEXTURES, cast_slice};
use wgpu::{BufferSize, BufferUsages, util::StagingBelt};

const BELT_CHUNK: u64 = 1 << 20;

pub fn draws(bench: &Bench, gpu: &mut Gpu) {
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, |pass| bench.scene.draws.iter().for_each(|data| draw(pass, data)))
    });
}

pub fn switches(bench: &Bench, gpu: &mut Gpu) {
    let meshes = Vec::from_iter(bench.scene.meshes.iter().map(|mesh| gpu.mesh(mesh)));
    bench.frames(gpu, |gpu| {
        gpu.frame(&meshes[0], |pass| {
            for (i, data) in bench.scene.draws.iter().enumerate() {
                if i % RUN == 0 {
                    pass.set_pipeline(&gpu.pipelines[i / RUN % 2]);
                }
                let mesh = &meshes[i % MESHES];
                pass.set_bind_group(0, &gpu.groups[i % TEXTURES], &[]);
                pass.set_vertex_buffer(0, mesh.vertices.slice(..));
                pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
                draw(pass, data);
            }
        })
    });
}

pub fn stream(bench: &Bench, gpu: &mut Gpu) {
    const SIZE: BufferSize = BufferSize::new(BLOCK_BYTES as u64).unwrap();
    let offsets = || (0..).step_by(BLOCK_BYTES);
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    let ring = gpu.buffer(BATCH * BLOCK_BYTES, BufferUsages::VERTEX);
    let mut belt = StagingBelt::new(gpu.device.clone(), BELT_CHUNK);
    bench.frames(gpu, |gpu| {
        gpu.submit(|encoder| {
            for (block, offset) in bench.scene.blocks.iter().zip(offsets()) {
                belt.write_buffer(encoder, &ring, offset, SIZE).copy_from_slice(cast_slice(block));
            }
            belt.finish_and_recall_on_submit(encoder);
            let pass = &mut gpu.pass(encoder, CLEAR, mesh);
            for (data, offset) in bench.scene.draws[..BATCH].iter().zip(offsets()) {
                pass.set_vertex_buffer(0, ring.slice(offset..offset + SIZE.get()));
                draw(pass, data);
            }
        })
    });
}

pub fn create(bench: &Bench, gpu: &mut Gpu) {
    const SIZE: BufferSize = BufferSize::new(MESH_BYTES as u64).unwrap();
    let mesh = &gpu.mesh(&bench.scene.meshes[0]);
    let mut belt = StagingBelt::new(gpu.device.clone(), BELT_CHUNK);
    let make = |gpu: &Gpu| {
        let mut buffers = Vec::with_capacity(DRAWS);
        gpu.submit(|encoder| {
            for i in 0..DRAWS {
                let buffer = gpu.buffer(MESH_BYTES, BufferUsages::VERTEX);
                let bytes = cast_slice(&bench.scene.meshes[i % MESHES].vertices);
                belt.write_buffer(encoder, &buffer, 0, SIZE).copy_from_slice(bytes);
                buffers.push(buffer);
            }
            belt.finish_and_recall_on_submit(encoder);
        });
        buffers
    };
    let destroy = |gpu: &mut Gpu, buffers| {
        drop(buffers);
        gpu.poll();
    };
    bench.products(gpu, make, destroy, |gpu, buffers| {
        gpu.frame(mesh, |pass| {
            for (vertices, data) in buffers.iter().zip(&bench.scene.draws) {
                pass.set_vertex_buffer(0, vertices.slice(..));
                draw(pass, data);
            }
        })
    });
}

pub fn pool(bench: &Bench, gpu: &mut Gpu) {
    let pool = &gpu.mesh(&bench.scene.pool);
    bench.frames(gpu, |gpu| {
        gpu.frame(pool, |pass| {
            pass.set_immediates(0, cast_slice(&bench.scene.draws[0]));
            for &start in &bench.scene.pool_starts {
                pass.draw_indexed(start..start + 3, 0, 0..1);
            }
        })
    });
}

//! The main workloads.

use crate::gpu::Gpu;
use crate::pipelines::Data;
use ash::vk;
use harness::{BATCH, BLOCK_BYTES, Bench, DRAWS, INDIRECT_BYTES, MESH_BYTES, MESHES, RUN};
use harness::{PerDraw, TAGS, TEXTURES, cast_slice, write_indirect};

/// The least `maxMultiDrawCount` that a device may have.
const MULTI_DRAW_LIMIT: usize = 1024;

pub unsafe fn draws(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, |pass| bench.scene.draws.iter().for_each(|data| pass.draw(data)))
    });
}

pub unsafe fn switches(bench: &Bench, gpu: &mut Gpu) {
    let meshes = Vec::from_iter(bench.scene.meshes.iter().map(|mesh| gpu.mesh(mesh)));
    bench.frames(gpu, |gpu| {
        gpu.frame(meshes[0], |pass| {
            for (i, data) in bench.scene.draws.iter().enumerate() {
                if i % RUN == 0 {
                    pass.bind_pipeline(gpu.pipelines[i / RUN % 2]);
                }
                pass.bind_group(gpu.groups[i % TEXTURES]);
                pass.bind_mesh(meshes[i % MESHES]);
                pass.draw(data);
            }
        })
    });
}

pub unsafe fn stream(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let (ring, bytes) = gpu.device.mapped(BATCH * BLOCK_BYTES);
    bench.frames(gpu, |gpu| {
        for (place, block) in bytes.chunks_mut(BLOCK_BYTES).zip(&bench.scene.blocks) {
            place.copy_from_slice(cast_slice(block));
        }
        gpu.frame(mesh, |pass| {
            for (i, data) in bench.scene.draws[..BATCH].iter().enumerate() {
                pass.bind_stream(0, ring, i * BLOCK_BYTES);
                pass.draw(data);
            }
        })
    });
}

/// All the buffers of a frame share one allocation and one staging buffer.
pub unsafe fn create(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let (staging, staged) = gpu.device.mapped(DRAWS * MESH_BYTES);
    let make = |gpu: &Gpu| {
        let (raw, size) = (&gpu.device.raw, MESH_BYTES as u64);
        for (i, place) in staged.chunks_mut(MESH_BYTES).enumerate() {
            place.copy_from_slice(cast_slice(&bench.scene.meshes[i % MESHES].vertices));
        }
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        let buffers = Vec::from_iter((0..DRAWS).map(|_| raw.create_buffer(&info, None).unwrap()));
        let needs = raw.get_buffer_memory_requirements(buffers[0]);
        let stride = needs.size.next_multiple_of(needs.alignment);
        let needs = needs.size(stride * DRAWS as u64);
        let memory = gpu.device.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL);
        gpu.submit(|cmd| {
            for (i, &buffer) in (0..).zip(&buffers) {
                raw.bind_buffer_memory(buffer, memory, i * stride).unwrap();
                let copy = vk::BufferCopy { src_offset: i * size, dst_offset: 0, size };
                raw.cmd_copy_buffer(cmd, staging, buffer, &[copy]);
            }
        });
        (buffers, memory)
    };
    let destroy = |gpu: &mut Gpu, (buffers, memory): (Vec<_>, _)| {
        buffers.into_iter().for_each(|buffer| gpu.device.raw.destroy_buffer(buffer, None));
        gpu.device.raw.free_memory(memory, None);
    };
    bench.products(gpu, make, destroy, |gpu, (buffers, _)| {
        gpu.frame(mesh, |pass| {
            for (&vertices, data) in buffers.iter().zip(&bench.scene.draws) {
                pass.bind_stream(0, vertices, 0);
                pass.draw(data);
            }
        })
    });
}

pub unsafe fn pool(bench: &Bench, gpu: &mut Gpu) {
    let pool = gpu.mesh(&bench.scene.pool);
    bench.frames(gpu, |gpu| {
        gpu.frame(pool, |pass| {
            pass.push(&bench.scene.draws[0]);
            for &start in &bench.scene.pool_starts {
                pass.raw.cmd_draw_indexed(pass.cmd, 3, 1, start, 0, 0);
            }
        })
    });
}

pub unsafe fn pool_multi(bench: &Bench, gpu: &mut Gpu) {
    let pool = gpu.mesh(&bench.scene.pool);
    let extension = ash::ext::multi_draw::Device::new(&gpu.device.instance, &gpu.device.raw);
    let multi_draw = extension.fp().cmd_draw_multi_indexed_ext;
    let stride = size_of::<vk::MultiDrawIndexedInfoEXT>() as u32;
    let mut list = Vec::new();
    bench.frames(gpu, |gpu| {
        let triangle = vk::MultiDrawIndexedInfoEXT::default().index_count(3);
        list.clear();
        list.extend(bench.scene.pool_starts.iter().map(|&start| triangle.first_index(start)));
        gpu.frame(pool, |pass| {
            pass.push(&bench.scene.draws[0]);
            for batch in list.chunks(MULTI_DRAW_LIMIT) {
                multi_draw(pass.cmd, batch.len() as u32, batch.as_ptr(), 1, 0, stride, &0);
            }
        })
    });
}

pub unsafe fn draws_many(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let (instances, instance_bytes) = gpu.device.mapped(DRAWS * size_of::<PerDraw>());
    let (commands, command_bytes) = gpu.device.mapped(DRAWS * INDIRECT_BYTES);
    gpu.pipelines[0] = gpu.device.draw_pipeline(gpu.layout, Data::Instanced, TAGS[0]);
    bench.frames(gpu, |gpu| {
        instance_bytes.copy_from_slice(cast_slice(&bench.scene.draws));
        write_indirect(command_bytes);
        gpu.frame(mesh, |pass| {
            let (count, stride) = (DRAWS as u32, INDIRECT_BYTES as u32);
            pass.bind_stream(1, instances, 0);
            pass.raw.cmd_draw_indexed_indirect(pass.cmd, commands, 0, count, stride);
        })
    });
}

//! The main workloads.

use crate::gpu::Gpu;
use glow::{HasContext, TRIANGLES, UNSIGNED_INT};
use harness::{BATCH, BLOCK_BYTES, Bench, DRAWS, INDIRECT_BYTES, MESHES, RUN, TAGS, TEXTURES};
use harness::{PerDraw, cast_slice, glsl, write_indirect};

pub unsafe fn draws(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, || bench.scene.draws.iter().for_each(|data| gpu.draw(data)))
    });
}

pub unsafe fn switches(bench: &Bench, gpu: &mut Gpu) {
    let meshes = Vec::from_iter(bench.scene.meshes.iter().map(|mesh| gpu.mesh(mesh)));
    bench.frames(gpu, |gpu| {
        gpu.frame(meshes[0], || {
            for (i, data) in bench.scene.draws.iter().enumerate() {
                if i % RUN == 0 {
                    gpu.gl.use_program(Some(gpu.programs[i / RUN % 2]));
                }
                gpu.gl.bind_texture_unit(0, Some(gpu.textures[i % TEXTURES]));
                gpu.bind_mesh(meshes[i % MESHES]);
                gpu.draw(data);
            }
        })
    });
}

pub unsafe fn stream(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let (ring, bytes) = gpu.mapped(BATCH * BLOCK_BYTES);
    bench.frames(gpu, |gpu| {
        for (place, block) in bytes.chunks_mut(BLOCK_BYTES).zip(&bench.scene.blocks) {
            place.copy_from_slice(cast_slice(block));
        }
        gpu.frame(mesh, || {
            for (i, data) in bench.scene.draws[..BATCH].iter().enumerate() {
                gpu.bind_vertices(ring, i * BLOCK_BYTES);
                gpu.draw(data);
            }
        })
    });
}

pub unsafe fn create(bench: &Bench, gpu: &mut Gpu) {
    let meshes = &bench.scene.meshes;
    let mesh = gpu.mesh(&meshes[0]);
    let make = |gpu: &Gpu| {
        Vec::from_iter((0..DRAWS).map(|i| gpu.filled(cast_slice(&meshes[i % MESHES].vertices))))
    };
    let destroy = |gpu: &mut Gpu, buffers: Vec<_>| {
        buffers.into_iter().for_each(|buffer| gpu.gl.delete_buffer(buffer))
    };
    bench.products(gpu, make, destroy, |gpu, buffers| {
        gpu.frame(mesh, || {
            for (&vertices, data) in buffers.iter().zip(&bench.scene.draws) {
                gpu.bind_vertices(vertices, 0);
                gpu.draw(data);
            }
        })
    });
}

pub unsafe fn pool(bench: &Bench, gpu: &mut Gpu) {
    let pool = gpu.mesh(&bench.scene.pool);
    bench.frames(gpu, |gpu| {
        gpu.frame(pool, || {
            gpu.push(&bench.scene.draws[0]);
            for &start in &bench.scene.pool_starts {
                gpu.gl.draw_elements(TRIANGLES, 3, UNSIGNED_INT, start as i32 * 4);
            }
        })
    });
}

pub unsafe fn pool_multi(bench: &Bench, gpu: &mut Gpu) {
    let (pool, starts) = (gpu.mesh(&bench.scene.pool), &bench.scene.pool_starts);
    let (mut counts, mut offsets) = (Vec::new(), Vec::new());
    bench.frames(gpu, |gpu| {
        counts.clear();
        counts.resize(starts.len(), 3);
        offsets.clear();
        offsets.extend(starts.iter().map(|&start| start as usize * 4));
        gpu.frame(pool, || {
            gpu.push(&bench.scene.draws[0]);
            let (counts, offsets) = (counts.as_ptr(), offsets.as_ptr());
            (gpu.extra.multi_draw)(TRIANGLES, counts, UNSIGNED_INT, offsets, starts.len() as i32);
        })
    });
}

pub unsafe fn draws_many(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let (instances, instance_bytes) = gpu.mapped(DRAWS * size_of::<PerDraw>());
    let (commands, command_bytes) = gpu.mapped(DRAWS * INDIRECT_BYTES);
    let stride = size_of::<PerDraw>() as i32;
    gpu.programs[0] = gpu.pipeline(glsl::INSTANCED, TAGS[0]);
    gpu.attributes(1, 2..6, 4);
    gpu.gl.vertex_binding_divisor(1, 1);
    gpu.gl.vertex_array_vertex_buffer(gpu.vertex_array, 1, Some(instances), 0, stride);
    gpu.gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(commands));
    bench.frames(gpu, |gpu| {
        instance_bytes.copy_from_slice(cast_slice(&bench.scene.draws));
        write_indirect(command_bytes);
        gpu.frame(mesh, || {
            (gpu.extra.multi_draw_indirect)(TRIANGLES, UNSIGNED_INT, 0, DRAWS as i32, 0)
        })
    });
}

//! The main workloads on glium, with its context check and debug callback off.

mod gpu;

use glium::VertexBuffer;
use gpu::{Gpu, Vertex, typed};
use harness::{BATCH, BLOCK_BYTES, Backend, Bench, DRAWS, MESHES, RUN, TEXTURES, Workload};

fn main() {
    let bench = &Bench::from_args();
    let gpu = &mut Gpu::new(&bench.scene);
    match (bench.backend, bench.workload) {
        (Backend::Gl, Workload::Draws) => draws(bench, gpu),
        (Backend::Gl, Workload::Switches) => switches(bench, gpu),
        (Backend::Gl, Workload::Stream) => stream(bench, gpu),
        (Backend::Gl, Workload::Create) => create(bench, gpu),
        (Backend::Gl, Workload::Pool) => pool(bench, gpu),
        _ => bench.refuse(),
    }
}

fn draws(bench: &Bench, gpu: &mut Gpu) {
    let (vertices, indices) = &gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.pass(|pass| {
            for data in &bench.scene.draws {
                pass.draw(vertices, indices, 0, 0, data);
            }
        })
    });
}

fn switches(bench: &Bench, gpu: &mut Gpu) {
    let meshes = Vec::from_iter(bench.scene.meshes.iter().map(|mesh| gpu.mesh(mesh)));
    bench.frames(gpu, |gpu| {
        gpu.pass(|pass| {
            for (i, data) in bench.scene.draws.iter().enumerate() {
                let (vertices, indices) = &meshes[i % MESHES];
                pass.draw(vertices, indices, i / RUN % 2, i % TEXTURES, data);
            }
        })
    });
}

/// Writes to a dynamic buffer: glium's persistent one fences each slice, and is far slower.
fn stream(bench: &Bench, gpu: &mut Gpu) {
    const LEN: usize = BLOCK_BYTES / size_of::<Vertex>();
    let (_, indices) = &gpu.mesh(&bench.scene.meshes[0]);
    let blocks = Vec::from_iter(bench.scene.blocks.iter().map(|block| typed(block)));
    let ring = VertexBuffer::empty_dynamic(&gpu.context, BATCH * LEN).unwrap();
    let slice = |i: usize| ring.slice(i * LEN..(i + 1) * LEN).unwrap();
    bench.frames(gpu, |gpu| {
        for (i, block) in blocks.iter().enumerate() {
            slice(i).write(block);
        }
        gpu.pass(|pass| {
            for (i, data) in bench.scene.draws[..BATCH].iter().enumerate() {
                pass.draw(slice(i), indices, 0, 0, data);
            }
        })
    });
}

fn create(bench: &Bench, gpu: &mut Gpu) {
    let (_, indices) = &gpu.mesh(&bench.scene.meshes[0]);
    let sources = Vec::from_iter(bench.scene.meshes.iter().map(|mesh| typed(&mesh.vertices)));
    let make = |gpu: &Gpu| {
        let filled = |i: usize| VertexBuffer::immutable(&gpu.context, &sources[i % MESHES]);
        Vec::from_iter((0..DRAWS).map(|i| filled(i).unwrap()))
    };
    let draw = |gpu: &Gpu, buffers: Vec<VertexBuffer<Vertex>>| {
        gpu.pass(|pass| {
            for (vertices, data) in buffers.iter().zip(&bench.scene.draws) {
                pass.draw(vertices, indices, 0, 0, data);
            }
        })
    };
    bench.products(gpu, make, |_, buffers| drop(buffers), draw);
}

fn pool(bench: &Bench, gpu: &mut Gpu) {
    let (vertices, indices) = &gpu.mesh(&bench.scene.pool);
    bench.frames(gpu, |gpu| {
        gpu.pass(|pass| {
            for &start in &bench.scene.pool_starts {
                let range = indices.slice(start as usize..start as usize + 3).unwrap();
                pass.draw(vertices, range, 0, 0, &bench.scene.draws[0]);
            }
        })
    });
}

//! The wide workloads.

use crate::gpu::Gpu;
use glow::HasContext;
use harness::{BATCH, Bench, NEW_TAG, Size, glsl};

pub unsafe fn buffer_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) {
    let buffer = gpu.buffer(size.bytes(), None, glow::DYNAMIC_STORAGE_BIT);
    bench.transfers(
        gpu,
        |gpu, bytes| gpu.gl.named_buffer_sub_data_u8_slice(buffer, 0, bytes),
        |gpu| gpu.read_buffer(buffer, size.bytes()),
    );
}

pub unsafe fn texture_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) {
    let texture = gpu.texture(size.side());
    bench.transfers(
        gpu,
        |gpu, bytes| gpu.write_texture(texture, size.side(), bytes),
        |gpu| gpu.read_texture(texture, size.side()),
    );
}

pub unsafe fn pipeline(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let make = |gpu: &Gpu| gpu.pipeline(glsl::VERTEX, NEW_TAG);
    let destroy = |gpu: &mut Gpu, program| gpu.gl.delete_program(program);
    bench.products(gpu, make, destroy, |gpu, program| {
        gpu.frame(mesh, || {
            gpu.gl.use_program(Some(program));
            bench.scene.draws.iter().for_each(|data| gpu.draw(data));
        })
    });
}

pub unsafe fn passes(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, || {
            for data in &bench.scene.draws[..BATCH] {
                gpu.begin(mesh);
                gpu.draw(data);
            }
        })
    });
}

pub unsafe fn dispatches(bench: &Bench, gpu: &mut Gpu) {
    let (program, counter) =
        (gpu.program(&[(glow::COMPUTE_SHADER, glsl::COUNT)]), gpu.filled(&[0; 4]));
    let frame = |Gpu { gl, .. }: &Gpu| {
        gl.use_program(Some(program));
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, Some(counter));
        for _ in 0..BATCH {
            gl.dispatch_compute(1, 1, 1);
            gl.memory_barrier(glow::SHADER_STORAGE_BARRIER_BIT);
        }
        gl.flush();
    };
    bench.dispatches(gpu, frame, |gpu| {
        gpu.gl.memory_barrier(glow::BUFFER_UPDATE_BARRIER_BIT);
        gpu.read_buffer(counter, 4)
    });
}

pub unsafe fn scale(bench: &Bench, gpu: &mut Gpu, draws: usize) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, || bench.scene.sweep(draws).for_each(|data| gpu.draw(data)))
    });
}

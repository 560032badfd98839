//! The wide workloads.

use crate::commands::Commands;
use crate::gpu::Gpu;
use crate::pipelines::Data;
use ash::vk::{self, PipelineStageFlags as Stage};
use harness::{BATCH, Bench, NEW_TAG, Size, THREADED_DRAWS};

pub unsafe fn buffer_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) {
    let len = size.bytes();
    let (buffer, _) = gpu.device.buffer(len, vk::MemoryPropertyFlags::DEVICE_LOCAL);
    let ((outbox, sent), (inbox, received)) = (gpu.device.mapped(len), gpu.device.readable(len));
    let upload = |gpu: &mut Gpu, bytes: &[u8]| {
        sent.copy_from_slice(bytes);
        gpu.submit(|cmd| gpu.device.copy(cmd, outbox, buffer, len));
    };
    bench.transfers(gpu, upload, |gpu| {
        gpu.download(received, |cmd| gpu.device.copy(cmd, buffer, inbox, len))
    });
}

pub unsafe fn texture_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) {
    let (len, usage) = (size.bytes(), vk::ImageUsageFlags::SAMPLED);
    let image = gpu.submit(|cmd| gpu.device.ready_image(cmd, size.side(), usage));
    harness::Device::wait(gpu);
    let ((outbox, sent), (inbox, received)) = (gpu.device.mapped(len), gpu.device.readable(len));
    let upload = |gpu: &mut Gpu, bytes: &[u8]| {
        sent.copy_from_slice(bytes);
        gpu.submit(|cmd| gpu.device.copy_to_image(cmd, outbox, image));
    };
    bench.transfers(gpu, upload, |gpu| {
        gpu.download(received, |cmd| gpu.device.copy_from_image(cmd, image, inbox))
    });
}

pub unsafe fn groups(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let make = |gpu: &Gpu| gpu.groups(BATCH);
    let destroy = |gpu: &mut Gpu, (pool, _)| gpu.device.raw.destroy_descriptor_pool(pool, None);
    bench.products(gpu, make, destroy, |gpu, (_, sets)| {
        gpu.frame(mesh, |pass| {
            for (&set, data) in sets.iter().zip(&bench.scene.draws) {
                pass.bind_group(set);
                pass.draw(data);
            }
        })
    });
}

pub unsafe fn pipeline(bench: &Bench, gpu: &mut Gpu) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    let make = |gpu: &Gpu| gpu.device.draw_pipeline(gpu.layout, Data::Pushed, NEW_TAG);
    let destroy = |gpu: &mut Gpu, pipeline| gpu.device.raw.destroy_pipeline(pipeline, None);
    bench.products(gpu, make, destroy, |gpu, pipeline| {
        gpu.frame(mesh, |pass| {
            pass.bind_pipeline(pipeline);
            bench.scene.draws.iter().for_each(|data| pass.draw(data));
        })
    });
}

pub unsafe fn passes(bench: &Bench, gpu: &mut Gpu) {
    let (mesh, stage) = (gpu.mesh(&bench.scene.meshes[0]), Stage::COLOR_ATTACHMENT_OUTPUT);
    bench.frames(gpu, |gpu| {
        gpu.submit(|cmd| {
            for (i, data) in bench.scene.draws[..BATCH].iter().enumerate() {
                gpu.pass(cmd, i == 0, mesh, |pass| pass.draw(data));
                gpu.device.barrier(cmd, stage, stage);
            }
        })
    });
}

pub unsafe fn dispatches(bench: &Bench, gpu: &mut Gpu) {
    const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
    let device = &gpu.device;
    let layout =
        device.layout(vk::DescriptorType::STORAGE_BUFFER, vk::ShaderStageFlags::COMPUTE, &[]);
    let (pipeline, (_, sets)) = (device.count_pipeline(layout), device.sets(layout, 1));
    let (counter, (inbox, received)) = (device.filled(&[0; 4]), device.readable(4));
    let buffers = [vk::DescriptorBufferInfo::default().buffer(counter).range(vk::WHOLE_SIZE)];
    let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).buffer_info(&buffers);
    device.raw.update_descriptor_sets(&[write.descriptor_type(layout.descriptor)], &[]);
    let frame = |gpu: &Gpu| {
        let device = &gpu.device;
        gpu.submit(|cmd| {
            device.raw.cmd_bind_pipeline(cmd, COMPUTE, pipeline);
            device.raw.cmd_bind_descriptor_sets(cmd, COMPUTE, layout.pipeline, 0, &sets, &[]);
            for _ in 0..BATCH {
                device.raw.cmd_dispatch(cmd, 1, 1, 1);
                device.barrier(cmd, Stage::COMPUTE_SHADER, Stage::COMPUTE_SHADER);
            }
        })
    };
    bench.dispatches(gpu, frame, |gpu| {
        gpu.download(received, |cmd| gpu.device.copy(cmd, counter, inbox, 4))
    });
}

pub unsafe fn scale(bench: &Bench, gpu: &mut Gpu, draws: usize) {
    let mesh = gpu.mesh(&bench.scene.meshes[0]);
    bench.frames(gpu, |gpu| {
        gpu.frame(mesh, |pass| bench.scene.sweep(draws).for_each(|data| pass.draw(data)))
    });
}

pub unsafe fn threads(bench: &Bench, gpu: &mut Gpu, count: usize) {
    let (scene, mesh) = (&bench.scene, gpu.mesh(&bench.scene.meshes[0]));
    let commands: Vec<Commands> = (0..count).map(|_| gpu.device.commands()).collect();
    let record = |gpu: &Gpu| {
        harness::on_threads(commands.iter().enumerate(), |(thread, &commands)| {
            gpu.device.record(commands, |cmd| {
                gpu.pass(cmd, thread == 0, mesh, |pass| {
                    scene.sweep(THREADED_DRAWS / count).for_each(|data| pass.draw(data))
                });
                cmd
            })
        })
    };
    let submit = |gpu: &Gpu, buffers: Vec<vk::CommandBuffer>| {
        gpu.device.submit(&buffers);
        gpu.device.recycle(&commands);
    };
    bench.products(gpu, record, |gpu, buffers| submit(gpu, buffers), submit);
}

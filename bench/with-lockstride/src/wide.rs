//! The wide workloads.

use crate::gpu::{Gpu, Pushed, draw_each};
use bytemuck::{Pod, Zeroable, cast_ref};
use harness::{BATCH, Bench, NEW_TAG, Size, TEXTURES, THREADED_DRAWS};
use lockstride::*;

pub fn buffer_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) -> Result<()> {
    let buffer = &gpu.device.buffer(BufferDesc::zeroed(size.bytes()))?;
    bench.transfers(
        gpu,
        |gpu, bytes| gpu.submit(|encoder| encoder.write_buffer(buffer, bytes)),
        |gpu| gpu.submit(|encoder| encoder.read_buffer(buffer)).wait(&gpu.device).unwrap(),
    );
    Ok(())
}

pub fn texture_transfers(bench: &Bench, gpu: &mut Gpu, size: Size) -> Result<()> {
    let texture =
        &gpu.device.texture(&TextureDesc::sampled(Format::Rgba8Unorm, [size.side(); 2]))?;
    bench.transfers(
        gpu,
        |gpu, bytes| gpu.submit(|encoder| encoder.write_texture(texture, bytes)),
        |gpu| gpu.submit(|encoder| encoder.read_texture(texture)).wait(&gpu.device).unwrap(),
    );
    Ok(())
}

pub fn groups(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    let make = |gpu: &Gpu| {
        Vec::from_iter((0..BATCH).map(|i| gpu.device.group(&gpu.materials[i % TEXTURES]).unwrap()))
    };
    let destroy = |gpu: &mut Gpu, groups| {
        drop(groups);
        gpu.device.wait().unwrap();
    };
    bench.products(gpu, make, destroy, |gpu, groups| {
        gpu.frame(|bound| {
            for (group, data) in groups.iter().zip(&bench.scene.draws) {
                bound.group(group)?.push(cast_ref(data))?.draw(mesh.all())?;
            }
            Ok(())
        })
    });
    Ok(())
}

pub fn pipeline(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    let prove = |gpu: &Gpu, pipeline| {
        gpu.pass(|pass| {
            draw_each(pass.bind(&pipeline)?.group(&gpu.groups[0])?, mesh, bench.scene.draws.iter())
        })
    };
    bench.products(gpu, |gpu| gpu.pipeline(Pushed, NEW_TAG).unwrap(), |_, made| drop(made), prove);
    Ok(())
}

/// The first of several passes clears.
fn load(pass: usize) -> Load {
    if pass == 0 { Load::Color([0.0; 4]) } else { Load::Keep }
}

pub fn passes(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    bench.frames(gpu, |gpu| {
        gpu.submit(|encoder| {
            for (i, data) in bench.scene.draws[..BATCH].iter().enumerate() {
                let mut pass = encoder.render(gpu.target.attach(load(i)))?;
                let mut bound = pass.bind(&gpu.pipelines[0])?;
                bound.group(&gpu.groups[0])?.push(cast_ref(data))?.draw(mesh.all())?;
            }
            Ok(())
        })
    });
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block)]
struct Counter {
    count: u32,
}

#[derive(Bindings)]
struct Counting {
    counter: StorageMut<Counter>,
}

program! {
    struct Count {
        compute: "../shaders/count.comp",
        bindings: Counting,
    }
}

pub fn dispatches(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let counter = gpu.device.buffer(&[Counter { count: 0 }])?;
    let group = gpu.device.group(&Counting { counter: StorageMut::new(&counter) })?;
    let (pipeline, bytes) =
        (gpu.device.pipeline(Count, &PipelineDesc::compute())?, counter.cast()?);
    let frame = |gpu: &Gpu| {
        gpu.submit(|encoder| {
            let mut compute = encoder.compute(&pipeline)?;
            compute.group(&group)?;
            (0..BATCH).try_for_each(|_| compute.dispatch([1; 3]).map(drop))
        })
    };
    bench.dispatches(gpu, frame, |gpu| {
        gpu.submit(|encoder| encoder.read_buffer(&bytes)).wait(&gpu.device).unwrap()
    });
    Ok(())
}

pub fn scale(bench: &Bench, gpu: &mut Gpu, draws: usize) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    bench.frames(gpu, |gpu| gpu.frame(|bound| draw_each(bound, mesh, bench.scene.sweep(draws))));
    Ok(())
}

pub fn threads(bench: &Bench, gpu: &mut Gpu, count: usize) -> Result<()> {
    let (scene, mesh) = (&bench.scene, &gpu.mesh(&bench.scene.meshes[0])?);
    let record = |gpu: &Gpu| {
        let (target, pipeline, group) = (&gpu.target, &gpu.pipelines[0], &gpu.groups[0]);
        harness::on_threads((0..count).map(|i| (i, gpu.device.encoder())), |(i, mut encoder)| {
            let mut pass = encoder.render(target.attach(load(i)))?;
            draw_each(
                pass.bind(pipeline)?.group(group)?,
                mesh,
                scene.sweep(THREADED_DRAWS / count),
            )?;
            drop(pass);
            Ok(encoder)
        })
    };
    let submit = |gpu: &Gpu, encoders: Vec<Result<Encoder>>| {
        encoders.into_iter().try_for_each(|it| gpu.device.submit(it?).map(drop)).unwrap();
        gpu.device.wait().unwrap();
    };
    bench.products(gpu, record, |gpu, encoders| submit(gpu, encoders), submit);
    Ok(())
}

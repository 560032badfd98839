//! The main workloads.

use crate::gpu::{Corner, Gpu, Material, PerDraw, draw_each};
use bytemuck::{cast_ref, cast_slice};
use harness::{Bench, DRAWS, MESHES, RUN, TAGS, TEXTURES};
use lockstride::*;

pub fn draws(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    bench.frames(gpu, |gpu| gpu.frame(|bound| draw_each(bound, mesh, bench.scene.draws.iter())));
    Ok(())
}

pub fn switches(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let meshes: Vec<_> =
        bench.scene.meshes.iter().map(|mesh| gpu.mesh(mesh)).collect::<Result<_>>()?;
    bench.frames(gpu, |gpu| {
        gpu.pass(|pass| {
            for (run, draws) in bench.scene.draws.chunks(RUN).enumerate() {
                let mut bound = pass.bind(&gpu.pipelines[run % 2])?;
                for (i, data) in (run * RUN..).zip(draws) {
                    bound.group(&gpu.groups[i % TEXTURES])?.push(cast_ref(data))?;
                    bound.draw(meshes[i % MESHES].all())?;
                }
            }
            Ok(())
        })
    });
    Ok(())
}

pub fn stream(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    bench.frames(gpu, |gpu| {
        gpu.frame(|bound| {
            for (block, data) in bench.scene.blocks.iter().zip(&bench.scene.draws) {
                let vertices = bound.transient::<Corner>(cast_slice(block))?;
                bound.push(cast_ref(data))?.draw(Draw::indexed(vertices, &mesh.indices))?;
            }
            Ok(())
        })
    });
    Ok(())
}

/// The wait after each frame submits the uploads.
pub fn create(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let mesh = &gpu.mesh(&bench.scene.meshes[0])?;
    let make = |gpu: &Gpu| {
        let vertices = |i: usize| cast_slice::<_, Corner>(&bench.scene.meshes[i % MESHES].vertices);
        Vec::from_iter((0..DRAWS).map(|i| gpu.device.buffer(vertices(i)).unwrap()))
    };
    let destroy = |gpu: &mut Gpu, buffers| {
        drop(buffers);
        gpu.device.wait().unwrap();
    };
    bench.products(gpu, make, destroy, |gpu, buffers| {
        gpu.frame(|bound| {
            for (vertices, data) in buffers.iter().zip(&bench.scene.draws) {
                bound.push(cast_ref(data))?.draw(Draw::indexed(vertices, &mesh.indices))?;
            }
            Ok(())
        })
    });
    Ok(())
}

pub fn pool(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let pool = &gpu.mesh(&bench.scene.pool)?;
    bench.frames(gpu, |gpu| {
        gpu.frame(|bound| {
            bound.push(cast_ref(&bench.scene.draws[0]))?;
            for &start in &bench.scene.pool_starts {
                bound.draw(pool.all().range(start..start + 3))?;
            }
            Ok(())
        })
    });
    Ok(())
}

program! {
    struct Instanced {
        vertex: "../shaders/instanced.vert",
        fragment: "../shaders/draw.frag",
        input: (Corner, PerDraw),
        bindings: Material,
    }
}

pub fn draws_many(bench: &Bench, gpu: &mut Gpu) -> Result<()> {
    let (mesh, pipeline) = (&gpu.mesh(&bench.scene.meshes[0])?, &gpu.pipeline(Instanced, TAGS[0])?);
    bench.frames(gpu, |gpu| {
        gpu.pass(|pass| {
            let per_draw = pass.transient::<PerDraw>(cast_slice(&bench.scene.draws))?;
            let geometry = Draw::indexed((&mesh.vertices, per_draw), &mesh.indices);
            let parts = (0..DRAWS as u32).map(|i| Part::ALL.instances(i..i + 1));
            pass.bind(pipeline)?.group(&gpu.groups[0])?.draw_many(geometry, parts)?;
            Ok(())
        })
    });
    Ok(())
}

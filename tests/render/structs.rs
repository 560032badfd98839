//! The Rust structs that `program!` writes for GLSL's: each value must arrive where GLSL reads it.

use lockstride::*;

use crate::harness::*;

on_both_backends!(uniform_and_push_values_arrive, storage_values_arrive_and_return);

#[derive(Bindings)]
struct Inputs {
    frame: Uniform<Frame>,
    seen: StorageMut<f32>,
}

program! {
    struct Gather {
        compute: inline r"#version 450
            struct Light { vec3 toLight; bool on; float type[2]; };
            struct Material { sampler2D map; float shine; };
            uniform Frame {
                float unused; mat3 normalMatrix; Light lights[2]; Light sun; vec2 self; mat2 turn;
                ivec3 cells[2][2]; float viewPos; float view_pos; layout(offset = 512) bvec2 last;
            } frame;
            buffer Seen { float seen[]; };
            uniform float scale = 2.0;
            uniform vec3 shifts[2];
            uniform Material material;
            void main() {
                float all[] = float[](
                    frame.normalMatrix[2][1], frame.lights[1].toLight.z, frame.lights[1].type[1],
                    float(frame.sun.on), frame.self.y, frame.turn[1][0], frame.cells[1][0].z,
                    frame.viewPos, frame.view_pos, float(frame.last.y), scale, shifts[1].x,
                    material.shine);
                for (int i = 0; i < all.length(); i++) seen[i] = all[i];
            }",
        push: PerDispatch,
        bindings: Inputs,
        structs: { Frame, push as PerDispatch },
    }

    /// It shares one of the structs above, and has another inside its own.
    struct Share {
        compute: inline r"#version 450
            struct Light { vec3 toLight; bool on; float type[2]; };
            uniform Frame { float unused; mat3 normalMatrix; } frame;
            uniform Lamp { float power; Light light; };
            layout(push_constant) uniform Constants { float gains[2]; float spare; };
            buffer Seen { float seen[]; };
            void main() {
                seen[0] = frame.normalMatrix[2][1]; seen[1] = light.type[1]; seen[2] = gains[1];
            }",
        push: Constants,
        bindings: (Inputs, Lamps),
        structs: { Lamp, Light = Light, Constants },
    }
}

#[derive(Bindings)]
struct Lamps {
    lamp: Uniform<Lamp>,
}

fn uniform_and_push_values_arrive(device: &Device) -> Outcome {
    let light =
        Light { to_light: [0.0, 0.0, 2.0], on: 1, r#type: [[0.0; 4], [3.0, 0.0, 0.0, 0.0]] };
    let mut frame = Frame { sun: light, self_: [0.0, 4.0], last: [0, 1], ..Frame::default() };
    (frame.normal_matrix[2][1], frame.lights[1], frame.turn[1][0]) = (1.5, light, 5.0);
    (frame.cells[1][0][2], frame.viewPos, frame.view_pos) = (-6, 7.0, 8.0);
    let mut push = PerDispatch::default();
    (push.shifts[1][0], push.material.shine) = (9.0, 10.0);

    let seen = device.buffer(&[0.0; 13])?;
    let inputs =
        Inputs { frame: Uniform::new(&device.buffer(&[frame])?), seen: StorageMut::new(&seen) };
    let gather = device.pipeline(Gather, &PipelineDesc::compute())?;
    let mut encoder = device.encoder();
    encoder.compute(&gather)?.group_once(&inputs)?.push(&push)?.dispatch([1, 1, 1])?;
    let expected = [1.5, 2.0, 3.0, 1.0, 4.0, 5.0, -6.0, 7.0, 8.0, 1.0, 2.0, 9.0, 10.0];
    assert_result_eq!(read_buffer(device, encoder, &seen)?, expected);

    let lamps = Lamps { lamp: Uniform::new(&device.buffer(&[Lamp { light, ..Lamp::default() }])?) };
    let share = device.pipeline(Share, &PipelineDesc::compute())?;
    let mut encoder = device.encoder();
    let push = Constants { gains: [0.0, 11.0], spare: 0.0 };
    encoder
        .compute(&share)?
        .group_once(&inputs)?
        .group_once(&lamps)?
        .push(&push)?
        .dispatch([1, 1, 1])?;
    assert_result_eq!(read_buffer(device, encoder, &seen)?[..3], [1.5, 3.0, 11.0]);
    Ok(())
}

#[derive(Bindings)]
struct World {
    seed: Uniform<Seed>,
    swarm: StorageMut<Swarm<2>>,
    ragged: StorageMut<Ragged<3>>,
}

program! {
    struct Advance {
        compute: inline r"#version 450
            struct Particle { float ages[2]; vec3 at; double mass; };
            uniform Seed { Particle first; dmat3 basis; double steps[2]; };
            buffer Swarm { uint count; Particle particles[]; };
            buffer Ragged { double total; float parts[]; };
            void main() {
                count = particles.length();
                particles[1].ages[1] = first.ages[1];
                particles[1].at = particles[0].at;
                particles[1].mass = first.mass + basis[2][1] + steps[1];
                total = parts[2];
            }",
        bindings: World,
        structs: {
            Seed, Swarm, Ragged,
            /// As std140 lays it out.
            Seed.first as UniformParticle,
            pub(self) Swarm.particles as Particle,
        },
    }
}

fn storage_values_arrive_and_return(device: &Device) -> Outcome {
    let mut seed = Seed::default();
    (seed.first.ages[1][0], seed.first.mass, seed.basis[2][1], seed.steps[1][0]) =
        (3.0, 1.0, 20.0, 300.0);
    let mut swarm = Swarm::<2>::default();
    swarm.particles[0].at = [4.0, 5.0, 6.0];
    let (swarm, ragged) = (
        device.buffer(&[swarm])?,
        device.buffer(&[Ragged { total: 0.0, parts: [0.0, 0.0, 7.0] }])?,
    );
    let world = World {
        seed: Uniform::new(&device.buffer(&[seed])?),
        swarm: StorageMut::new(&swarm),
        ragged: StorageMut::new(&ragged),
    };
    let advance = device.pipeline(Advance, &PipelineDesc::compute());
    if advance.is_err() && !device.reads_vertex_format(VertexFormat::Float64) {
        assert_fails(advance, ErrorKind::Unsupported, &["shaderFloat64"]);
        return Ok(());
    }
    let advance = advance?;
    let mut encoder = device.encoder();
    encoder.compute(&advance)?.group_once(&world)?.dispatch([1, 1, 1])?;

    let swarm = read_buffer(device, encoder, &swarm)?[0];
    let expected =
        Particle { ages: [0.0, 3.0], at: [4.0, 5.0, 6.0], mass: 321.0, ..Particle::default() };
    assert_result_eq!((swarm.count, swarm.particles[1]), (2, expected));
    assert_result_eq!({ read_buffer(device, device.encoder(), &ragged)?[0].total }, 7.0);
    Ok(())
}

//! Blocks, `push` data and constants: what Rust writes is what the shader reads.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Mat3, Mat3A, Vec3, Vec3A};
use lockstride::*;

use crate::harness::{Outcome, assert_fails, read_buffer};

on_both_backends!(
    a_uniform_block_is_read_as_std140,
    a_storage_block_is_read_as_std430,
    storage_holds_elements_or_a_header,
    push_places_a_plain_struct,
    push_holds_16_kib_and_changes_between_dispatches,
    an_initialiser_stands_until_a_field_replaces_it,
    constants_make_permutations_of_one_type,
);

/// Where every compute program here writes what it has read.
#[derive(Bindings)]
struct Out {
    seen: StorageMut<f32>,
}

fn out(device: &Device, len: usize) -> Result<(Buffer<f32>, Group<Out>)> {
    let buffer = device.buffer(BufferDesc::zeroed(len))?;
    let group = device.group(&Out { seen: StorageMut::new(&buffer) })?;
    Ok((buffer, group))
}

/// The first `len` numbers that a program with one group of inputs writes.
fn seen_in<G: Bindings, P>(device: &Device, program: P, inputs: &G, len: usize) -> Result<Vec<f32>>
where
    P: Compiled<Program: Program<Bindings = (Out, G)>>,
{
    let pipeline = device.pipeline(program, &PipelineDesc::compute())?;
    let ((seen, out), inputs) = (out(device, len)?, device.group(inputs)?);
    let mut encoder = device.encoder();
    encoder.compute(&pipeline)?.group::<_, 0>(&out)?.group::<_, 1>(&inputs)?.dispatch([1; 3])?;
    read_buffer(device, encoder, &seen)
}

/// The first `len` numbers that a program writes, dispatched once for each value.
fn seen_pushing<P>(
    device: &Device,
    pipeline: &Pipeline<P>,
    values: &[P::Push],
    len: usize,
) -> Result<Vec<f32>>
where
    P: Program<Bindings = (Out,)>,
{
    let (seen, out) = out(device, len)?;
    let mut encoder = device.encoder();
    let mut compute = encoder.compute(pipeline)?;
    compute.group(&out)?;
    for value in values {
        compute.push(value)?.dispatch([1; 3])?;
    }
    drop(compute);
    read_buffer(device, encoder, &seen)
}

/// 1, 2, 3 and so on, so that each word of a `Pod` value tells its offset.
fn counting<T: Pod>() -> T {
    let words: Vec<f32> = (1..=size_of::<T>() / 4).map(|word| word as f32).collect();
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words))
}

fn at_offsets<const N: usize>(offsets: [u16; N]) -> [f32; N] {
    offsets.map(|offset| f32::from(offset / 4 + 1))
}

fn a_uniform_block_is_read_as_std140(device: &Device) -> Outcome {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, Block)]
    struct Std140 {
        position: Vec3,
        _a: u32,
        colour: [f32; 3],
        kind: u32,
        w: [[f32; 4]; 4],
        t: f32,
        _b: [u32; 3],
        turn: Mat3A,
        after: f32,
        _c: [u32; 3],
    }
    #[derive(Bindings)]
    struct Inputs {
        data: Uniform<Std140>,
    }
    program! {
        struct Reads {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                uniform Data { vec3 position, colour; uint kind; float w[4], t; mat3 turn; float after; };
                void main() {
                    float all[] = { position.x, colour.x, uintBitsToFloat(kind), w[3], t, turn[2].y, after };
                    for (int i = 0; i < all.length(); i++) seen[i] = all[i];
                }",
            bindings: (Out, Inputs),
        }
    }
    let inputs = Inputs { data: Uniform::new(&device.buffer(&[counting()])?) };
    let expected = at_offsets([0, 16, 28, 32 + 48, 32 + 64, 112 + 36, 112 + 48]);
    assert_result_eq!(seen_in(device, Reads, &inputs, 7)?, expected);
    Ok(())
}

fn a_storage_block_is_read_as_std430(device: &Device) -> Outcome {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, Block)]
    struct Std430 {
        w: [f32; 4],
        t: f32,
        _pad: [u32; 3],
        turn: [[f32; 4]; 3],
        after: f32,
    }
    #[derive(Bindings)]
    struct Inputs {
        data: Storage<Std430>,
    }
    program! {
        struct Reads {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                layout(std430) readonly buffer Data { float w[4], t; mat3 turn; float after; };
                void main() { seen[0] = w[3]; seen[1] = t; seen[2] = turn[2].y; seen[3] = after; }",
            bindings: (Out, Inputs),
        }
    }
    let inputs = Inputs { data: Storage::new(&device.buffer(&[counting()])?) };
    assert_result_eq!(seen_in(device, Reads, &inputs, 4)?, at_offsets([12, 16, 32 + 36, 32 + 48]));
    Ok(())
}

fn storage_holds_elements_or_a_header(device: &Device) -> Outcome {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, Block)]
    struct Corner {
        position: [f32; 3],
        _a: u32,
        normal: [f32; 3],
        _b: u32,
        uv: [f32; 2],
        _c: [u32; 2],
    }
    #[repr(C)]
    #[derive(Block)]
    struct List {
        first: f32,
        items: [f32; 1],
    }
    #[derive(Bindings)]
    struct Inputs {
        corners: Storage<Corner>,
        points: Storage<Vec3A>,
        list: Storage<List>,
    }
    program! {
        struct Reads {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                struct Corner { vec3 position; vec3 normal; vec2 uv; };
                readonly buffer Corners { Corner corners[]; };
                readonly buffer Points { vec3 points[]; };
                readonly buffer List { float first; float items[]; };
                void main() {
                    seen[0] = corners[2].uv.y; seen[1] = points[1].z; seen[2] = first; seen[3] = items[5];
                    seen[4] = corners.length(); seen[5] = points.length(); seen[6] = items.length();
                }",
            bindings: (Out, Inputs),
        }
    }
    let inputs = Inputs {
        corners: Storage::new(&device.buffer(&counting::<[Corner; 3]>())?),
        points: Storage::new(&device.buffer(&counting::<[Vec3A; 2]>())?),
        list: Storage::from_bytes(&device.buffer(&counting::<[u8; 28]>())?),
    };
    let seen = seen_in(device, Reads, &inputs, 7)?;
    assert_result_eq!(seen[..4], at_offsets([2 * 48 + 36, 16 + 8, 0, 4 + 20]));
    assert_result_eq!(seen[4..], [3.0, 2.0, 6.0]);
    Ok(())
}

fn push_places_a_plain_struct(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Light {
        on: bool,
        direction: [f32; 3],
    }
    #[derive(Block)]
    struct Plain {
        unread: f64,
        lights: [Light; 2],
        mask: BVec3,
        weights: [f32; 3],
        turn: Mat3,
        count: i32,
    }
    program! {
        struct Reads {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                struct Light { vec3 direction; bool on; };
                uniform int uCount;
                uniform mat3 turn;
                uniform float weights[3];
                uniform bvec3 mask;
                uniform Light lights[2];
                void main() {
                    float all[] = {
                        uCount, turn[0].z, turn[2].x, weights[0], weights[2],
                        float(mask.x), float(mask.y), float(mask.z),
                        float(lights[0].on), float(lights[1].on), lights[1].direction.z
                    };
                    for (int i = 0; i < all.length(); i++) seen[i] = all[i];
                }",
            push: Plain,
            bindings: Out,
        }
    }
    let value = Plain {
        unread: -1.0,
        lights: [false, true].map(|on| Light { on, direction: [0.0, 0.0, 20.0] }),
        mask: BVec3::new(true, false, true),
        weights: [11.0, 12.0, 13.0],
        turn: counting(),
        count: -4,
    };
    let pipeline = device.pipeline(Reads, &PipelineDesc::compute())?;
    let expected = [-4.0, 3.0, 7.0, 11.0, 13.0, 1.0, 0.0, 1.0, 0.0, 1.0, 20.0];
    assert_result_eq!(seen_pushing(device, &pipeline, &[value], 11)?, expected);
    Ok(())
}

fn push_holds_16_kib_and_changes_between_dispatches(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Large {
        slot: u32,
        values: [f32; 1023],
    }
    program! {
        struct Copies {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                uniform float values[1023];
                uniform uint slot;
                void main() { for (uint i = 0; i < 1023; i++) seen[slot * 1023 + i] = values[i]; }",
            push: Large,
            bindings: Out,
        }
    }
    assert_eq!(
        Copies.with_shader(|shader| shader.interface.push.size),
        driver::shader::MAX_PUSH_BYTES
    );
    let halves: [[f32; 1023]; 2] = counting();
    let values = [Large { slot: 1, values: halves[1] }, Large { slot: 0, values: halves[0] }];
    let pipeline = device.pipeline(Copies, &PipelineDesc::compute())?;
    assert_result_eq!(seen_pushing(device, &pipeline, &values, 2046)?, halves.as_flattened());
    Ok(())
}

fn an_initialiser_stands_until_a_field_replaces_it(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Switch {
        lit: bool,
    }
    program! {
        struct Reads {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                uniform float scale = 2.0;
                uniform bool lit = true;
                void main() { seen[0] = scale; seen[1] = lit ? 5.0 : 6.0; }",
            push: Switch,
            bindings: Out,
        }
    }
    let pipeline = device.pipeline(Reads, &PipelineDesc::compute())?;
    assert_result_eq!(seen_pushing(device, &pipeline, &[Switch { lit: false }], 2)?, [2.0, 6.0]);
    Ok(())
}

fn constants_make_permutations_of_one_type(device: &Device) -> Outcome {
    program! {
        struct Reads {
            compute: inline r"#version 450
                buffer Seen { float seen[]; };
                layout(constant_id = 7) const float GAIN = 1.5;
                layout(constant_id = 0) const int TAPS = 2;
                layout(constant_id = 3) const bool FLIP = false;
                uniform float base;
                void main() { seen[0] = base * GAIN; seen[1] = FLIP ? -TAPS : TAPS; }",
            push: f32,
            bindings: Out,
        }
    }
    let make = |constants: &[(&str, Value)]| -> Result<Pipeline<Reads>> {
        device.pipeline(Reads, &PipelineDesc::compute().constants(constants))
    };
    let changed = make(&[("FLIP", true.into()), ("GAIN", 0.25f32.into()), ("TAPS", 9.into())])?;
    assert_result_eq!(seen_pushing(device, &make(&[])?, &[2.0], 2)?, [3.0, 2.0]);
    assert_result_eq!(seen_pushing(device, &changed, &[2.0], 2)?, [0.5, -9.0]);
    assert_fails(make(&[("GAIN", 1.into())]), ErrorKind::Mismatch, &["GAIN"]);
    assert_fails(make(&[("GIAN", 1f32.into())]), ErrorKind::Mismatch, &["GIAN", "GAIN"]);
    Ok(())
}

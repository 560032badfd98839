//! Groups as large as the device's `max_bound_*` limits allow, and larger.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(the_last_binding_point_of_each_kind_works);

#[derive(Bindings)]
struct Used {
    tint: Uniform<[f32; 4]>,
    map: Sampler2D,
    terms: Storage<u32>,
    sums: StorageMut<u32>,
}

/// Fields that no shader uses, which take the binding points before those that it does.
#[derive(Bindings)]
struct Padding<const UNIFORMS: usize, const TEXTURES: usize, const BLOCKS: usize> {
    uniforms: [Uniform<[f32; 4]>; UNIFORMS],
    textures: [Sampler2D; TEXTURES],
    blocks: [Storage<u32>; BLOCKS],
}

fn the_last_binding_point_of_each_kind_works(device: &Device) -> Outcome {
    let texture = |texel: u8| {
        let desc = TextureDesc::sampled(Format::R8Unorm, [1, 1]);
        Source::nearest(device, &device.texture_with(&desc, &[texel])?).map(|it| it.source)
    };
    let (uniform, block) =
        (Uniform::new(&device.buffer(&[BLACK])?), Storage::new(&device.buffer(&[0])?));
    let (sums, black) = (device.buffer(&[0])?, texture(0)?);
    let used = Used {
        tint: Uniform::new(&device.buffer(&[[100.0; 4]])?),
        map: texture(255)?,
        terms: Storage::new(&device.buffer(&[20])?),
        sums: StorageMut::new(&sums),
    };
    macro_rules! run {
        ($uniforms:literal, $textures:literal, $blocks:literal) => {{
            type Unused = Padding<{ $uniforms - 1 }, { $textures - 1 }, { $blocks - 2 }>;
            program! {
                struct Sum {
                    compute: inline r"#version 450
                        layout(local_size_x = 1) in;
                        uniform Tint { vec4 color; } tint;
                        uniform sampler2D map;
                        readonly buffer Terms { uint terms[]; };
                        buffer Sums { uint sums[]; };
                        void main() {
                            sums[0] = uint(tint.color.r + texelFetch(map, ivec2(0), 0).r) + terms[0];
                        }",
                    bindings: (Unused, Used),
                }
            }
            let sum = device.pipeline(Sum, &PipelineDesc::compute())?;
            let unused: Unused = Padding {
                uniforms: std::array::from_fn(|_| uniform.clone()),
                textures: std::array::from_fn(|_| black.clone()),
                blocks: std::array::from_fn(|_| block.clone()),
            };
            let mut encoder = device.encoder();
            encoder.write_buffer(&sums, &[0])?;
            encoder.compute(&sum)?.group_once(&unused)?.group_once(&used)?.dispatch([1; 3])?;
            assert_result_eq!(read_buffer(device, encoder, &sums)?, [121]);
        }};
    }
    // What every device has, what OpenGL promises, and all that llvmpipe has.
    run!(11, 16, 4);
    run!(83, 80, 8);
    run!(89, 192, 80);
    Ok(())
}

//! Programs in files that must build and draw for ever, so never make them again. The released
//! version wrote those of format 2.
//!
//! A crate with no `glsl` feature builds this file too: see `tests/compile/precompiled.rs`.

use self::format3::Light;
use super::gfx::*;

#[derive(Block)]
#[block(crate = "super::gfx")]
pub(crate) struct Tint {
    tint: [f32; 4],
}

#[derive(Bindings)]
#[bindings(crate = "super::gfx")]
pub(crate) struct Scene {
    light: Uniform<Light>,
}

#[derive(Bindings)]
#[bindings(crate = "super::gfx")]
pub(crate) struct Material {
    albedo: Sampler2D,
}

#[derive(Bindings)]
#[bindings(crate = "super::gfx")]
pub(crate) struct Operands {
    sums: StorageMut<u32>,
    seed: Image2D<texel::R32Uint>,
}

macro_rules! programs {
    ($module:ident, $paint:literal, $sum:literal, { $($structs:tt)* }) => {
        pub(crate) mod $module {
            super::program! {
                pub(crate) struct Paint {
                    vertex: "tests/render/stored/paint.vert",
                    fragment: "tests/render/stored/paint.frag",
                    input: [f32; 2],
                    push: super::Tint,
                    bindings: (super::Material, super::Scene),
                    defines: { STRENGTH: 0.5 },
                    structs: { $($structs)* },
                    precompiled: $paint,
                }

                pub(crate) struct Sum {
                    compute: "tests/render/stored/sum.comp",
                    push: [[u32; 4]; 9],
                    bindings: super::Operands,
                    precompiled: $sum,
                }
            }
        }
    };
}

programs!(
    format2,
    "tests/render/stored/paint.2.lockstride",
    "tests/render/stored/sum.2.lockstride",
    {}
);
programs!(
    format3,
    "tests/render/stored/paint.3.lockstride",
    "tests/render/stored/sum.3.lockstride",
    { Light }
);

pub(crate) const PAINTED: [u8; 4] = [51, 102, 153, 255];

pub(crate) fn paint<P>(device: &Device, program: impl Compiled<Program = P>) -> Result<[u8; 4]>
where
    P: Program<Input = [f32; 2], Push = Tint, Bindings = (Material, Scene)>,
{
    let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [1, 1]))?;
    let albedo =
        device.texture(&TextureDesc::target(Format::Rgba8Unorm, [1, 1]).also(Usage::SAMPLED))?;
    let light = device.buffer(&[Light { unused: [9.0; 4], ambient: [0.0, 0.0, 1.2, 2.0] }])?;
    let pipeline = device.pipeline(program, &PipelineDesc::new(target.formats()))?;
    let corners = device.buffer(&[[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0]])?;
    let material =
        Material { albedo: Sampler2D::new(&albedo, &device.sampler(&SamplerDesc::NEAREST)?) };

    let mut encoder = device.encoder();
    encoder.render(albedo.clear([1.0, 0.8, 0.0, 0.0]))?;
    encoder
        .render(target.clear([0.0; 4]))?
        .bind(&pipeline)?
        .group_once(&material)?
        .group_once(&Scene { light: Uniform::new(&light) })?
        .push(&Tint { tint: [0.2, 0.5, 1.0, 1.0] })?
        .draw(&corners)?;
    let pixels = encoder.read_texture(&target)?;
    device.submit(encoder)?;
    Ok(pixels.wait(device)?[0])
}

pub(crate) const SUMS: [u32; 2] = [109, 118];

pub(crate) fn sum<P>(device: &Device, program: impl Compiled<Program = P>) -> Result<Vec<u32>>
where
    P: Program<Push = [[u32; 4]; 9], Bindings = (Operands,)>,
{
    let seed =
        device.texture(&TextureDesc::target(Format::R32Uint, [1, 1]).also(Usage::STORAGE))?;
    let sums = device.buffer(&[0; 2])?;
    let pipeline = device.pipeline(program, &PipelineDesc::compute())?;

    let mut encoder = device.encoder();
    encoder.write_texture(&seed, &[100_u32])?;
    encoder
        .compute(&pipeline)?
        .group_once(&Operands { sums: StorageMut::new(&sums), seed: Image2D::new(&seed) })?
        .push(&[[1, 2, 0, 0]; 9])?
        .dispatch([1, 1, 1])?;
    let sums = encoder.read_buffer(&sums)?;
    device.submit(encoder)?;
    sums.wait(device)
}

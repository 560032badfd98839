//! A lit material in 200 permutations, and a scene to draw with them.

use bytemuck::{Pod, Zeroable};
use lockstride::runtime::{self, Loaded, Source, Sources, Stage};
use lockstride::*;

pub const PERMUTATIONS: u32 = 200;
const FORMATS: [Format; 2] = [Format::Rgba8Srgb, Format::Depth32Float];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub struct Corner {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
}

#[derive(Clone, Copy, Block)]
pub struct Object {
    model: [[f32; 4]; 4],
}

#[derive(Bindings)]
pub struct Maps {
    lights: Uniform<[[f32; 4]; 16]>,
    albedo: Sampler2D,
    surface: Sampler2D,
}

pub struct Material;

impl Program for Material {
    type Input = Corner;
    type Push = Object;
    type Bindings = (Maps,);
}

/// The permutation with this number, from GLSL.
pub fn compile(number: u32) -> Result<Loaded<Material>, runtime::Error> {
    let sources = Sources::new("Material")
        .stage(Stage::Vertex, Source::Inline(include_str!("material.vert").into()))
        .stage(Stage::Fragment, Source::Inline(include_str!("material.frag").into()))
        .define("LIGHTS", (1 + number / 32).to_string())
        .define("FEATURES", (number % 32).to_string());
    runtime::compile(&sources)
}

pub fn pipeline(loader: &Loader, program: &Loaded<Material>) -> Result<Pipeline<Material>> {
    let desc = PipelineDesc::new(TargetFormats::new(FORMATS))
        .depth(Depth::write(Compare::Less))
        .cull(Cull::Back);
    loader.pipeline(program, &desc)
}

pub struct Scene {
    targets: [Texture; 2],
    corners: Buffer<Corner>,
    maps: Group<Maps>,
}

impl Scene {
    pub fn new(device: &Device) -> Result<Self> {
        let [color, depth] = FORMATS.map(|it| device.texture(&TextureDesc::target(it, [64; 2])));
        let corners = [[0.0, 0.0, 0.5], [0.1, 0.0, 0.5], [0.0, 0.1, 0.5]].map(|position| Corner {
            position,
            normal: [0.0, 0.0, 1.0],
            uv: [0.5; 2],
        });
        let texture = device.texture(&TextureDesc::sampled(Format::Rgba8Unorm, [4; 2]))?;
        let map = Sampler2D::new(&texture, &device.sampler(&SamplerDesc::NEAREST)?);
        let lights = Uniform::new(&device.buffer(&[[[1.0; 4]; 16]])?);
        let maps = device.group(&Maps { lights, albedo: map.clone(), surface: map })?;
        Ok(Self { targets: [color?, depth?], corners: device.buffer(&corners)?, maps })
    }

    /// Submits a frame of 20 draws with each pipeline.
    pub fn draw(&self, device: &Device, pipelines: &[&Pipeline<Material>]) -> Result<()> {
        let model = std::array::from_fn(|i| std::array::from_fn(|j| f32::from(i == j)));
        let ([color, depth], mut encoder) = (&self.targets, device.encoder());
        let mut pass = encoder.render([color.clear([0.0; 4]), depth.clear_depth(1.0)])?;
        for pipeline in pipelines {
            let mut bound = pass.bind(pipeline)?;
            bound.group(&self.maps)?;
            for _ in 0..20 {
                bound.push(&Object { model })?.draw(&self.corners)?;
            }
        }
        drop(pass);
        device.submit(encoder).map(drop)
    }
}

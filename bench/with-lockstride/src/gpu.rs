//! The device, and what every workload draws with.

use bytemuck::{Pod, Zeroable, cast_slice};
use harness::{Bench, SIDE, TAGS};
use lockstride::*;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub struct Corner {
    position: [f32; 2],
    shade: [f32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block, Vertex)]
#[vertex(instance)]
pub struct PerDraw {
    data: harness::PerDraw,
}

#[derive(Bindings)]
pub struct Material {
    image: Sampler2D,
}

program! {
    pub struct Pushed {
        vertex: "../shaders/draw.vert",
        fragment: "../shaders/draw.frag",
        input: Corner,
        push: PerDraw,
        bindings: Material,
    }
}

pub struct Mesh {
    pub vertices: Buffer<Corner>,
    pub indices: Buffer<u32>,
}

impl Mesh {
    #[inline]
    pub fn all(&self) -> Draw<&Buffer<Corner>, &Buffer<u32>> {
        Draw::indexed(&self.vertices, &self.indices)
    }
}

pub struct Gpu {
    pub device: Device,
    pub target: Texture,
    pub pipelines: Vec<Pipeline<Pushed>>,
    pub materials: Vec<Material>,
    pub groups: Vec<Group<Material>>,
}

impl Gpu {
    pub fn new(bench: &Bench) -> Result<Self> {
        let backend = bench.backend.to_string().parse::<Backend>()?;
        let device = bench.open(|| Device::headless(backend))?;
        let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [SIDE; 2]))?;
        let sampler = device.sampler(&SamplerDesc::NEAREST)?;
        let (mut materials, mut groups) = (Vec::new(), Vec::new());
        for texel in &bench.scene.texels {
            let texture =
                device.texture_with(&TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]), texel)?;
            let material = Material { image: Sampler2D::new(&texture, &sampler) };
            groups.push(device.group(&material)?);
            materials.push(material);
        }
        let mut gpu = Self { device, target, pipelines: Vec::new(), materials, groups };
        gpu.pipelines =
            TAGS.into_iter().map(|tag| gpu.pipeline(Pushed, tag)).collect::<Result<_>>()?;
        Ok(gpu)
    }

    pub fn pipeline<C: Compiled>(&self, program: C, tag: u8) -> Result<Pipeline<C::Program>> {
        let constants = [("tag", f32::from(tag).into())];
        let desc = PipelineDesc::new(self.target.formats()).blend(Blend::ADD).constants(&constants);
        self.device.pipeline(program, &desc)
    }

    pub fn mesh(&self, mesh: &harness::Mesh) -> Result<Mesh> {
        let vertices = self.device.buffer(cast_slice::<_, Corner>(&mesh.vertices))?;
        Ok(Mesh { vertices, indices: self.device.buffer(&mesh.indices)? })
    }

    pub fn submit<T>(&self, record: impl FnOnce(&mut Encoder) -> Result<T>) -> T {
        let mut encoder = self.device.encoder();
        let result = record(&mut encoder).unwrap();
        self.device.submit(encoder).unwrap();
        result
    }

    /// One cleared pass.
    pub fn pass(&self, record: impl FnOnce(&mut Pass) -> Result<()>) {
        self.submit(|encoder| record(&mut encoder.render(self.target.clear([0.0; 4]))?));
    }

    /// One cleared pass, with the first pipeline and group bound.
    pub fn frame(&self, record: impl FnOnce(&mut Bound<Pushed>) -> Result<()>) {
        self.pass(|pass| record(pass.bind(&self.pipelines[0])?.group(&self.groups[0])?));
    }
}

/// Draws `mesh` once for each of `draws`.
#[inline]
pub fn draw_each<'a>(
    bound: &mut Bound<Pushed>,
    mesh: &Mesh,
    draws: impl Iterator<Item = &'a harness::PerDraw>,
) -> Result<()> {
    for data in draws {
        bound.push(bytemuck::cast_ref(data))?.draw(mesh.all())?;
    }
    Ok(())
}

impl harness::Device for Gpu {
    const Y_UP: bool = true;

    fn wait(&mut self) {
        self.device.wait().unwrap();
    }

    fn trim(&mut self) {
        self.device.trim();
    }

    fn read(&mut self) -> Vec<u8> {
        self.submit(|encoder| encoder.read_texture(&self.target)).wait(&self.device).unwrap()
    }
}

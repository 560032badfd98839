//! Index buffers and staging: a quad as four vertices and six indices, or as six vertices.

#[cfg(not(test))]
mod common;

use bytemuck::{Pod, Zeroable};
use lockstride::*;

use crate::common::{Example, Result};

// The derive gives Vulkan its binding and attribute descriptions, and OpenGL its vertex array.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
struct ModelVertex {
    position: [f32; 3],
    color: [f32; 3],
}

const CORNERS: [ModelVertex; 4] = [
    ModelVertex { position: [-0.5, -0.5, 0.0], color: [1.0, 0.0, 0.0] },
    ModelVertex { position: [0.5, -0.5, 0.0], color: [0.0, 1.0, 0.0] },
    ModelVertex { position: [-0.5, 0.5, 0.0], color: [0.0, 0.0, 1.0] },
    ModelVertex { position: [0.5, 0.5, 0.0], color: [1.0, 1.0, 0.0] },
];
const INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];

program! {
    struct Shaders {
        vertex: "examples/shaders/model.vert",
        fragment: "examples/shaders/colour.frag",
        input: ModelVertex,
    }
}

struct Mesh {
    vertices: Buffer<ModelVertex>,
    indices: Option<Buffer<u32>>,
}

impl Mesh {
    /// The data goes to device-local memory through staging, ahead of the next submit.
    fn new(device: &Device, vertices: &[ModelVertex], indices: Option<&[u32]>) -> Result<Self> {
        let indices = indices.map(|indices| device.buffer(indices)).transpose()?;
        Ok(Self { vertices: device.buffer(vertices)?, indices })
    }
}

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Whether the two triangles share their corners through indices
    #[arg(long, default_value_t = true, action = clap::ArgAction::Set)]
    pub(crate) indexed: bool,
}

pub(crate) struct Model {
    pipeline: Pipeline<Shaders>,
    mesh: Mesh,
}

impl Example for Model {
    type Flags = Flags;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let mesh = if flags.indexed {
            Mesh::new(device, &CORNERS, Some(&INDICES))?
        } else {
            Mesh::new(device, &INDICES.map(|index| CORNERS[index as usize]), None)?
        };
        Ok(Self { pipeline: device.pipeline(Shaders, &PipelineDesc::new(formats))?, mesh })
    }

    fn draw(&mut self, _: &Device, encoder: &mut Encoder, target: &Texture, _: f32) -> Result {
        let mut pass = encoder.render(target.clear([0.1, 0.1, 0.1, 1.0]))?;
        // One call, with indices or without.
        pass.bind(&self.pipeline)?.draw(Draw::indexed(&self.mesh.vertices, &self.mesh.indices))?;
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Model>()
}

//! Interleaved vertices: one struct, one buffer, and shaders that the compiler checks against it.

#[cfg(not(test))]
mod common;

use bytemuck::{Pod, Zeroable};
use lockstride::*;

use crate::common::{Example, Result};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct Vertex2D {
    position: [f32; 2],
    colour: [f32; 3],
}

const VERTICES: [Vertex2D; 3] = [
    Vertex2D { position: [-0.5, -0.7], colour: [1.0, 0.0, 0.0] },
    Vertex2D { position: [0.5, -0.7], colour: [0.0, 1.0, 0.0] },
    Vertex2D { position: [0.0, 0.6888], colour: [0.0, 0.0, 1.0] },
];

// Swap the two fields of `Vertex2D`, and `cargo check` says which input no longer fits.
program! {
    struct Shaders {
        vertex: "examples/shaders/triangle.vert",
        fragment: "examples/shaders/triangle.frag",
        input: Vertex2D,
    }
}

pub(crate) struct Triangle {
    pipeline: Pipeline<Shaders>,
    vertices: Buffer<Vertex2D>,
}

impl Example for Triangle {
    type Flags = ();

    fn new(device: &Device, formats: TargetFormats, _: &()) -> Result<Self> {
        let pipeline = device.pipeline(Shaders, &PipelineDesc::new(formats))?;
        Ok(Self { pipeline, vertices: device.buffer(&VERTICES)? })
    }

    fn draw(&mut self, _: &Device, encoder: &mut Encoder, target: &Texture, time: f32) -> Result {
        let background = [0.5 * time.sin() + 0.5, 0.5 * time.cos() + 0.5, 0.2, 1.0];
        let mut pass = encoder.render(target.clear(background))?;
        pass.bind(&self.pipeline)?.draw(&self.vertices)?;
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Triangle>()
}

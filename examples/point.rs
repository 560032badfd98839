//! Varyings by location: one point, with no vertex buffer.

#[cfg(not(test))]
mod common;

use lockstride::*;

use crate::common::{Example, Result};

// The stages meet at location 5, whatever each calls it. Change one of the two numbers, and raw
// Vulkan would read an undefined colour; here it does not compile.
program! {
    struct Shaders {
        vertex: inline r"
            #version 450
            layout(location = 5) out vec4 sent;

            void main() {
                gl_Position = vec4(0.4, 0.2, 0.0, 1.0);
                gl_PointSize = 10.0;
                sent = vec4(0.4, 1.0, 0.5, 1.0);
            }",
        fragment: inline r"
            #version 450
            layout(location = 5) in vec4 received;
            // Outputs count their locations apart from inputs: this is the first colour target.
            layout(location = 0) out vec4 colour;

            void main() {
                colour = received;
            }",
    }
}

pub(crate) struct Point(Pipeline<Shaders>);

impl Example for Point {
    type Flags = ();

    fn new(device: &Device, formats: TargetFormats, _: &()) -> Result<Self> {
        Ok(Self(device.pipeline(Shaders, &PipelineDesc::new(formats).topology(Topology::Points))?))
    }

    fn draw(&mut self, _: &Device, encoder: &mut Encoder, target: &Texture, _: f32) -> Result {
        let mut pass = encoder.render(target.clear([0.0, 0.0, 0.0, 1.0]))?;
        pass.bind(&self.0)?.draw(Draw::count(1))?;
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Point>()
}

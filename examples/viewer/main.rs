//! A glTF viewer: run-time vertex layouts, metallic-roughness lighting, a shadow map, MSAA and tone
//! mapping. Drag to orbit, and turn the wheel to zoom.
//!
//! It shows a model at rest, without animation, skins or morph targets. Of the extensions that a
//! file may require it has `KHR_mesh_quantization`, and refuses the others by name.

mod camera;
#[path = "../common/mod.rs"]
mod common;
mod generated;
#[cfg(test)]
#[macro_use]
#[path = "../../tests/render/harness/mod.rs"]
mod harness;
mod import;
mod materials;
mod meshes;
mod model;
mod programs;
mod renderer;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use lockstride::{Device, Encoder, TargetFormats, Texture};

use self::camera::Camera;
use self::common::{Example, Orbit, Result};
use self::renderer::Renderer;

#[derive(clap::Args)]
struct Flags {
    /// A .gltf or .glb file [default: a generated scene]
    file: Option<PathBuf>,
}

struct Viewer {
    renderer: Renderer,
    orbit: Orbit,
    /// The camera circles by itself until it is first dragged.
    drifts: bool,
}

impl Example for Viewer {
    type Flags = Flags;
    const SRGB: bool = true;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let model = flags.file.as_deref().map_or_else(|| Ok(generated::scene()), import::import);
        let renderer = model.and_then(|model| Renderer::new(device, formats, &model));
        // This form has every cause, from the file down to the value.
        let renderer = renderer.map_err(|error| format!("{error:#}"))?;
        Ok(Self { renderer, orbit: camera::framing(), drifts: true })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        if self.drifts {
            self.orbit.yaw = camera::framing().yaw + 0.15 * time;
        }
        let camera = Camera::new(self.orbit, common::aspect(target));
        Ok(self.renderer.draw(device, encoder, target, camera)?)
    }

    fn drag(&mut self, pixels: [f32; 2]) {
        self.orbit.drag(pixels);
        self.drifts = false;
    }

    fn wheel(&mut self, lines: f32) {
        self.orbit.zoom(lines);
    }

    fn inherit(&mut self, previous: Self) {
        (self.orbit, self.drifts) = (previous.orbit, previous.drifts);
    }
}

fn main() -> ExitCode {
    common::run::<Viewer>()
}

//! Materials from data. Rust knows nothing of their shaders: each `.json` file in the library names
//! one and gives its values, and the panel is built from what the shader turns out to use.
//!
//! Edit any file there while this runs. It is loaded again on another thread, and a broken edit shows
//! its error and keeps the last good material.

#[cfg(test)]
#[macro_use]
#[path = "../../tests/render/harness/mod.rs"]
mod harness;

#[path = "../common/mod.rs"]
mod common;
#[path = "../ui/gui.rs"]
mod gui;
mod library;
mod material;
#[path = "../ui/painter.rs"]
mod painter;
mod panel;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Mat4, Vec3, vec3};
use lockstride::*;
use winit::event::WindowEvent;
use winit::window::Window;

use self::common::shapes::{Shape, ShapeVertex};
use self::common::{Example, Orbit, Result, Scratch};
use self::gui::Gui;
use self::library::Library;
use self::material::{Frame, Placement, View};

const DEPTH: Format = Format::Depth32Float;
const SAMPLES: u32 = 4;

#[derive(clap::Args)]
struct Flags {
    /// The folder of materials
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/materials/library"))]
    library: PathBuf,
}

struct Materials {
    library: Library,
    vertices: Buffer<ShapeVertex>,
    indices: Buffer<u16>,
    view: Buffer<View>,
    frame: Group<Frame>,
    color: Scratch,
    depth: Scratch,
    orbit: Orbit,
    gui: Gui,
}

impl Example for Materials {
    type Flags = Flags;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let color = formats.colors().next().ok_or("the target has no colour")?;
        let formats = formats.with(DEPTH).with_samples(SAMPLES);
        let (shape, view) = (Shape::sphere([64, 32]), device.buffer(BufferDesc::zeroed(1))?);
        Ok(Self {
            library: Library::open(device, formats, &flags.library)?,
            vertices: device.buffer(&shape.vertices)?,
            indices: device.buffer(&shape.indices)?,
            frame: device.group(&Frame { view: Uniform::new(&view) })?,
            view,
            color: Scratch::new(color, SAMPLES),
            depth: Scratch::new(DEPTH, SAMPLES),
            orbit: Orbit { yaw: 0.0, pitch: 0.25, distance: 9.0 },
            gui: Gui::new(device, formats)?,
        })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        self.library.follow_edits();
        let mut covered = 0.0;
        self.gui.run(device, encoder, target, |ui| {
            let width = ui.available_width();
            egui::Panel::left("materials").default_size(280.0).show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| panel::show(ui, &mut self.library));
            });
            covered = 1.0 - ui.available_width() / width;
        })?;

        // The spheres stand in the middle of what the panel leaves.
        let view_projection = Mat4::from_translation(Vec3::X * covered)
            * self.orbit.view_projection(common::aspect(target));
        let eye = view_projection.inverse().project_point3(vec3(covered, 0.0, 0.0));
        encoder.write_buffer(&self.view, &[View { view_projection, eye, time }])?;
        self.library.materials().flatten().try_for_each(|material| material.upload(encoder))?;

        let color = self.color.fit(device, target)?.clear([0.09, 0.1, 0.12, 1.0]).resolve(target);
        let depth = self.depth.fit(device, target)?.clear_depth(1.0);
        let mut pass = encoder.render([color.discard(), depth.discard()])?;
        let middle = (self.library.materials().len() - 1) as f32 / 2.0;
        for (at, material) in self.library.materials().enumerate() {
            let Some(material) = material else { continue };
            let centre = Vec3::X * 2.4 * (at as f32 - middle);
            let placement = pass.transient(&[Placement { centre }])?;
            let sphere = Draw::indexed((&self.vertices, placement), &self.indices);
            pass.bind(&material.pipeline)?
                .group(&self.frame)?
                .group(&material.group)?
                .push(&material.uniforms)?
                .draw(sphere)?;
        }
        Ok(self.gui.paint(&mut pass)?)
    }

    fn drag(&mut self, pixels: [f32; 2]) {
        self.orbit.drag(pixels);
    }

    fn wheel(&mut self, lines: f32) {
        self.orbit.zoom(lines);
    }

    fn attach(&mut self, window: &Arc<Window>) {
        self.gui.attach(window);
    }

    fn event(&mut self, event: &WindowEvent) -> bool {
        self.gui.event(event)
    }

    fn inherit(&mut self, previous: Self) {
        self.orbit = previous.orbit;
    }
}

fn main() -> std::process::ExitCode {
    common::run::<Materials>()
}

//! A library in someone else's pass: egui's widgets, painted over the landscape that they control.

#[cfg(not(test))]
#[path = "../common/mod.rs"]
mod common;
mod gui;
pub(crate) mod painter;

use std::sync::Arc;

use lockstride::*;
use winit::event::WindowEvent;
use winit::window::Window;

use self::gui::Gui;
use crate::common::{Example, Result};

/// The widgets edit the very struct that the shader gets.
#[derive(Clone, Copy, Block)]
struct Landscape {
    sky: [f32; 3],
    ground: [f32; 3],
    ridges: i32,
    height: f32,
    sun: bool,
    scroll: f32,
}

program! {
    struct Ridges {
        vertex: "examples/ui/ridges.vert",
        fragment: "examples/ui/ridges.frag",
        push: Landscape,
    }
}

/// Sky and ground colours.
const MOODS: [(&str, [f32; 3], [f32; 3]); 3] = [
    ("Dusk", [0.98, 0.62, 0.45], [0.13, 0.08, 0.25]),
    ("Mist", [0.78, 0.88, 0.86], [0.04, 0.2, 0.2]),
    ("Night", [0.25, 0.36, 0.62], [0.01, 0.02, 0.07]),
];

struct Settings {
    landscape: Landscape,
    title: String,
}

impl Settings {
    fn edit(&mut self, ui: &mut egui::Ui) {
        let landscape = &mut self.landscape;
        ui.add_space(8.0);
        ui.heading(&self.title);
        ui.label("Painted into the landscape's own pass.");
        ui.separator();
        ui.text_edit_singleline(&mut self.title);
        ui.checkbox(&mut landscape.sun, "Sun");
        ui.add(egui::Slider::new(&mut landscape.ridges, 1..=12).text("Ridges"));
        ui.add(egui::Slider::new(&mut landscape.height, 0.0..=0.15).text("Height"));
        ui.horizontal(|ui| {
            for (name, colour) in [("Sky", &mut landscape.sky), ("Ground", &mut landscape.ground)] {
                let mut bytes = colour.map(|channel| (channel * 255.0).round() as u8);
                if ui.color_edit_button_srgb(&mut bytes).changed() {
                    *colour = bytes.map(|byte| f32::from(byte) / 255.0);
                }
                ui.label(name);
            }
        });
        ui.horizontal(|ui| {
            for (name, sky, ground) in MOODS {
                if ui.selectable_label(landscape.sky == sky, name).clicked() {
                    (landscape.sky, landscape.ground) = (sky, ground);
                }
            }
        });
        ui.separator();
        ui.collapsing("egui's own settings", |ui| ui.ctx().clone().settings_ui(ui));
    }
}

pub(crate) struct Ui {
    ridges: Pipeline<Ridges>,
    gui: Gui,
    settings: Settings,
}

impl Example for Ui {
    type Flags = ();

    fn new(device: &Device, formats: TargetFormats, _: &()) -> Result<Self> {
        let (_, sky, ground) = MOODS[0];
        let landscape = Landscape { sky, ground, ridges: 6, height: 0.045, sun: true, scroll: 0.0 };
        Ok(Self {
            ridges: device.pipeline(Ridges, &PipelineDesc::new(formats))?,
            gui: Gui::new(device, formats)?,
            settings: Settings { landscape, title: "Hills at dusk".into() },
        })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        self.gui.run(device, encoder, target, |ui| {
            egui::Panel::left("settings").default_size(290.0).show(ui, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| self.settings.edit(ui));
            });
        })?;

        let landscape = Landscape { scroll: 0.4 * time, ..self.settings.landscape };
        let mut pass = encoder.render(target.attach(Load::Discard))?;
        pass.bind(&self.ridges)?.push(&landscape)?.draw(Draw::count(3))?;
        Ok(self.gui.paint(&mut pass)?)
    }

    fn attach(&mut self, window: &Arc<Window>) {
        self.gui.attach(window);
    }

    fn event(&mut self, event: &WindowEvent) -> bool {
        self.gui.event(event)
    }

    fn inherit(&mut self, previous: Self) {
        self.settings = previous.settings;
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Ui>()
}

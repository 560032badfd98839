//! egui's side of a frame: input from the window, and shapes for the painter.

use std::sync::Arc;

use lockstride::*;
use winit::event::WindowEvent;
use winit::window::Window;

use super::painter::Painter;

pub(crate) struct Gui {
    painter: Painter,
    context: egui::Context,
    window: Option<(Arc<Window>, egui_winit::State)>,
    /// What the last run made, with its pixels per point.
    shapes: (Vec<egui::ClippedPrimitive>, f32),
}

impl Gui {
    pub(crate) fn new(device: &Device, formats: TargetFormats) -> Result<Self> {
        let painter = Painter::new(device, formats)?;
        Ok(Self {
            painter,
            context: egui::Context::default(),
            window: None,
            shapes: (Vec::new(), 1.0),
        })
    }

    pub(crate) fn attach(&mut self, window: &Arc<Window>) {
        let (context, root) = (self.context.clone(), egui::ViewportId::ROOT);
        let scale = Some(window.scale_factor() as f32);
        let state = egui_winit::State::new(context, root, window, scale, window.theme(), None);
        self.window = Some((window.clone(), state));
    }

    /// Returns whether a widget took the event.
    pub(crate) fn event(&mut self, event: &WindowEvent) -> bool {
        let Some((window, state)) = &mut self.window else { return false };
        state.on_window_event(window, event).consumed
    }

    /// Runs the widgets. Call it before the pass begins.
    pub(crate) fn run(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        widgets: impl FnMut(&mut egui::Ui),
    ) -> Result<()> {
        let input = self.input(device, target);
        let output = self.context.run_ui(input, widgets);
        if let Some((window, state)) = &mut self.window {
            state.handle_platform_output(window, output.platform_output);
        }
        let scale = output.pixels_per_point;
        self.shapes = (self.context.tessellate(output.shapes, scale), scale);
        self.painter.update(device, encoder, output.textures_delta)
    }

    pub(crate) fn paint(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        self.painter.paint(pass, &self.shapes.0, self.shapes.1)
    }

    /// The window's input, or none at all when drawing to a file.
    fn input(&mut self, device: &Device, target: &Texture) -> egui::RawInput {
        let mut input = match &mut self.window {
            Some((window, state)) => state.take_egui_input(window),
            None => {
                let size = target.size().map(|side| side as f32);
                let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, size.into());
                egui::RawInput { screen_rect: Some(screen), ..Default::default() }
            }
        };
        input.max_texture_side = Some(device.limits().max_texture_size as usize);
        input
    }
}

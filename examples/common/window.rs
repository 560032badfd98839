//! Drawing to a window.

use std::sync::Arc;
use std::time::Instant;

use lockstride::{Api, Backend, Device, DeviceDesc, Surface, SurfaceDesc};
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowAttributes, WindowId};

use super::flags::{Flags, NAME};
use super::{Example, Result};

pub(super) fn show<E: Example>(
    events: EventLoop<()>,
    backend: Backend,
    flags: &Flags<E::Flags>,
) -> Result {
    let mut app = App::<E> {
        flags,
        backend,
        view: None,
        start: Instant::now(),
        frames: 0,
        cursor: None,
        dragging: false,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

/// An example in a window, on one backend.
struct View<E> {
    example: E,
    surface: Surface,
    device: Device,
    window: Arc<Window>,
}

impl<E: Example> View<E> {
    fn open(
        events: &ActiveEventLoop,
        attributes: WindowAttributes,
        backend: Backend,
        flags: &E::Flags,
    ) -> Result<Self> {
        let window = Arc::new(events.create_window(attributes)?);
        let desc = SurfaceDesc::new(window.inner_size().into()).srgb(E::SRGB);
        let (device, surface) =
            Device::windowed(backend, &DeviceDesc::default(), window.clone(), &desc)?;
        let mut example = E::new(&device, surface.formats(), flags)?;
        example.attach(&window);
        let adapter = device.adapter();
        window.set_title(&format!("{NAME}: {} on {} (B switches)", adapter.api, adapter.name));
        window.request_redraw();
        Ok(Self { example, surface, device, window })
    }

    /// Goes on with the other backend, if that opens. On Windows a window cannot pass from one API
    /// to the other, so a new one takes this one's place.
    fn switch(&mut self, events: &ActiveEventLoop, flags: &E::Flags) {
        let current = self.device.adapter().api;
        let other = if current == Api::Gl { Api::Vulkan } else { Api::Gl };
        let mut attributes = Window::default_attributes()
            .with_inner_size(self.window.inner_size())
            .with_maximized(self.window.is_maximized());
        attributes.position = self.window.outer_position().ok().map(Into::into);
        match Self::open(events, attributes, other.into(), flags) {
            Ok(view) => {
                let previous = std::mem::replace(self, view);
                self.example.inherit(previous.example);
            }
            Err(error) => eprintln!("staying on {current}: {error}"),
        }
    }

    /// Returns whether there was anything to draw to.
    fn draw(&mut self, time: f32) -> Result<bool> {
        let Some(frame) = self.surface.acquire(&self.device)? else { return Ok(false) };
        let mut encoder = self.device.encoder();
        self.example.draw(&self.device, &mut encoder, &frame, time)?;
        self.device.submit(encoder)?;
        self.window.pre_present_notify();
        frame.present()?;
        Ok(true)
    }
}

struct App<'a, E: Example> {
    flags: &'a Flags<E::Flags>,
    backend: Backend,
    view: Option<View<E>>,
    start: Instant,
    frames: u32,
    cursor: Option<PhysicalPosition<f64>>,
    dragging: bool,
    outcome: Result,
}

impl<E: Example> App<'_, E> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let size = PhysicalSize::<u32>::from(self.flags.size);
        let attributes = Window::default_attributes().with_inner_size(size);
        self.view = Some(View::open(events, attributes, self.backend, &self.flags.own)?);
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) -> Result {
        // A window that was replaced may still have events on their way.
        let Some(view) = self.view.as_mut().filter(|view| view.window.id() == window) else {
            return Ok(());
        };
        let consumed = view.example.event(&event);
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(size) => {
                view.surface.resize(size.into());
                view.window.request_redraw();
            }
            WindowEvent::RedrawRequested if !events.exiting() => {
                let time = self.flags.time.unwrap_or(self.start.elapsed().as_secs_f32());
                self.frames += u32::from(view.draw(time)?);
                if Some(self.frames) == self.flags.frames {
                    events.exit();
                }
                // A minimised window rests until it is resized.
                if !<[u32; 2]>::from(view.window.inner_size()).contains(&0) {
                    view.window.request_redraw();
                }
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.dragging = state.is_pressed() && !consumed;
            }
            WindowEvent::CursorMoved { position: to, .. } => {
                if let Some(from) = self.cursor.replace(to).filter(|_| self.dragging) {
                    view.example.drag([(to.x - from.x) as f32, (to.y - from.y) as f32]);
                }
            }
            _ if consumed => {}
            WindowEvent::MouseWheel { delta, .. } => view.example.wheel(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
            }),
            WindowEvent::KeyboardInput { event: key, is_synthetic: false, .. } => {
                match key.logical_key.as_ref() {
                    _ if key.repeat || !key.state.is_pressed() => {}
                    Key::Named(NamedKey::Escape) => events.exit(),
                    Key::Character("b" | "B") => view.switch(events, &self.flags.own),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result) {
        if outcome.is_err() {
            (self.outcome, self.view) = (outcome, None);
            events.exit();
        }
    }
}

impl<E: Example> ApplicationHandler for App<'_, E> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.view.is_none() {
            let outcome = self.open(events);
            self.stop_on_error(events, outcome);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let outcome = self.handle(events, window, event);
        self.stop_on_error(events, outcome);
    }

    /// The driver must let go of the display before the event loop closes it.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.view = None;
    }
}

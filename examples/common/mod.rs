//! What every example shares: its flags, its window and its PNG file.
//!
//! An example implements [`Example`], and its `main` calls [`run`]. The tests load examples as
//! modules beside one copy of this one, so those examples declare it under `#[cfg(not(test))]`.

#![allow(dead_code, reason = "each example uses a part of it")]

mod flags;
mod offscreen;
mod orbit;
pub(crate) mod shapes;
mod watch;
mod window;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use lockstride::{Device, Encoder, Format, TargetFormats, Texture, TextureDesc};
use winit::event::WindowEvent;
use winit::event_loop::EventLoop;
use winit::window::Window;

use self::flags::{Backends, Flags};
#[allow(unused_imports, reason = "only some examples and the tests use them")]
pub(crate) use self::{
    offscreen::{compare, render},
    orbit::Orbit,
    watch::Watch,
};

#[cfg(all(windows, feature = "gl"))]
lockstride::gl::prefer_discrete_gpu!();

/// A result with any error, which [`run`] prints.
pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A scene that draws to a window or a texture, on either backend.
pub(crate) trait Example: Sized {
    /// Its own flags, or `()`.
    type Flags: clap::Args;

    /// Whether the target encodes what is drawn as sRGB.
    const SRGB: bool = false;

    /// Makes its resources, for targets with these formats.
    fn new(device: &Device, formats: TargetFormats, flags: &Self::Flags) -> Result<Self>;

    /// Records one frame, `time` seconds in. The target's size may change between frames.
    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result;

    /// The mouse moved this many pixels right and down, with its left button held.
    fn drag(&mut self, _pixels: [f32; 2]) {}

    /// The wheel turned this many lines away from the user.
    fn wheel(&mut self, _lines: f32) {}

    /// It is about to draw to `window`.
    fn attach(&mut self, _window: &Arc<Window>) {}

    /// Sees each event first. Returning `true` keeps it from the keys, `drag` and `wheel`.
    fn event(&mut self, _event: &WindowEvent) -> bool {
        false
    }

    /// The backend was switched: takes over what the user had set up, such as a camera.
    fn inherit(&mut self, _previous: Self) {}
}

/// Runs an example as the command line says.
pub(crate) fn run<E: Example>() -> ExitCode {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("warn"));
    let Err(error) = start::<E>(std::env::args_os()) else { return ExitCode::SUCCESS };
    match error.downcast_ref::<clap::Error>() {
        Some(help) if !help.use_stderr() => help.exit(),
        Some(usage) => eprint!("{usage}"),
        None => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

/// Runs an example as `args` say. The first of them is the program's name.
pub(crate) fn start<E: Example>(args: impl IntoIterator<Item = OsString>) -> Result {
    let flags: &Flags<E::Flags> = &clap::Parser::try_parse_from(args)?;
    let backends = flags.backends()?;
    if let (Backends::One(backend), None) = (backends, &flags.out) {
        match EventLoop::new() {
            Ok(events) => return window::show::<E>(events, backend, flags),
            Err(error) => {
                log::info!("{error}");
                println!("no display to open a window on, so drawing to a file");
            }
        }
    }
    offscreen::save::<E>(backends, flags)
}

/// A target, such as a depth buffer, that is made again whenever the window's size changes.
pub(crate) struct Scratch {
    format: Format,
    samples: u32,
    texture: Option<Texture>,
}

impl Scratch {
    pub(crate) fn new(format: Format, samples: u32) -> Self {
        Self { format, samples, texture: None }
    }

    /// The texture, at the size of `target`.
    pub(crate) fn fit(&mut self, device: &Device, target: &Texture) -> Result<&Texture> {
        let texture = match self.texture.take() {
            Some(texture) if texture.size() == target.size() => texture,
            _ => {
                let desc = TextureDesc::target(self.format, target.size());
                device.texture(&desc.samples(self.samples))?
            }
        };
        Ok(self.texture.insert(texture))
    }
}

/// The width of `target` over its height.
pub(crate) fn aspect(target: &Texture) -> f32 {
    let [width, height] = target.size();
    width as f32 / height as f32
}

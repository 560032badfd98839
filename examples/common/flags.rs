//! The command line.

use std::path::PathBuf;

use lockstride::Backend;

/// The example that this module was compiled into.
pub(super) const NAME: &str = env!("CARGO_CRATE_NAME");

/// No window system goes past this. A device has its own, lower limit.
const MAX_SIDE: u32 = i16::MAX as u32;

/// A lockstride example. In a window, B switches the backend and Escape quits.
#[derive(clap::Parser)]
#[command(name = NAME)]
#[group(skip)]
pub(super) struct Flags<Own: clap::Args> {
    #[command(flatten)]
    pub(super) own: Own,

    /// `both` writes the two pictures side by side [default: LOCKSTRIDE_BACKEND, else a GPU on vk, else on gl]
    #[arg(long, value_name = "gl|vk|both", value_parser = backends)]
    backend: Option<Backends>,

    /// The size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub(super) size: [u32; 2],

    /// Freezes animation at this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub(super) time: Option<f32>,

    /// Stops after this many frames. A file gets the last one, at 60 a second
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) frames: Option<u32>,

    /// Writes a picture instead of opening a window
    #[arg(long, value_name = "FILE.png")]
    pub(super) out: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) enum Backends {
    One(Backend),
    Both,
}

impl<Own: clap::Args> Flags<Own> {
    pub(super) fn backends(&self) -> lockstride::Result<Backends> {
        self.backend.map_or_else(|| Backend::from_env().map(Backends::One), Ok)
    }
}

fn backends(name: &str) -> Result<Backends, String> {
    if name.eq_ignore_ascii_case("both") {
        return Ok(Backends::Both);
    }
    name.parse().map(Backends::One).map_err(|error| format!("{error}, or both"))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or_else(|| format!("give a size such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| time.is_finite()).ok_or("give a finite number")
}

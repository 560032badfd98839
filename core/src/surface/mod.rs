//! Drawing to windows.

#[cfg(target_os = "linux")]
mod wayland;
mod window;

pub use window::{Frame, Surface, SurfaceDesc};

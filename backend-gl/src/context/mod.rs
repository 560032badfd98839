//! Contexts: the backend's own, and guests beside one that it adopted.
//!
//! `egl` and `wgl` each give a `Screen`, which offers configurations, and a `Home`, where a context
//! is current while it draws to no window.

pub(crate) mod config;
#[cfg(not(windows))]
mod egl;
#[cfg(not(windows))]
mod egl_guest;
#[cfg(windows)]
mod hidden;
pub(crate) mod own;
pub(crate) mod sibling;
#[cfg(windows)]
mod wgl;
#[cfg(windows)]
mod wgl_guest;

#[cfg(not(windows))]
pub(crate) use self::{egl::Screen, egl_guest::guest};
#[cfg(windows)]
pub(crate) use self::{wgl::Screen, wgl_guest::guest};

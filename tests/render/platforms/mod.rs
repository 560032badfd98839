//! Adapters, surfaces and what differs between operating systems.
//!
//! `mesa`, `stand_in` and `wayland` need Mesa's software drivers, and `stand_in` a C compiler and
//! Xvfb too. The rest runs on any driver.

mod adapters;
mod frames;
#[cfg(target_os = "linux")]
mod mesa;
#[cfg(target_os = "linux")]
mod missing_drivers;
#[cfg(target_os = "linux")]
mod stand_in;
mod tessellation;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod win32;

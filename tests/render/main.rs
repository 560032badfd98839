//! Tests that draw. Each has one body, which runs on both backends under the driver's validation.

#[macro_use]
mod harness;
mod blocks;
mod indices;
mod interfaces;
#[cfg(feature = "runtime-glsl")]
mod random_blocks;
mod stages;
mod topologies;
mod vertex;

#[path = "../../examples/common/mod.rs"]
mod common;
mod examples;
#[cfg(feature = "glsl")]
mod glsl;
mod interop;
mod painter;
mod raster;
mod scenes;
mod setup;
mod windows;
mod xvfb;

//! Tests that draw. Each has one body, which runs on both backends under the driver's validation.

#[macro_use]
mod harness;
mod blocks;
mod indices;
mod interfaces;
#[cfg(feature = "runtime-glsl")]
mod random_blocks;
mod stages;
mod stored;
#[cfg(feature = "glsl")]
mod structs;
mod topologies;
mod vertex;

#[path = "../../examples/common/mod.rs"]
mod common;
mod desktop;
mod examples;
#[cfg(feature = "glsl")]
mod glsl;
mod interop;
mod painter;
mod raster;
mod scenes;
mod setup;
mod specialized;
mod windows;

mod allocations;
mod binding_points;
mod buffers;
mod compute;
mod conventions;
mod differential;
mod dynamic;
mod edges;
#[cfg(target_os = "linux")]
mod exhaustion;
mod faults;
mod fields;
mod fixtures;
mod formats;
mod gl_calls;
mod groups;
mod lifetimes;
mod many_draws;
mod memory;
mod messages;
mod misuse;
mod model;
mod pacing;
mod passes;
mod pipeline_cache;
mod platforms;
mod probe;
mod samplers;
mod sizes;
mod soak;
mod state;
mod textures;
mod threads;
mod tools;
mod unused;
mod wording;

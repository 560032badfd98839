//! The Vulkan 1.3 backend of lockstride.
//!
//! Applications reach it through `lockstride::Backend`. This crate's own API is for engines on raw
//! ash: [`VertexInput`] needs only the derive, and [`interop`] shares a device.

mod adapter;
mod buffer;
mod cache;
mod connect;
mod convert;
mod driver;
mod factory;
mod gpu;
mod group;
mod helpers;
mod info;
mod instance;
pub mod interop;
mod layer;
mod memory;
mod needs;
mod pipeline;
mod queue;
mod recorder;
mod step;
mod subset;
mod surface;
mod texture;
mod transfer;
mod upload;
mod vertex;
mod widen;

pub use ash;
pub use connect::Vulkan;
pub use vertex::{VertexInput, attribute_description, binding_description};

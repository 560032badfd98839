//! The OpenGL 4.5 direct state access backend of lockstride.
//!
//! Applications reach it through `lockstride::Backend`. This crate's own API is for engines on raw
//! glow: [`VertexArraySetup`] needs only the derive, and [`interop`] shares a context.

mod adapter;
mod batch;
mod buffer;
mod calls;
mod connect;
mod context;
mod convert;
mod driver;
mod framebuffer;
mod gpu;
mod group;
mod hybrid;
pub mod interop;
mod pipeline;
mod replay;
mod state;
mod surface;
mod texture;
mod transfer;
mod vertex;

pub use connect::Gl;
pub use glow;
pub use vertex::{VertexArraySetup, set_attribute};

//! The OpenGL 4.5 direct state access backend of lockstride.
//!
//! Applications reach it through `lockstride::Backend`. This crate's own API is for engines on raw
//! glow: [`VertexArraySetup`] needs only the derive, and [`interop`] shares a context.

mod adapter;
mod backlog;
mod batch;
mod buffer;
mod cache;
mod calls;
mod compilers;
mod connect;
mod context;
mod convert;
mod debug;
mod driver;
mod error;
mod factory;
mod framebuffer;
mod gpu;
mod group;
mod hybrid;
pub mod interop;
mod name;
mod pipeline;
mod program;
mod replay;
mod state;
mod surface;
mod texture;
mod transfer;
mod trash;
mod vertex;
mod warm_up;
mod worker;

pub use connect::Gl;
pub use glow;
pub use vertex::{VertexArraySetup, set_attribute};

//! Pipelines: a program with everything that a device must know to run it.

mod build;
mod check;
mod input;
mod push;
mod raw;
mod typed;

pub(crate) use input::StreamShape;
pub(crate) use push::{PushPlan, PushRoute};
pub(crate) use raw::{Kind, RawPipeline, Set};
pub use typed::Pipeline;

//! Replaying the core's lists on a context.

mod commands;
mod multi_draw;
pub(crate) mod ops;

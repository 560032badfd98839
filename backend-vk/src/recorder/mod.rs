//! Translating the core's lists into command buffers.

pub(crate) mod chain;
mod commands;
pub(crate) mod ops;
mod pass;
mod queries;

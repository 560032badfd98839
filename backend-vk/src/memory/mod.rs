//! Device memory.

pub(crate) mod allocator;
mod pool;
mod ranges;
pub(crate) mod slots;
mod types;

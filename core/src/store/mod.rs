//! What a device's handles share, on any thread: the backend's objects and mapped memory.

mod chunks;
mod lifetimes;
mod shared;

pub(crate) use chunks::Chunk;
pub use lifetimes::Memory;
pub(crate) use lifetimes::{Kept, Reach, unique_id};
pub(crate) use shared::{Owned, Shared, retrying};

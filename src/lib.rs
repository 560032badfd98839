//! lockstride.

pub use lockstride_core::*;

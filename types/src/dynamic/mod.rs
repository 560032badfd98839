//! Blocks whose layout comes from a program, and not from a Rust type.

mod block;
mod declared;
mod path;
mod push;

pub use block::{BlockField, DynamicBlock};
pub use declared::as_declared;
pub use push::PushData;

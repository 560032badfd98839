//! A compiled program as data.

mod fields;
mod node;

pub(super) use node::Stored;

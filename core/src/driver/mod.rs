//! The contract that a backend implements.
//!
//! Backends translate and do not validate. Every `unsafe fn` here has the same precondition: its
//! arguments have passed the core's checks against the device's [`DeviceInfo`], and each [`Handle`]
//! in them comes from a live [`Object`] of the right kind that this device made.
//!
//! Every `unsafe trait` has the same obligation: under that precondition the methods cause no
//! undefined behaviour, and they follow the conventions that `lockstride` documents.

mod buffer;
pub(crate) mod cache;
mod connect;
mod halves;
mod index;
mod list;
mod lock;
mod object;
mod pipeline;
mod queue;
mod surface;
mod texture;

pub use buffer::*;
pub use cache::{MAX_CACHE_BYTES, fingerprint};
pub use connect::*;
pub use halves::*;
pub use index::*;
pub use list::*;
pub use lock::*;
pub use object::*;
pub use pipeline::*;
pub use queue::*;
pub use surface::*;
pub use texture::*;

pub use crate::desc::DeviceInfo;

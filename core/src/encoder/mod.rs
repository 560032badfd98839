//! Recording work: passes, dispatches, copies and readbacks.
//!
//! A `Recording` keeps the order of an encoder's steps. A `Binder` wraps it, and knows what a pass has
//! bound. The other files are the calls that users make on top of those two.

mod args;
mod binder;
mod compute;
mod copy;
mod draw;
mod emulate;
mod geometry;
mod indirect;
mod methods;
mod open;
mod pass;
mod push;
mod readback;
mod recording;

pub use args::{DispatchArgs, DrawArgs, DrawIndexedArgs};
pub(crate) use binder::Binder;
pub use compute::Compute;
pub use draw::Bound;
pub use geometry::{Draw, Geometry, Part};
pub use open::Encoder;
pub use pass::Pass;
pub use readback::{Readback, Timer, Timing};

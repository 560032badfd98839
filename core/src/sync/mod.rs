//! Keeping work from racing: barriers between steps, and refusals inside a pass or dispatch, where
//! no barrier can stand.

mod access;
mod barriers;
mod extent;
mod hazards;

pub(crate) use access::{Access, Accesses, Held, Holdings};
pub(crate) use barriers::{Barriers, Use};
pub(crate) use extent::Extent;
pub(crate) use hazards::Hazards;

//! Moving bytes and texels between resources.

pub(crate) mod blit;
pub(crate) mod copy;
mod layers;

//! Textures and their views.

use std::ops::Range;

use super::Object;
use crate::{Aspect, Dimension, Result, TextureDesc};

/// Makes textures. A texture and a view of one are the same kind of object.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Textures {
    /// A texture, which is a view of all of itself. Its first use is
    /// [`Op::InitTexture`](super::Op::InitTexture), with the same `zero`. The backend may zero it at
    /// either point.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_texture(&self, desc: &TextureDesc<'_>, zero: bool) -> Result<Object>;

    /// A view of what [`create_texture`](Self::create_texture) made.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_view(&self, texture: &Object, view: &View) -> Result<Object>;
}

/// A part of a texture, counted in the whole texture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The shape that shaders see.
    pub dimension: Dimension,
    /// Its mips.
    pub mips: Range<u32>,
    /// Its layers: `0..1` in a 3D texture.
    pub layers: Range<u32>,
    /// What sampling, copies, and a pass's load and store reach. Draws reach every aspect.
    pub aspect: Aspect,
}

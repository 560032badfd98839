//! Textures and their views.

use super::object::Object;
pub use crate::desc::View;
use crate::{Result, TextureDesc};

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

//! Index types.

use crate::IndexType;

/// Says which indices a device reads as they are.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Indices {
    /// Whether draws may bind this type. Only [`IndexType::U8`] may be lacking, and the backend
    /// then gets [`Op::WidenIndices`](super::Op::WidenIndices) instead.
    fn reads_indices(&self, ty: IndexType) -> bool;
}

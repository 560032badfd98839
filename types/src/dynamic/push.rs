//! What a program's `push` data may be.

use super::block::DynamicBlock;
use crate::Block;
use crate::shader::Type;

/// A [`Block`] type, or [`DynamicBlock`].
#[diagnostic::on_unimplemented(
    message = "a shader cannot read `{Self}` as `push` data",
    label = "GLSL has no such type",
    note = "use a struct with `#[derive(Block)]`, a scalar, an array, or `dynamic`"
)]
pub trait PushData: sealed::Sealed + 'static {
    /// `None` if the program decides.
    #[doc(hidden)]
    const FIXED_TYPE: Option<Type<'static>>;

    #[doc(hidden)]
    fn as_dynamic(value: &Self) -> Option<&DynamicBlock>;
}

mod sealed {
    pub trait Sealed {}
}

impl<T: Block> sealed::Sealed for T {}
impl sealed::Sealed for DynamicBlock {}

impl<T: Block> PushData for T {
    const FIXED_TYPE: Option<Type<'static>> = Some(T::TYPE);

    #[inline(always)]
    fn as_dynamic(_: &Self) -> Option<&DynamicBlock> {
        None
    }
}

impl PushData for DynamicBlock {
    const FIXED_TYPE: Option<Type<'static>> = None;

    #[inline(always)]
    fn as_dynamic(value: &Self) -> Option<&DynamicBlock> {
        Some(value)
    }
}

//! Index types.

/// The width of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexType {
    /// `u8`. Widened on the GPU for each draw where the device lacks it.
    U8,
    /// `u16`.
    U16,
    /// `u32`.
    U32,
}

impl IndexType {
    /// The size in bytes.
    #[inline]
    pub const fn size(self) -> u32 {
        1 << self as u32
    }
}

/// `u8`, `u16` or `u32`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an index",
    note = "indices are `u8`, `u16` or `u32`"
)]
pub trait Index: bytemuck::Pod + Eq + Into<u32> + sealed::Sealed {
    /// Its width.
    const TYPE: IndexType;
    /// The value that starts a new strip, fan or line when primitive restart is on.
    const RESTART: Self;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! index {
    ($($ty:ty => $width:ident),*) => {$(
        impl sealed::Sealed for $ty {}
        impl Index for $ty {
            const TYPE: IndexType = IndexType::$width;
            const RESTART: Self = Self::MAX;
        }
    )*};
}
index!(u8 => U8, u16 => U16, u32 => U32);

//! The indices of a draw.

use lockstride_types::{Index, IndexType, Result};

use super::buffer::Buffer;
use super::data::{Data, Slice, Transient};

/// Indices whose width is known only at run time.
#[derive(Clone, Debug)]
pub struct IndexBuffer {
    bytes: Buffer<u8>,
    ty: IndexType,
}

impl IndexBuffer {
    /// Reads `bytes` as indices of type `ty`.
    pub fn new(bytes: &Buffer<u8>, ty: IndexType) -> Result<Self> {
        Ok(match ty {
            IndexType::U8 => bytes.clone().into(),
            IndexType::U16 => bytes.cast::<u16>()?.into(),
            IndexType::U32 => bytes.cast::<u32>()?.into(),
        })
    }

    /// The width of its indices.
    pub fn index_type(&self) -> IndexType {
        self.ty
    }

    /// The number of indices.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.ty.size() as usize
    }

    /// Whether it has no indices.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }
}

impl<I: Index> From<Buffer<I>> for IndexBuffer {
    fn from(indices: Buffer<I>) -> Self {
        Self { bytes: indices.cast().expect("anything is bytes"), ty: I::TYPE }
    }
}

/// The indices of a draw: a [`Buffer`] or [`Transient`] of an [`Index`] type, an [`IndexBuffer`],
/// or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the indices of a draw",
    note = "give a `Buffer` or `Transient` of `u8`, `u16` or `u32`, an `IndexBuffer`, or an `Option` of one"
)]
pub trait Indices {
    #[doc(hidden)]
    fn as_indices(&self) -> Option<(Slice<'_>, IndexType)>;
}

macro_rules! indices {
    ($([$($generics:tt)*] $ty:ty => |$this:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Indices for $ty {
            #[inline(always)]
            fn as_indices(&self) -> Option<(Slice<'_>, IndexType)> {
                let $this = self;
                $body
            }
        }
    )*};
}

indices! {
    [] () => |_none| None;
    [I: Index] Buffer<I> => |buffer| Some((buffer.as_slice(), I::TYPE));
    [I: Index] Transient<I> => |data| Some((data.as_slice(), I::TYPE));
    [] IndexBuffer => |buffer| Some((buffer.bytes.as_slice(), buffer.ty));
    [I: Indices] Option<I> => |option| option.as_ref()?.as_indices();
    [I: Indices] &I => |reference| I::as_indices(reference);
}

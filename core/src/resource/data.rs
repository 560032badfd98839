//! Bytes that work can read: a buffer's, or an encoder's own.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;
use std::{any, fmt};

use bytemuck::NoUninit;
use lockstride_types::Result;

use crate::driver::BufferRange;
use crate::error::{Label, cold, ensure, error};
use crate::store::Owned;

/// Any type that is bytemuck's [`NoUninit`], as every `Pod` type is. The GPU sees exactly its bytes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be uploaded, as it may have bytes with no value",
    label = "this is neither `Pod` nor `NoUninit`",
    note = "give the struct `#[repr(C)]` and derive bytemuck's `Pod` and `Zeroable`, or `NoUninit`",
    note = "name each gap between or after its fields, such as `_pad: [u8; 4]`"
)]
pub trait Upload: NoUninit {}

#[diagnostic::do_not_recommend]
impl<T: NoUninit> Upload for T {}

/// An array of `T` that lasts as long as the encoder that made it, and is an error in any other.
pub struct Transient<T> {
    range: BufferRange,
    encoder: u64,
    element: PhantomData<fn() -> T>,
}

impl<T> Transient<T> {
    #[inline(always)]
    pub(crate) fn new(range: BufferRange, encoder: u64) -> Self {
        Self { range, encoder, element: PhantomData }
    }

    /// Some of the elements.
    pub fn slice(&self, elements: impl RangeBounds<usize>) -> Result<Self> {
        Ok(Self { range: self.as_slice().narrow::<T>(elements)?, ..*self })
    }
}

impl<T> Copy for Transient<T> {}

impl<T> Clone for Transient<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Transient<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} transient bytes of `{}`", self.range.size, any::type_name::<T>())
    }
}

/// A [`Buffer`](crate::Buffer) or a [`Transient`], or a reference to one.
pub trait Data {
    /// The type of an element.
    type Element;

    #[doc(hidden)]
    fn as_slice(&self) -> Slice<'_>;
}

impl<T> Data for Transient<T> {
    type Element = T;

    #[inline(always)]
    fn as_slice(&self) -> Slice<'_> {
        Slice::transient(self.range, self.encoder)
    }
}

impl<D: Data> Data for &D {
    type Element = D::Element;

    #[inline(always)]
    fn as_slice(&self) -> Slice<'_> {
        D::as_slice(self)
    }
}

/// [`Data`] without its type.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a> {
    range: BufferRange,
    /// The device of a buffer, or the encoder of transient data.
    owner: u64,
    buffer: Option<&'a Arc<Owned>>,
}

impl<'a> Slice<'a> {
    #[inline(always)]
    pub(super) fn of_buffer(range: BufferRange, device: u64, owned: &'a Arc<Owned>) -> Self {
        Self { range, owner: device, buffer: Some(owned) }
    }

    #[inline(always)]
    pub(crate) fn transient(range: BufferRange, encoder: u64) -> Self {
        Self { range, owner: encoder, buffer: None }
    }

    #[inline(always)]
    pub(crate) fn range(self) -> BufferRange {
        self.range
    }

    pub(crate) fn is_transient(self) -> bool {
        self.buffer.is_none()
    }

    /// The same bytes, kept alive.
    pub(crate) fn keep(self) -> Bytes {
        Bytes { range: self.range, owner: self.owner, buffer: self.buffer.cloned() }
    }

    #[inline(always)]
    pub(crate) fn label(self) -> &'a Label {
        static TRANSIENT: Label = Label::unnamed(&"transient data");
        self.buffer.map_or(&TRANSIENT, |owned| owned.label())
    }

    /// Checks that it may be used in this encoder of this device.
    #[inline(always)]
    pub(crate) fn check_owner(self, device: u64, encoder: u64) -> Result<()> {
        if self.owner == if self.buffer.is_some() { device } else { encoder } {
            return Ok(());
        }
        let buffer = self.buffer;
        Err(cold(move || match buffer {
            Some(owned) => error!(Foreign, "{} belongs to another device", owned.label()),
            None => error!(Foreign, "transient data works only in the encoder that made it"),
        }))
    }

    pub(super) fn narrow<T>(self, elements: impl RangeBounds<usize>) -> Result<BufferRange> {
        let stride = size_of::<T>() as u32;
        let elements = bounded(elements, self.range.size / stride, "elements", self.label())?;
        let offset = self.range.offset + elements.start * stride;
        Ok(BufferRange { offset, size: (elements.end - elements.start) * stride, ..self.range })
    }
}

/// A [`Slice`] that keeps its buffer alive.
#[derive(Clone, Debug)]
pub(crate) struct Bytes {
    range: BufferRange,
    owner: u64,
    buffer: Option<Arc<Owned>>,
}

impl Bytes {
    pub(crate) fn as_slice(&self) -> Slice<'_> {
        Slice { range: self.range, owner: self.owner, buffer: self.buffer.as_ref() }
    }
}

/// Turns any range into one inside `0..len`.
pub(super) fn bounded<I: Copy + TryInto<u64>>(
    range: impl RangeBounds<I>,
    len: u32,
    what: &str,
    label: &Label,
) -> Result<Range<u32>> {
    let wide = |&index: &I| u128::from(index.try_into().unwrap_or(u64::MAX));
    let start = match range.start_bound().map(wide) {
        Bound::Included(start) => start,
        Bound::Excluded(start) => start + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound().map(wide) {
        Bound::Included(end) => end + 1,
        Bound::Excluded(end) => end,
        Bound::Unbounded => len.into(),
    };
    let inside = start <= end && end <= len.into();
    ensure!(inside, OutOfRange, "{what} {start}..{end} are not within the {len} of {label}");
    Ok(start as u32..end as u32)
}

#[inline]
pub(crate) fn element_size<T>() -> Result<u64> {
    let size = size_of::<T>() as u64;
    let fits = size > 0 && size < 1 << 31;
    ensure!(fits, Size, "a buffer cannot hold `{}`, of {size} bytes", any::type_name::<T>());
    Ok(size)
}

#[inline]
pub(crate) fn bytes_of<T: Upload>(data: &[T]) -> &[u8] {
    bytemuck::try_cast_slice(data).unwrap_or_default()
}

//! Typed buffers and slices of them.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;
use std::{any, fmt};

use bytemuck::{NoUninit, Zeroable};

use crate::device::{DeliverOnDrop, Owned, Shared};
use crate::driver::{BufferRange, Factory, Object, Op};
use crate::encoder::{Contents, PIECE_BYTES};
use crate::error::{Label, ensure, error, within};
use crate::{Device, Loader, Result};

/// An array of `T` in the GPU's memory, or a slice of one.
///
/// Any buffer can hold vertices, indices, uniforms, storage or indirect arguments. Clones and slices
/// share the memory.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// let bytes = device.buffer(BufferDesc::<u8>::zeroed(60).label("triangle"))?;
/// let positions = bytes.slice(..36)?.cast::<[f32; 3]>()?;
/// let uvs = bytes.slice(36..)?.cast::<[f32; 2]>()?;
/// assert_eq!((positions.len(), uvs.len(), uvs.byte_offset()), (3, 3, 36));
/// # Ok::<(), Error>(())
/// ```
pub struct Buffer<T> {
    // The draw path reads these two without following a pointer.
    range: BufferRange,
    device: u64,
    pub(crate) owned: Arc<Owned>,
    element: PhantomData<fn() -> T>,
}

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

/// What a new [`Buffer`] holds. Slices, arrays and vectors convert to it.
#[derive(Debug)]
#[must_use]
pub struct BufferDesc<'a, T> {
    contents: &'a [u8],
    len: usize,
    label: &'a str,
    element: PhantomData<fn() -> T>,
}

impl<'a, T> BufferDesc<'a, T> {
    /// A copy of `data`. The GPU sees exactly its bytes, so `T` must have no hidden padding.
    pub fn new(data: &'a [T]) -> Self
    where
        T: Upload,
    {
        Self { contents: bytes_of(data), len: data.len(), label: "", element: PhantomData }
    }

    /// `len` elements of zeros.
    pub fn zeroed(len: usize) -> Self
    where
        T: Zeroable,
    {
        Self { contents: &[], len, label: "", element: PhantomData }
    }

    /// Names it in errors and debugging tools.
    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }
}

impl<'a, T: Upload> From<&'a [T]> for BufferDesc<'a, T> {
    fn from(data: &'a [T]) -> Self {
        Self::new(data)
    }
}

impl<'a, T: Upload, const N: usize> From<&'a [T; N]> for BufferDesc<'a, T> {
    fn from(data: &'a [T; N]) -> Self {
        Self::new(data)
    }
}

impl<'a, T: Upload> From<&'a Vec<T>> for BufferDesc<'a, T> {
    fn from(data: &'a Vec<T>) -> Self {
        Self::new(data)
    }
}

impl Loader {
    /// Makes a buffer from data, or from a [`BufferDesc`].
    pub fn buffer<'a, T>(&self, desc: impl Into<BufferDesc<'a, T>>) -> Result<Buffer<T>> {
        let desc = desc.into();
        let _messages = DeliverOnDrop(&self.shared.messages);
        self.shared.with_factory(|factory| desc.create(&self.shared, factory))
    }
}

impl Device {
    /// Makes a buffer from data, or from a [`BufferDesc`].
    // Unlike a loader, it needs no lock to keep the device alive.
    pub fn buffer<'a, T>(&self, desc: impl Into<BufferDesc<'a, T>>) -> Result<Buffer<T>> {
        let _messages = DeliverOnDrop(&self.shared.messages);
        desc.into().create(&self.shared, &*self.factory)
    }
}

impl<T> BufferDesc<'_, T> {
    #[inline]
    fn create(self, shared: &Arc<Shared>, factory: &dyn Factory) -> Result<Buffer<T>> {
        let size = element_size::<T>()?.saturating_mul(self.len as u64);
        let owned = create(shared, factory, size, self.contents, self.label)?;
        let range = BufferRange { buffer: owned.handle, offset: 0, size: size as u32 };
        Ok(Buffer { range, device: shared.id, owned, element: PhantomData })
    }
}

fn create(
    shared: &Arc<Shared>,
    factory: &dyn Factory,
    size: u64,
    contents: &[u8],
    name: &str,
) -> Result<Arc<Owned>> {
    let label = Label::new(&"buffer", name);
    within!(shared.info.limits, max_resource_bytes, size, "the size of {label} in bytes");
    // A uniform block may be rounded up to 16 bytes, and neither API has empty buffers.
    let bytes = (size as u32).max(1).next_multiple_of(16);
    let size = bytes + shared.info.buffer_padding;
    // SAFETY: the size is checked, and covers the contents.
    let create = || unsafe { factory.create_buffer(size, contents, name) };
    let (object, filled) = shared.trimming_if_needed(factory, create)?;
    let buffer = object.handle;
    let mut state = if filled {
        shared.state()
    } else if contents.is_empty() {
        let zero = Op::ZeroBuffer(BufferRange { buffer, offset: 0, size });
        Contents::NONE.upload(shared, factory, [zero].into_iter())?
    } else {
        let copies = (0..size.div_ceil(PIECE_BYTES)).map(|piece| {
            let offset = piece * PIECE_BYTES;
            let from = Contents::part(offset, PIECE_BYTES.min(size - offset));
            Op::CopyBuffer { from, to: buffer, offset }
        });
        Contents { bytes: contents, size }.upload(shared, factory, copies)?
    };
    Ok(Arc::new(state.own(shared, object, bytes, label)))
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.range.size as usize / size_of::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.range.size == 0
    }

    /// Where this slice starts in the whole buffer, in bytes.
    pub fn byte_offset(&self) -> usize {
        self.range.offset as usize
    }

    /// Some of the elements.
    pub fn slice(&self, elements: impl RangeBounds<usize>) -> Result<Self> {
        let range = self.as_slice().narrow::<T>(elements)?;
        Ok(Self { range, ..self.clone() })
    }

    /// The same bytes as elements of another type, for planar blocks or data read from a file.
    pub fn cast<U>(&self) -> Result<Buffer<U>> {
        let (BufferRange { offset, size, .. }, label) = (self.range, &self.owned.label);
        let (name, stride, align) = (any::type_name::<U>(), element_size::<U>()?, align_of::<U>());
        let whole = u64::from(size).is_multiple_of(stride);
        ensure!(
            whole,
            Size,
            "{size} bytes of {label} are no whole number of {stride}-byte `{name}`"
        );
        let aligned = (offset as usize).is_multiple_of(align);
        ensure!(
            aligned,
            Alignment,
            "`{name}` needs {align}-byte alignment, not byte {offset} of {label}"
        );
        let Self { range, device, owned, .. } = self.clone();
        Ok(Buffer { range, device, owned, element: PhantomData })
    }

    /// The backend's object. Backends build their interop on this.
    pub fn object(&self) -> Result<Object> {
        self.owned.object()
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { owned: self.owned.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} `{}`", self.owned.label, self.len(), any::type_name::<T>())
    }
}

/// An array of `T` that lasts as long as the encoder that made it, and is an error in any other.
pub struct Transient<T> {
    pub(crate) range: BufferRange,
    pub(crate) encoder: u64,
    pub(crate) element: PhantomData<fn() -> T>,
}

impl<T> Transient<T> {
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

/// A [`Buffer`] or a [`Transient`], or a reference to one.
pub trait Data {
    /// The type of an element.
    type Element;

    #[doc(hidden)]
    fn as_slice(&self) -> Slice<'_>;
}

impl<T> Data for Buffer<T> {
    type Element = T;

    #[inline(always)]
    fn as_slice(&self) -> Slice<'_> {
        Slice { range: self.range, owner: self.device, buffer: Some(&self.owned) }
    }
}

impl<T> Data for Transient<T> {
    type Element = T;

    #[inline(always)]
    fn as_slice(&self) -> Slice<'_> {
        Slice { range: self.range, owner: self.encoder, buffer: None }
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
    pub(crate) range: BufferRange,
    /// The device of a buffer, or the encoder of transient data.
    pub(crate) owner: u64,
    pub(crate) buffer: Option<&'a Arc<Owned>>,
}

impl<'a> Slice<'a> {
    #[inline(always)]
    pub(crate) fn label(self) -> &'a Label {
        static TRANSIENT: Label = Label::unnamed(&"transient data");
        self.buffer.map_or(&TRANSIENT, |owned| &owned.label)
    }

    /// Checks that it may be used in this encoder of this device.
    #[inline(always)]
    pub(crate) fn check_owner(self, device: u64, encoder: u64) -> Result<()> {
        if self.owner == if self.buffer.is_some() { device } else { encoder } {
            return Ok(());
        }
        let buffer = self.buffer;
        Err(crate::error::cold(move || match buffer {
            Some(owned) => error!(Foreign, "{} belongs to another device", owned.label),
            None => error!(Foreign, "transient data works only in the encoder that made it"),
        }))
    }

    fn narrow<T>(self, elements: impl RangeBounds<usize>) -> Result<BufferRange> {
        let stride = size_of::<T>() as u32;
        let elements = resolve(elements, self.range.size / stride, "elements", self.label())?;
        let offset = self.range.offset + elements.start * stride;
        Ok(BufferRange { offset, size: (elements.end - elements.start) * stride, ..self.range })
    }
}

/// Turns any range into one inside `0..len`.
pub(crate) fn resolve<I: Copy + TryInto<u64>>(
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

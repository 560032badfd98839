//! Typed buffers and slices of them.

use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;
use std::{any, fmt};

use bytemuck::Zeroable;
use lockstride_types::Result;

use super::data::{Data, Slice, Upload, bytes_of, element_size};
use crate::driver::{BufferRange, Factory, Object, Op};
use crate::error::{Label, ensure, within};
use crate::store::Owned;
use crate::work::{Contents, PIECE_BYTES, Supplies};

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
    owned: Arc<Owned>,
    element: PhantomData<fn() -> T>,
}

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

impl<T> BufferDesc<'_, T> {
    #[inline]
    pub(crate) fn create(self, supplies: &Supplies, factory: &dyn Factory) -> Result<Buffer<T>> {
        let size = element_size::<T>()?.saturating_mul(self.len as u64);
        let owned = create(supplies, factory, size, self.contents, self.label)?;
        let range = BufferRange { buffer: owned.handle(), offset: 0, size: size as u32 };
        Ok(Buffer { range, device: supplies.shared().id(), owned, element: PhantomData })
    }
}

fn create(
    supplies: &Supplies,
    factory: &dyn Factory,
    size: u64,
    contents: &[u8],
    name: &str,
) -> Result<Arc<Owned>> {
    let (shared, label) = (supplies.shared(), Label::new(&"buffer", name));
    within!(shared.limits(), max_resource_bytes, size, "the size of {label} in bytes");
    // A uniform block may be rounded up to 16 bytes, and neither API has empty buffers.
    let bytes = (size as u32).max(1).next_multiple_of(16);
    let size = bytes + shared.info().buffer_padding;
    // SAFETY: the size is checked, and covers the contents.
    let create = || unsafe { factory.create_buffer(size, contents, name) };
    let (object, filled) = supplies.allocate(factory, create)?;
    let (buffer, uploads) = (object.handle, supplies.uploads());
    if !filled && contents.is_empty() {
        let zero = Op::ZeroBuffer(BufferRange { buffer, offset: 0, size });
        uploads.add(factory, Contents::NONE, [zero].into_iter())?;
    } else if !filled {
        let copies = (0..size.div_ceil(PIECE_BYTES)).map(|piece| {
            let offset = piece * PIECE_BYTES;
            let from = Contents::part(offset, PIECE_BYTES.min(size - offset));
            Op::CopyBuffer { from, to: buffer, offset }
        });
        uploads.add(factory, Contents { bytes: contents, size }, copies)?;
    }
    Ok(Arc::new(shared.own(object, bytes, label)))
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
        let (BufferRange { offset, size, .. }, label) = (self.range, self.owned.label());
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
    #[doc(hidden)]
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
        write!(f, "{} of {} `{}`", self.owned.label(), self.len(), any::type_name::<T>())
    }
}

impl<T> Data for Buffer<T> {
    type Element = T;

    #[inline(always)]
    fn as_slice(&self) -> Slice<'_> {
        Slice::of_buffer(self.range, self.device, &self.owned)
    }
}

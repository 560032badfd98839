//! Buffers.

use std::ptr::NonNull;

use memmap2::MmapMut;

use super::object::Object;
use crate::error::error;
use crate::{AdapterKind, Result};

/// Makes buffers. Each can serve any use.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Buffers {
    /// A buffer in the device's memory of `size` bytes, a multiple of 16.
    ///
    /// If the API can fill it here, with `contents` and then zeros, do so and return `true`.
    /// Otherwise the core stages the contents ahead of the next submit.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_buffer(
        &self,
        size: u32,
        contents: &[u8],
        label: &str,
    ) -> Result<(Object, bool)>;

    /// A buffer that the processor can reach at [`mapping`](Self::mapping). What the processor writes
    /// there needs no flush.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_mapped(&self, size: u32, direction: Direction) -> Result<Object>;

    /// Where a mapped buffer's bytes lie. They stay there until the buffer is dropped or named in a
    /// submitted [`List::mapped`](super::List::mapped), even if the driver is dropped.
    ///
    /// The core asks again before it reads a download, so that stale caches can be invalidated here.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn mapping(&self, buffer: &Object) -> Result<NonNull<u8>>;
}

/// Room in the process, for a backend to hold while its driver allocates.
///
/// A software driver's memory is that heap. Mesa crashes if it runs out in the middle of a command,
/// and Rust aborts, so resources must not take the last of it.
#[derive(Debug, Default)]
pub struct Headroom {
    /// Address space, which thread stacks and compiled shaders need, and no free heap can replace.
    _space: Option<MmapMut>,
    _heap: Vec<Vec<u8>>,
}

impl Headroom {
    /// It is never touched.
    const BYTES: usize = 40 << 20;

    /// Fails with `OutOfMemory` if there is not that much. A GPU needs none.
    #[inline]
    pub fn hold(kind: AdapterKind) -> Result<Self> {
        if kind != AdapterKind::Software {
            return Ok(Self::default());
        }
        let whole = MmapMut::map_anon(Self::BYTES).ok();
        let room = whole.map(|space| Self { _space: Some(space), _heap: Vec::new() });
        room.or_else(Self::in_pieces)
            .ok_or_else(|| error!(OutOfMemory, "the process is out of memory"))
    }

    /// What small resources gave back stays in the heap, between other allocations.
    #[cold]
    fn in_pieces() -> Option<Self> {
        const PIECE_BYTES: usize = 64 << 10;
        let space = MmapMut::map_anon(Self::BYTES / 2).ok()?;
        let mut heap = Vec::<Vec<u8>>::new();
        heap.try_reserve_exact(Self::BYTES / PIECE_BYTES).ok()?;
        heap.resize_with(Self::BYTES / PIECE_BYTES, Vec::new);
        heap.iter_mut().try_for_each(|piece| piece.try_reserve_exact(PIECE_BYTES)).ok()?;
        Some(std::hint::black_box(Self { _space: Some(space), _heap: heap }))
    }
}

/// Which way the bytes of a mapped buffer travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// The processor writes, and copies read. It belongs in system memory.
    Upload,
    /// The processor writes, and draws and dispatches read. It is best in the device's memory.
    Stream,
    /// The GPU writes and the processor reads.
    Download,
}

//! Buffers.

use std::ptr::NonNull;

use super::Object;
use crate::Result;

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

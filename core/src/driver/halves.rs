//! The two halves of a backend: one for the device's thread, and one for any.

use std::any::Any;

use super::buffer::Buffers;
use super::index::Indices;
use super::list::List;
use super::pipeline::Pipelines;
use super::queue::{Queue, Recorder};
use super::surface::Surfaces;
use super::texture::Textures;
use crate::Result;
use crate::desc::DeviceInfo;

/// The half of a backend that stays on the device's thread. Dropping it waits for the GPU.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Driver: Indices + Queue + Surfaces + Any {
    /// What the device can do.
    fn info(&self) -> DeviceInfo;

    /// The half that any thread may call. With a `cache` it keeps what it compiles, and starts from
    /// those bytes.
    ///
    /// # Safety
    ///
    /// They are empty, or what [`Pipelines::save_cache`] gave on this adapter and driver.
    unsafe fn factory(&self, cache: Option<&[u8]>) -> Box<dyn Factory>;
}

/// The half of a backend that any thread may call.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Factory: Buffers + Pipelines + Textures + Send + Sync {
    /// A native command buffer, or `None` if the API takes commands only on the device's thread.
    fn create_recorder(&self) -> Result<Option<Box<dyn Recorder>>>;

    /// Runs `list` and waits for it, or returns `false` if this thread cannot. Then the core keeps
    /// it for the next submit. Even after a failure, the GPU no longer uses the list.
    ///
    /// # Safety
    ///
    /// See [`driver`](super). The list only fills one resource that nothing else
    /// uses yet, and ends in a barrier.
    unsafe fn upload(&self, list: &List) -> Result<bool>;

    /// Frees the memory that the backend keeps only to use it again.
    fn trim(&self);
}

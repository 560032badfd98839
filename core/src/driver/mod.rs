//! The contract that a backend implements.
//!
//! Backends translate and do not validate. Every `unsafe fn` here has the same precondition: its
//! arguments have passed the core's checks against the device's [`DeviceInfo`], and each [`Handle`]
//! in them comes from a live [`Object`] of the right kind that this device made.
//!
//! Every `unsafe trait` has the same obligation: under that precondition the methods cause no
//! undefined behaviour, and they follow the conventions that `lockstride` documents.

mod buffer;
mod connect;
mod index;
mod list;
mod pipeline;
mod queue;
mod surface;
mod texture;

use std::any::Any;
use std::sync::Arc;

pub use buffer::*;
pub use connect::*;
pub use index::*;
pub use list::*;
pub use pipeline::*;
pub use queue::*;
pub use surface::*;
pub use texture::*;

use crate::Result;
pub use crate::desc::DeviceInfo;

/// The half of a backend that stays on the device's thread. Dropping it waits for the GPU.
///
/// # Safety
///
/// See the [module's documentation](self).
pub unsafe trait Driver: Indices + Queue + Surfaces + Any {
    /// What the device can do.
    fn info(&self) -> DeviceInfo;

    /// The half that any thread may call.
    fn factory(&self) -> Box<dyn Factory>;
}

/// The half of a backend that any thread may call.
///
/// # Safety
///
/// See the [module's documentation](self).
pub unsafe trait Factory: Buffers + Pipelines + Textures + Send + Sync {
    /// A native command buffer, or `None` if the API takes commands only on the device's thread.
    fn create_recorder(&self) -> Result<Option<Box<dyn Recorder>>>;

    /// Runs `list` and waits for it, or returns `false` if this thread cannot. Then the core keeps
    /// it for the next submit. Even after a failure, the GPU no longer uses the list.
    ///
    /// # Safety
    ///
    /// See the [module's documentation](self). The list only fills one resource that nothing else
    /// uses yet, and ends in a barrier.
    unsafe fn upload(&self, list: &List) -> Result<bool>;

    /// Frees the memory that the backend keeps only to use it again.
    fn trim(&self);
}

/// What commands call an [`Object`] by. The backend chooses its meaning, and it is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

impl Handle {
    /// No object.
    pub const NONE: Self = Self(0);

    /// The value behind a handle that [`Object::new`] made.
    ///
    /// # Safety
    ///
    /// The object holds a `T` and lives for `'a`.
    #[inline]
    pub unsafe fn get<'a, T>(self) -> &'a T {
        // SAFETY: `Object::new` exposed this address, and the caller vouches for type and life.
        unsafe { &*std::ptr::with_exposed_provenance(self.0 as usize) }
    }

    /// The same value, to keep.
    ///
    /// # Safety
    ///
    /// The object is alive and holds a `T`.
    pub unsafe fn share<T>(self) -> Arc<T> {
        let value = std::ptr::with_exposed_provenance(self.0 as usize);
        // SAFETY: the address came from a live `Arc<T>`, and the new one takes a count of its own.
        unsafe {
            Arc::increment_strong_count(value);
            Arc::from_raw(value)
        }
    }
}

/// Something that a backend made. Dropping its last clone destroys it.
///
/// The core drops an object only when the GPU has finished with it, but may do so on any thread,
/// and after the [`Driver`].
#[derive(Clone, Debug)]
pub struct Object {
    /// What commands call it by.
    pub handle: Handle,
    /// The backend's own value.
    pub owner: Arc<dyn Any + Send + Sync>,
}

impl Object {
    /// An object whose handle is the address of `value`, for [`Handle::get`].
    pub fn new<T: Any + Send + Sync>(value: Arc<T>) -> Self {
        Self { handle: Handle(Arc::as_ptr(&value).expose_provenance() as u64), owner: value }
    }
}

//! What a backend makes, and how commands name it.

use std::any::Any;
use std::sync::Arc;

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
/// and after the [`Driver`](super::Driver).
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

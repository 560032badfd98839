//! The part of a device that its handles share, on any thread.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use super::chunks::{Chunk, ChunkPool};
use super::lifetimes::Lifetimes;
use crate::driver::{Direction, Factory, Handle, Object};
use crate::encoder::Recording;
use crate::error::{Label, ensure, error};
use crate::{DeviceInfo, ErrorKind, Messages, Result};

/// Locks are taken in the order of the fields.
pub(crate) struct Shared {
    pub(crate) id: u64,
    pub(crate) info: DeviceInfo,
    pub(crate) reads_u8_indices: bool,
    /// `None` once the device is dropped. Reading it holds that drop off.
    pub(super) factory: RwLock<Option<Arc<dyn Factory>>>,
    pub(super) state: Mutex<State>,
    pub(super) chunks: Mutex<ChunkPool>,
    /// How many objects were ever made. It changes only under the lock of `state`.
    pub(super) objects_made: AtomicU64,
    /// The mapped memory that holds the contents of new resources.
    pub(crate) staged_bytes: AtomicU64,
    pub(crate) messages: Messages,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) lifetimes: Lifetimes,
    /// What fills new resources, ahead of the next submit.
    pub(crate) uploads: Option<Box<Recording>>,
    /// Empty recordings, which keep their capacity.
    #[expect(clippy::vec_box, reason = "they move in and out of encoders as boxes")]
    pub(crate) spares: Vec<Box<Recording>>,
}

impl State {
    pub(crate) fn recording(&mut self, shared: &Arc<Shared>) -> Box<Recording> {
        self.spares.pop().unwrap_or_else(|| Box::new(Recording::new(shared.clone())))
    }

    pub(crate) fn uploads(&mut self, shared: &Arc<Shared>) -> &mut Recording {
        if self.uploads.is_none() {
            self.uploads = Some(self.recording(shared));
        }
        self.uploads.as_mut().expect("just set")
    }

    #[inline]
    pub(crate) fn own(
        &mut self,
        shared: &Arc<Shared>,
        object: Object,
        bytes: u32,
        label: Label,
    ) -> Owned {
        let (handle, number) = (object.handle, shared.newest_object() + 1);
        shared.objects_made.store(number, Relaxed);
        let key = self.lifetimes.insert(object, bytes, number);
        Owned { shared: shared.clone(), key, handle, label }
    }
}

impl Shared {
    /// Runs `f` while the device cannot be dropped. It must not be nested.
    #[inline]
    pub(crate) fn with_factory<T>(&self, f: impl FnOnce(&dyn Factory) -> Result<T>) -> Result<T> {
        match self.factory.read().unwrap_or_else(PoisonError::into_inner).as_deref() {
            Some(factory) => f(factory),
            None => Err(error!(DeviceLost, "the device was dropped")),
        }
    }

    /// No [`Owned`] may be dropped while this is held.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn chunks(&self) -> MutexGuard<'_, ChunkPool> {
        self.chunks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of the newest object. It counts every object whose handle this thread has.
    #[inline]
    pub(crate) fn newest_object(&self) -> u64 {
        self.objects_made.load(Relaxed)
    }

    /// Runs `allocate`. If memory is short, it frees what is idle and runs it once more.
    #[inline]
    pub(crate) fn trimming_if_needed<T>(
        &self,
        factory: &dyn Factory,
        allocate: impl Fn() -> Result<T>,
    ) -> Result<T> {
        match allocate() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                self.trim(factory);
                allocate()
            }
            result => result,
        }
    }

    /// Frees all memory that is kept only to be used again.
    #[cold]
    pub(crate) fn trim(&self, factory: &dyn Factory) {
        let spares = std::mem::take(&mut self.state().spares);
        let chunks = self.chunks().clear();
        drop((spares, chunks));
        factory.trim();
    }

    /// A mapped buffer of at least `bytes`, which is below 2 GiB.
    pub(crate) fn chunk(
        &self,
        factory: &dyn Factory,
        direction: Direction,
        bytes: u32,
    ) -> Result<Chunk> {
        let size = Chunk::size_for(bytes);
        let idle = self.chunks().take(direction, size);
        // SAFETY: the size is not zero and within the limit, and the object is a mapped buffer.
        unsafe {
            let object = match idle {
                Some(chunk) => chunk.object,
                None => {
                    let evicted = self.chunks().make_way(size);
                    drop(evicted);
                    self.trimming_if_needed(factory, || factory.create_mapped(size, direction))?
                }
            };
            Ok(Chunk { memory: factory.mapping(&object)?, object, size, direction })
        }
    }

    pub(crate) fn own(self: &Arc<Self>, object: Object, label: Label) -> Owned {
        self.state().own(self, object, 0, label)
    }

    pub(crate) fn check_owns(&self, owned: &Owned) -> Result<()> {
        ensure!(owned.shared.id == self.id, Foreign, "{} belongs to another device", owned.label);
        Ok(())
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.info.adapter.name, self.info.adapter.api)
    }
}

/// The claim of a handle and its clones on a backend's object.
#[derive(Debug)]
pub(crate) struct Owned {
    pub(crate) shared: Arc<Shared>,
    pub(crate) key: u32,
    pub(crate) handle: Handle,
    pub(crate) label: Label,
}

impl Owned {
    pub(crate) fn object(&self) -> Result<Object> {
        let object = self.shared.state().lifetimes.get(self.key).cloned();
        object.ok_or_else(|| error!(DeviceLost, "the device of {} was dropped", self.label))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.shared.state().lifetimes.release(self.key);
    }
}

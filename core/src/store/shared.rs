//! The part of a device that its handles share.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

use lockstride_types::{Error, ErrorKind, Result};

use super::chunks::{Chunk, ChunkPool};
use super::lifetimes::{Keepsake, Lifetimes, unique_id};
use crate::desc::{DeliverOnDrop, DeviceInfo, Limits, Messages, SamplerDesc};
use crate::driver::{Direction, Factory, Handle, Object, lock};
use crate::error::{Label, ensure, error, within};

/// A device as any thread may see it. It holds no handle, so handles may hold it.
pub(crate) struct Shared {
    id: u64,
    info: DeviceInfo,
    /// `None` once the device is dropped. Reading it holds that drop off.
    factory: RwLock<Option<Arc<dyn Factory>>>,
    lost: OnceLock<Error>,
    lifetimes: Lifetimes,
    chunks: Mutex<ChunkPool>,
    /// Each sampler holds a clone until it is destroyed.
    samplers: Mutex<Arc<()>>,
    /// The sampler of textures that are given none. It stays among the `lifetimes` for good.
    nearest: OnceLock<Handle>,
    messages: Messages,
}

impl Shared {
    pub(crate) fn new(info: DeviceInfo, factory: Arc<dyn Factory>, messages: Messages) -> Self {
        let (id, factory) = (unique_id(), RwLock::new(Some(factory)));
        let (lost, lifetimes, chunks, samplers, nearest) = Default::default();
        Self { id, info, factory, lost, lifetimes, chunks, samplers, nearest, messages }
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    pub(crate) fn info(&self) -> &DeviceInfo {
        &self.info
    }

    #[inline]
    pub(crate) fn limits(&self) -> &Limits {
        &self.info.limits
    }

    #[inline]
    pub(crate) fn lifetimes(&self) -> &Lifetimes {
        &self.lifetimes
    }

    pub(crate) fn chunks(&self) -> MutexGuard<'_, ChunkPool> {
        lock(&self.chunks)
    }

    /// Delivers the driver's messages when it is dropped. The caller then holds no lock.
    #[inline]
    pub(crate) fn deliver_later(&self) -> DeliverOnDrop<&Messages> {
        DeliverOnDrop(&self.messages)
    }

    /// Runs `f` while the device cannot be dropped. It must not be nested.
    #[inline]
    pub(crate) fn with_factory<T>(&self, f: impl FnOnce(&dyn Factory) -> Result<T>) -> Result<T> {
        match self.factory.read().unwrap_or_else(PoisonError::into_inner).as_deref() {
            Some(factory) => f(factory),
            None => Err(error!(DeviceLost, "the device was dropped")),
        }
    }

    /// Runs a call to the driver, unless the device is known to be lost.
    #[inline]
    pub(crate) fn unless_lost<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(lost) = self.lost.get() {
            return Err(lost.clone());
        }
        call().inspect_err(|error| {
            if error.kind() == ErrorKind::DeviceLost {
                self.lost.get_or_init(|| error.clone());
            }
        })
    }

    /// Has the backend make an object that holds no memory of the user's, and owns it.
    pub(crate) fn make(
        self: &Arc<Self>,
        label: Label,
        keepsake: Option<Keepsake>,
        create: impl FnOnce(&dyn Factory) -> Result<Object>,
    ) -> Result<Owned> {
        self.with_factory(|factory| {
            let object = self.unless_lost(|| create(factory))?;
            Ok(Owned::new(self, object, keepsake, 0, label))
        })
    }

    /// Owns a buffer or texture of this size, while the device cannot be dropped.
    #[inline]
    pub(crate) fn own(self: &Arc<Self>, object: Object, bytes: u32, label: Label) -> Owned {
        Owned::new(self, object, None, bytes, label)
    }

    /// Makes a sampler of a checked description.
    pub(crate) fn sampler(self: &Arc<Self>, desc: &SamplerDesc) -> Result<Owned> {
        let place = {
            let samplers = lock(&self.samplers);
            let count = Arc::strong_count(&samplers);
            within!(self.limits(), max_samplers, count, "the number of samplers");
            samplers.clone()
        };
        // SAFETY: the description and the count are checked.
        let create = |factory: &dyn Factory| unsafe { factory.create_sampler(desc, &desc.label) };
        self.make(Label::new(&"sampler", &desc.label), Some(place), create)
    }

    /// A sampler like [`SamplerDesc::NEAREST`] that lasts as long as the device.
    pub(crate) fn nearest_sampler(self: &Arc<Self>) -> Result<Handle> {
        if let Some(&handle) = self.nearest.get() {
            return Ok(handle);
        }
        let mut sampler = self.sampler(&SamplerDesc::NEAREST)?;
        Ok(*self.nearest.get_or_init(|| {
            sampler.key = None;
            sampler.handle
        }))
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
        if let Some(chunk) = idle {
            return chunk.mapped(factory);
        }
        let evicted = self.chunks().make_way(size);
        drop(evicted);
        // SAFETY: the size is not zero, and is within the limit.
        let create = || unsafe { factory.create_mapped(size, direction) };
        Chunk::new(factory, retrying(create, || self.trim(factory))?, size, direction)
    }

    /// Frees the mapped memory and the backend's that is kept only to be used again.
    #[cold]
    pub(crate) fn trim(&self, factory: &dyn Factory) {
        let chunks = self.chunks().clear();
        drop(chunks);
        factory.trim();
    }

    /// Keeps every other thread from the backend from now on, and gives up all that it made.
    #[must_use]
    pub(crate) fn close(&self) -> impl Sized + use<> {
        let factory = self.factory.write().unwrap_or_else(PoisonError::into_inner).take();
        (self.lifetimes.close(), factory, self.chunks().close())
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

/// Runs `allocate`. If memory is short, it runs `free`, and then `allocate` once more.
#[inline]
pub(crate) fn retrying<T>(allocate: impl Fn() -> Result<T>, free: impl FnOnce()) -> Result<T> {
    match allocate() {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            free();
            allocate()
        }
        result => result,
    }
}

/// The claim of a handle and its clones on a backend's object.
#[derive(Debug)]
pub(crate) struct Owned {
    shared: Arc<Shared>,
    /// `None` leaves the object to the device.
    key: Option<u32>,
    handle: Handle,
    label: Label,
}

impl Owned {
    #[inline]
    fn new(
        shared: &Arc<Shared>,
        object: Object,
        keepsake: Option<Keepsake>,
        bytes: u32,
        label: Label,
    ) -> Self {
        let (handle, key) = (object.handle, shared.lifetimes.insert(object, keepsake, bytes));
        Self { shared: shared.clone(), key: Some(key), handle, label }
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    #[inline(always)]
    pub(crate) fn handle(&self) -> Handle {
        self.handle
    }

    #[inline(always)]
    pub(crate) fn label(&self) -> &Label {
        &self.label
    }

    pub(crate) fn object(&self) -> Result<Object> {
        let object = self.key.and_then(|key| self.shared.lifetimes.get(key));
        object.ok_or_else(|| error!(DeviceLost, "the device of {} was dropped", self.label))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            self.shared.lifetimes.release(key);
        }
    }
}

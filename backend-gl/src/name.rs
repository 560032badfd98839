//! The names of objects.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::gpu::Gpu;
use crate::trash::Kind;

/// The name of an object that may not be made yet. Dropping it has the object deleted.
pub(crate) struct Name {
    value: AtomicU32,
    kind: Kind,
    deferred: AtomicBool,
    pub(crate) gpu: Arc<Gpu>,
}

impl Name {
    pub(crate) fn new(gpu: &Arc<Gpu>, kind: Kind) -> Self {
        Self { value: AtomicU32::new(0), kind, deferred: false.into(), gpu: gpu.clone() }
    }

    pub(crate) fn of(gpu: &Arc<Gpu>, kind: Kind, name: NonZeroU32) -> Self {
        Self { value: AtomicU32::new(name.get()), kind, deferred: false.into(), gpu: gpu.clone() }
    }

    pub(crate) fn set(&self, name: NonZeroU32) {
        self.value.store(name.get(), Relaxed);
    }

    /// Zero until the object is made.
    #[inline(always)]
    pub(crate) fn raw(&self) -> u32 {
        self.value.load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.raw())
    }

    /// Whether making it was left to the device's thread. That may be half done at any moment, so
    /// the worker must keep off it.
    pub(crate) fn is_deferred(&self) -> bool {
        self.deferred.load(Relaxed)
    }

    pub(crate) fn defer(&self) {
        self.deferred.store(true, Relaxed);
    }

    /// Has a texture forgotten, but not deleted.
    pub(crate) fn give_back(&mut self) {
        self.kind = Kind::BorrowedTexture;
    }

    /// Leaves deleting the object to the caller.
    pub(crate) fn take(&self) -> Option<NonZeroU32> {
        self.get().inspect(|_| self.value.store(0, Relaxed))
    }

    /// Has the object deleted.
    pub(crate) fn discard(&self) {
        if let Some(name) = self.take() {
            self.gpu.trash.push(self.kind, name);
        }
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        self.discard();
    }
}

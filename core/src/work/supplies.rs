//! Where work gets its batches, and new resources their contents.

use std::sync::Arc;

use lockstride_types::Result;

use super::batch::Batch;
use super::pool::Pool;
use super::uploads::Uploads;
use crate::driver::Factory;
use crate::store::{Shared, retrying};

/// The part of a device that only its loaders and encoders hold.
pub(crate) struct Supplies {
    shared: Arc<Shared>,
    uploads: Uploads,
    spares: Pool<Batch>,
}

impl Supplies {
    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self { uploads: Uploads::new(shared.clone()), shared, spares: Pool::default() }
    }

    #[inline(always)]
    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    pub(crate) fn uploads(&self) -> &Uploads {
        &self.uploads
    }

    /// An empty batch.
    pub(crate) fn batch(&self) -> Batch {
        self.spares.take().unwrap_or_default()
    }

    /// Takes back a batch that has completed, or was never submitted.
    pub(crate) fn recycle(&self, batch: Batch) {
        batch.recycle(&self.shared, &self.spares);
    }

    /// Runs `allocate`. If memory is short, it frees what is idle and runs it once more.
    #[inline]
    pub(crate) fn allocate<T>(
        &self,
        factory: &dyn Factory,
        allocate: impl Fn() -> Result<T>,
    ) -> Result<T> {
        retrying(allocate, || self.trim(factory))
    }

    /// Frees all memory that is kept only to be used again.
    #[cold]
    pub(crate) fn trim(&self, factory: &dyn Factory) {
        drop((self.spares.drain(), self.uploads.drain_spares()));
        self.shared.trim(factory);
    }

    /// Gives up all that the backend made, as the device goes.
    #[must_use]
    pub(crate) fn close(&self) -> impl Sized + use<> {
        let objects = self.shared.close();
        (self.uploads.close(), self.spares.drain(), objects)
    }
}

//! Objects that wait for the next submit to be made.
//!
//! Other threads leave here what is too small to be worth a trip to the worker, and everything if
//! there is no worker. The device's thread leaves its small buffers.

use std::cell::{RefCell, RefMut};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use lockstride_core::Result;
use lockstride_core::driver::lock;

use crate::batch::Batch;
use crate::gpu::{Gpu, PAGE_BYTES};
use crate::name::Name;

/// Smaller objects wait for the next submit.
const SMALL_BYTES: u64 = 64 << 10;
/// Unless this much is waiting already, counting a page for each at the least.
const MOST_WAITING_BYTES: u64 = 8 << 20;

type Make = Box<dyn Fn() -> Result<()> + Send>;

/// What is to be made at the next submit, in order.
#[derive(Default)]
struct Deferred {
    makes: VecDeque<Make>,
    bytes: u64,
}

pub(crate) struct Backlog {
    gpu: Arc<Gpu>,
    deferred: Mutex<Deferred>,
    batch: RefCell<Batch>,
}

// SAFETY: only the device's thread reaches the batch.
unsafe impl Sync for Backlog {}

impl Backlog {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), deferred: Mutex::default(), batch: RefCell::default() }
    }

    /// Whether an object of this size is better left for the next submit.
    pub(crate) fn defers(&self, bytes: u64) -> bool {
        bytes < SMALL_BYTES
            && !self.gpu.is_here()
            && lock(&self.deferred).bytes < MOST_WAITING_BYTES
    }

    /// Runs `make` with a context current, now or at the next submit.
    pub(crate) fn now_or_later<T: AsRef<Name> + Send + Sync + 'static>(
        &self,
        bytes: u64,
        object: &Arc<T>,
        make: impl Fn(&T) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        if self.defers(bytes) || !self.gpu.now(|| make(object))? {
            self.later(bytes, object, make);
        }
        Ok(())
    }

    /// Has `make` run at each submit until it succeeds or the object is gone.
    pub(crate) fn later<T: AsRef<Name> + Send + Sync + 'static>(
        &self,
        bytes: u64,
        object: &Arc<T>,
        make: impl Fn(&T) -> Result<()> + Send + 'static,
    ) {
        T::as_ref(object).defer();
        let (object, mut deferred) = (Arc::downgrade(object), lock(&self.deferred));
        deferred.bytes += bytes.max(PAGE_BYTES);
        deferred.makes.push_back(Box::new(move || object.upgrade().map_or(Ok(()), |it| make(&it))));
    }

    pub(crate) fn has_deferred(&self) -> bool {
        !lock(&self.deferred).makes.is_empty()
    }

    /// Makes the context current, and then every object that has waited for it. One that gets no
    /// memory waits on, so that a later call can succeed.
    pub(crate) fn catch_up(&self) -> Result<()> {
        self.gpu.enter()?;
        self.gpu.check_known_loss()?;
        // SAFETY: the context is current.
        unsafe { self.batch().store(&self.gpu) }?;
        let Deferred { mut makes, bytes } = std::mem::take(&mut *lock(&self.deferred));
        while let Some(make) = makes.front() {
            if let Err(error) = make() {
                let mut deferred = lock(&self.deferred);
                makes.append(&mut deferred.makes);
                *deferred = Deferred { makes, bytes: bytes + deferred.bytes };
                return Err(error);
            }
            makes.pop_front();
        }
        Ok(())
    }

    /// Only the device's thread may ask.
    #[inline]
    pub(crate) fn batch(&self) -> RefMut<'_, Batch> {
        assert!(self.gpu.is_here(), "the batch is the device's thread's");
        self.batch.borrow_mut()
    }
}

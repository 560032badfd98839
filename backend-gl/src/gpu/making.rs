//! Where and when objects are made.
//!
//! The device's thread makes them on its context, and other threads on the worker's. What is too
//! small to be worth that trip waits for the next submit, as everything does where there is no worker.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glow::HasContext;
use lockstride_core::driver::Headroom;
use lockstride_core::{Error, ErrorKind, Result};

use super::{Gpu, Kind, Name, lock, lost, out_of_memory};

/// Smaller objects wait for the next submit.
const SMALL_BYTES: u64 = 64 << 10;
/// Unless this much is waiting already, counting a page for each at the least.
const MOST_WAITING_BYTES: u64 = 8 << 20;
const PAGE_BYTES: u64 = 4 << 10;
/// Holding headroom costs more than making a small texture, so small objects share a look.
const BYTES_PER_HEADROOM: u64 = 2 << 20;

type Make = Box<dyn Fn() -> Result<()> + Send>;

/// What is to be made at the next submit, in order.
#[derive(Default)]
pub(super) struct Deferred {
    makes: VecDeque<Make>,
    bytes: u64,
}

impl Gpu {
    /// Runs `work` on the device's context or the worker's. `false` means that this thread has neither.
    pub(crate) fn now(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<bool> {
        match self.is_here() {
            true => self.enter().and_then(|()| work()).map(|()| true),
            false => self.on_worker(work),
        }
    }

    /// As [`now`](Self::now), for what cannot wait for a submit.
    pub(crate) fn at_once<T: Send>(&self, make: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let mut made = None;
        self.now(|| make().map(|it| made = Some(it)))?;
        let message = "other threads have no OpenGL context, so make this on the device's thread";
        made.ok_or_else(|| Error::new(ErrorKind::Unsupported, message))
    }

    /// Runs `work` to its end on the worker's context. `false` means that there is none.
    pub(crate) fn on_worker(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<bool> {
        // SAFETY: the worker's context is current, and is the backend's own.
        let result = self.worker.run(|| unsafe {
            if self.is_listening() {
                self.listen();
            }
            let result = work();
            // Only finished changes are sure to be seen by the other context.
            self.finish();
            result
        });
        result?.transpose().map(|done| done.is_some())
    }

    /// Whether an object of this size is better left for the next submit.
    pub(crate) fn defers(&self, bytes: u64) -> bool {
        bytes < SMALL_BYTES && !self.is_here() && lock(&self.deferred).bytes < MOST_WAITING_BYTES
    }

    /// Runs `make` with a context current, now or at the next submit.
    pub(crate) fn now_or_later<T: AsRef<Name> + Send + Sync + 'static>(
        &self,
        bytes: u64,
        object: &Arc<T>,
        make: impl Fn(&T) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        if self.defers(bytes) || !self.now(|| make(object))? {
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
        T::as_ref(object).deferred.store(true, Relaxed);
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
        self.enter()?;
        if let Some(error) = self.lost.get() {
            return Err(error.clone());
        }
        // SAFETY: the context is current.
        unsafe { self.batch.borrow_mut().store(self) }?;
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

    /// Whether the calls since the last look got their memory.
    ///
    /// It waits for a threaded driver, as making the object's name has just done too.
    ///
    /// # Safety
    ///
    /// A context is current.
    pub(crate) unsafe fn check_allocations(&self) -> Result<()> {
        // SAFETY: the caller's contract.
        let errors = std::iter::repeat_with(|| unsafe { self.get_error() });
        // There is one flag for each kind of error. The other kinds are left by raw calls.
        let mut errors = errors.take(8).take_while(|&error| error != glow::NO_ERROR);
        errors.try_for_each(|error| match error {
            glow::OUT_OF_MEMORY => Err(out_of_memory()),
            glow::CONTEXT_LOST => Err(lost()),
            _ => Ok(()),
        })
    }

    /// Runs `allocate`, and says whether it got its memory, of about `bytes`.
    ///
    /// # Safety
    ///
    /// A context is current.
    #[inline]
    pub(crate) unsafe fn allocating(&self, bytes: u64, allocate: impl FnOnce()) -> Result<()> {
        let bytes = bytes.max(PAGE_BYTES);
        let is_due = self.since_headroom.fetch_add(bytes, Relaxed) + bytes >= BYTES_PER_HEADROOM;
        let _headroom = is_due.then(|| Headroom::hold(self.kind)).transpose()?;
        // SAFETY: the caller's contract.
        unsafe {
            // What raw calls left behind is no failure of this one.
            let _ = self.check_allocations();
            allocate();
            self.check_allocations()?;
        }
        if is_due {
            self.since_headroom.store(0, Relaxed);
        }
        Ok(())
    }

    /// Deletes the mapped buffers that were dropped, which need not wait for the device's thread.
    ///
    /// # Safety
    ///
    /// A context is current.
    pub(crate) unsafe fn delete_mapped(&self) {
        let is_mapped = |&mut (kind, _): &mut _| kind == Kind::MappedBuffer;
        let mapped = Vec::from_iter(lock(&self.trash).extract_if(.., is_mapped));
        for (_, name) in mapped {
            // SAFETY: the caller's contract. The core drops them once the GPU has finished.
            unsafe { self.delete_buffer(glow::NativeBuffer(name)) }
        }
    }

    /// Mesa frees a deleted buffer only when the context that made it next deletes some, even none.
    pub(crate) fn sweep_worker(self: &Arc<Self>, wait: bool) {
        if !self.worker.is_running() {
            return;
        }
        let gpu = self.clone();
        // SAFETY: the worker's context is current, and no name is read.
        let sweep = move || unsafe {
            (gpu.calls.delete_buffers)(0, [0].as_ptr());
            gpu.flush();
        };
        match wait {
            true => drop(self.worker.run(sweep)),
            false => self.worker.post(sweep),
        }
    }

    /// After this, only the device's thread calls OpenGL.
    pub(crate) fn stop_worker(&self) {
        self.worker.stop();
    }
}

//! Submitting work, and recycling what has completed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use lockstride_types::{ErrorKind, Result};

use crate::driver::{Driver, Factory};
use crate::encoder::Encoder;
use crate::error::ensure;
use crate::store::Kept;
use crate::work::{Batch, Supplies};

/// `submit` waits for the GPU when more than this is in flight, so that memory levels off.
const MAX_SUBMISSIONS: usize = 32;
const MAX_MAPPED_BYTES: u64 = 64 << 20;

/// Work that [`Device::submit`](crate::Device::submit) has given the GPU, to poll or wait for.
///
/// Dropping it changes nothing. To stay at most two frames ahead of the GPU:
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// let mut in_flight = [None::<Submission>; 2];
/// for frame in 0..10 {
///     if let Some(oldest) = in_flight[frame % 2] {
///         oldest.wait(&device)?;
///     }
///     in_flight[frame % 2] = Some(device.submit(device.encoder())?);
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Submission {
    device: u64,
    serial: u64,
}

impl Submission {
    /// Its number among the submissions of `device`.
    pub(super) fn serial(self, device: u64) -> Result<u64> {
        ensure!(self.device == device, Foreign, "the submission belongs to another device");
        Ok(self.serial)
    }
}

/// The driver, with the work that it has been given.
pub(crate) struct Timeline {
    driver: Box<dyn Driver>,
    supplies: Arc<Supplies>,
    submitted: u64,
    completed: u64,
    in_flight: VecDeque<InFlight>,
    /// Uploads whose submission failed. Resources are unusable without them, so they are retried.
    unsent: Option<Batch>,
    /// Kept for its capacity.
    reaped: Vec<Kept>,
    /// The newest submission that has aged the pool of chunks.
    ticked_at: u64,
}

struct InFlight {
    serial: u64,
    batch: Batch,
    /// Whether it goes back to the uploads, and not to encoders.
    is_uploads: bool,
}

impl Timeline {
    pub(super) fn new(driver: Box<dyn Driver>, supplies: Arc<Supplies>) -> Self {
        let (submitted, completed, in_flight, unsent, reaped, ticked_at) = Default::default();
        Self { driver, supplies, submitted, completed, in_flight, unsent, reaped, ticked_at }
    }

    /// The newest submission.
    pub(crate) fn submitted(&self) -> u64 {
        self.submitted
    }

    /// The newest submission that is known to have completed.
    pub(crate) fn completed(&self) -> u64 {
        self.completed
    }

    pub(super) fn driver(&mut self) -> &mut dyn Driver {
        &mut *self.driver
    }

    /// Runs a call to the driver, unless the device is known to be lost.
    pub(crate) fn call<T>(&mut self, f: impl FnOnce(&mut dyn Driver) -> Result<T>) -> Result<T> {
        self.supplies.shared().unless_lost(|| f(&mut *self.driver))
    }

    /// Submits pending uploads, and then the `batch` that `encoder` recorded.
    pub(super) fn submit(&mut self, batch: Batch, encoder: Encoder) -> Result<Submission> {
        let (filled, mut slot) = (self.send_uploads(), Some(batch));
        let sent = filled.clone().and_then(|_| self.send(&mut slot, false));
        slot.into_iter().for_each(|unsent| self.supplies.recycle(unsent));
        // What it may have used must wait for this submission too, so it closes only now.
        drop(encoder);
        let shared = self.supplies.shared();
        shared.lifetimes().retire(filled?, self.submitted);
        sent.map(|()| Submission { device: shared.id(), serial: self.submitted })
    }

    pub(super) fn submit_uploads(&mut self) -> Result<()> {
        let filled = self.send_uploads()?;
        self.supplies.shared().lifetimes().retire(filled, self.submitted);
        Ok(())
    }

    /// Returns the number of the newest object whose upload has been sent.
    fn send_uploads(&mut self) -> Result<u64> {
        match self.try_uploads() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                self.free_all_that_is_dropped()?;
                self.try_uploads()
            }
            sent => sent,
        }
    }

    fn try_uploads(&mut self) -> Result<u64> {
        self.send_unsent()?;
        let newest = self.supplies.shared().lifetimes().newest();
        self.unsent = self.supplies.uploads().take();
        self.send_unsent().map(|()| newest)
    }

    fn send_unsent(&mut self) -> Result<()> {
        if self.unsent.is_none() {
            return Ok(());
        }
        let mut uploads = self.unsent.take();
        let sent = self.send(&mut uploads, true);
        self.unsent = uploads;
        sent
    }

    /// That includes what has not been uploaded yet, as it may hold the memory that the rest needs.
    #[cold]
    fn free_all_that_is_dropped(&mut self) -> Result<()> {
        let lifetimes = self.supplies.shared().lifetimes();
        lifetimes.retire(u64::MAX, self.submitted);
        self.supplies.uploads().cancel(&lifetimes.retiring(), self.unsent.as_mut());
        self.wait(self.submitted)?;
        self.supplies.shared().with_factory(|factory| {
            self.supplies.trim(factory);
            Ok(())
        })
    }

    /// Takes the batch on success.
    fn send(&mut self, slot: &mut Option<Batch>, is_uploads: bool) -> Result<()> {
        let Some(batch) = slot else { return Ok(()) };
        let (serial, shared) = (self.submitted + 1, self.supplies.shared());
        shared.unless_lost(|| batch.submit(shared, &mut *self.driver, serial))?;
        self.submitted = serial;
        self.in_flight.extend(slot.take().map(|batch| InFlight { serial, batch, is_uploads }));
        Ok(())
    }

    /// The submission to wait for before more is made. The newest two may always stay in flight.
    pub(super) fn backlog(&self) -> u64 {
        let mut bytes = 0;
        let mut newest_first = self.in_flight.iter().rev().enumerate();
        let excess = newest_first.find(|(newer, sent)| {
            bytes += sent.batch.mapped_bytes();
            *newer >= MAX_SUBMISSIONS || *newer >= 2 && bytes > MAX_MAPPED_BYTES
        });
        excess.map_or(0, |(_, sent)| sent.serial)
    }

    /// Waits for `serial`, then recycles and destroys what the GPU has finished with.
    pub(super) fn wait(&mut self, serial: u64) -> Result<()> {
        let (serial, submitted) = (serial.min(self.submitted), self.submitted);
        self.completed = self.call(|driver| {
            // SAFETY: it has been submitted.
            let completed = unsafe { driver.wait(serial) }?;
            // After a reset, a wait may succeed with a counter that has jumped to its end.
            ensure!(completed <= submitted, DeviceLost, "the GPU was reset");
            Ok(completed)
        })?;
        while let Some(done) = self.in_flight.pop_front_if(|sent| sent.serial <= self.completed) {
            match done.is_uploads {
                true => self.supplies.uploads().recycle(done.batch),
                false => self.supplies.recycle(done.batch),
            }
        }
        let shared = self.supplies.shared();
        shared.lifetimes().reap(self.completed, &mut self.reaped);
        // Polling for work in flight is no sign that the pool is unwanted, however often it is done.
        if self.ticked_at < submitted || self.in_flight.is_empty() {
            self.ticked_at = submitted;
            let stale = shared.chunks().tick();
            drop(stale);
        }
        self.driver.collect();
        Ok(())
    }

    /// Makes sure that the results of `serial` are there. A lost device's may never have been written.
    pub(super) fn finish(&mut self, serial: u64) -> Result<()> {
        if self.completed < serial { self.wait(serial) } else { self.call(|_| Ok(())) }
    }

    pub(super) fn trim(&mut self, factory: &dyn Factory) {
        self.supplies.shared().lifetimes().shrink_to_fit();
        self.reaped.shrink_to_fit();
        self.supplies.trim(factory);
        self.driver.collect();
    }

    /// Destroys everything once the GPU has finished or is lost, or leaks it if the GPU may be busy.
    pub(super) fn close(mut self) {
        // From here on, no other thread reaches the backend.
        let objects = self.supplies.close();
        // A wait can itself lack memory, which may pass.
        for _ in 0..100 {
            // SAFETY: it has been submitted.
            match unsafe { self.driver.wait(self.submitted) } {
                Err(error) if error.kind() != ErrorKind::DeviceLost => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                _ => {
                    drop((self.in_flight, self.unsent, objects));
                    return self.driver.collect();
                }
            }
        }
        log::error!("the GPU could not be waited for, so the device's memory is leaked");
        std::mem::forget((self, objects));
    }
}

//! Submitting work, and recycling what has completed.

use std::collections::VecDeque;
use std::time::Duration;

use super::Shared;
use crate::driver::{Driver, Object};
use crate::encoder::Recording;
use crate::error::ensure;
use crate::{Error, ErrorKind, Result};

/// `submit` waits for the GPU when more than this is in flight, so that memory levels off.
const MAX_SUBMISSIONS: usize = 32;
const MAX_MAPPED_BYTES: u64 = 64 << 20;

/// The driver, with the work that it has been given.
pub(crate) struct Timeline {
    pub(crate) driver: Box<dyn Driver>,
    pub(crate) submitted: u64,
    pub(crate) completed: u64,
    in_flight: VecDeque<(u64, Box<Recording>)>,
    /// Uploads whose submission failed. Resources are unusable without them, so they are retried.
    unsent: Option<Box<Recording>>,
    /// Kept for its capacity.
    reaped: Vec<Object>,
    /// The newest submission that has aged the pool of chunks.
    ticked_at: u64,
    lost: Option<Error>,
}

impl Timeline {
    pub(crate) fn new(driver: Box<dyn Driver>) -> Self {
        Self {
            driver,
            submitted: 0,
            completed: 0,
            in_flight: VecDeque::new(),
            unsent: None,
            reaped: Vec::new(),
            ticked_at: 0,
            lost: None,
        }
    }

    /// Runs a call to the driver, unless the device is known to be lost.
    pub(crate) fn call<T>(&mut self, f: impl FnOnce(&mut dyn Driver) -> Result<T>) -> Result<T> {
        if let Some(lost) = &self.lost {
            return Err(lost.clone());
        }
        f(&mut *self.driver).inspect_err(|error| {
            if error.kind() == ErrorKind::DeviceLost {
                self.lost = Some(error.clone());
            }
        })
    }

    /// Submits pending uploads and then the encoder's `recording`, which it takes on success.
    pub(crate) fn submit(
        &mut self,
        shared: &Shared,
        recording: &mut Option<Box<Recording>>,
    ) -> Result<()> {
        let filled = match self.send_uploads(shared) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                self.free_all_that_is_dropped(shared)?;
                self.send_uploads(shared)?
            }
            sent => sent?,
        };
        let encoder = recording.as_ref().map(|recording| recording.id);
        let sent = self.send(recording);
        let mut state = shared.state();
        if let (Some(id), Ok(())) = (encoder, &sent) {
            state.lifetimes.close_encoder(id);
        }
        state.lifetimes.retire(filled, self.submitted);
        sent
    }

    /// Returns the number of the newest object whose upload has been sent.
    fn send_uploads(&mut self, shared: &Shared) -> Result<u64> {
        self.send_unsent()?;
        let mut state = shared.state();
        self.unsent = state.uploads.take();
        let newest = shared.newest_object();
        drop(state);
        self.send_unsent().map(|()| newest)
    }

    fn send_unsent(&mut self) -> Result<()> {
        let mut uploads = self.unsent.take();
        let sent = self.send(&mut uploads);
        self.unsent = uploads;
        sent
    }

    /// That includes what has not been uploaded yet, as it may hold the memory that the rest needs.
    #[cold]
    fn free_all_that_is_dropped(&mut self, shared: &Shared) -> Result<()> {
        let mut state = shared.state();
        state.lifetimes.retire(u64::MAX, self.submitted);
        let dropped = state.lifetimes.retiring().collect();
        for uploads in [&mut self.unsent, &mut state.uploads].into_iter().flatten() {
            uploads.cancel_uploads(&dropped);
        }
        drop(state);
        self.wait(shared, self.submitted)?;
        shared.with_factory(|factory| {
            shared.trim(factory);
            Ok(())
        })
    }

    fn send(&mut self, slot: &mut Option<Box<Recording>>) -> Result<()> {
        let Some(recording) = slot else { return Ok(()) };
        let serial = self.submitted + 1;
        self.call(|driver| recording.submit(driver, serial))?;
        self.submitted = serial;
        self.in_flight.extend(slot.take().map(|recording| (serial, recording)));
        Ok(())
    }

    /// The submission to wait for before more is made. The newest two may always stay in flight.
    pub(crate) fn backlog(&self) -> u64 {
        let mut bytes = 0;
        let mut newest_first = self.in_flight.iter().rev().enumerate();
        let excess = newest_first.find(|(newer, (_, recording))| {
            bytes += recording.mapped_bytes();
            *newer >= MAX_SUBMISSIONS || *newer >= 2 && bytes > MAX_MAPPED_BYTES
        });
        excess.map_or(0, |(_, (serial, _))| *serial)
    }

    /// Waits for `serial`, then recycles and destroys what the GPU has finished with.
    pub(crate) fn wait(&mut self, shared: &Shared, serial: u64) -> Result<()> {
        let (serial, submitted) = (serial.min(self.submitted), self.submitted);
        self.completed = self.call(|driver| {
            // SAFETY: it has been submitted.
            let completed = unsafe { driver.wait(serial) }?;
            // After a reset, a wait may succeed with a counter that has jumped to its end.
            ensure!(completed <= submitted, DeviceLost, "the GPU was reset");
            Ok(completed)
        })?;
        let done = self.in_flight.partition_point(|(serial, _)| *serial <= self.completed);
        self.in_flight.drain(..done).for_each(|(_, recording)| recording.recycle(shared));
        shared.state().lifetimes.reap(self.completed, &mut self.reaped);
        self.reaped.clear();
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
    pub(crate) fn finish(&mut self, shared: &Shared, serial: u64) -> Result<()> {
        if self.completed < serial { self.wait(shared, serial) } else { self.call(|_| Ok(())) }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.reaped.shrink_to_fit();
    }

    /// Lets go of all work once the GPU has finished it or is lost. `false` means that it may be busy.
    pub(crate) fn close(&mut self) -> bool {
        // A wait can itself lack memory, which may pass.
        for _ in 0..100 {
            // SAFETY: it has been submitted.
            match unsafe { self.driver.wait(self.submitted) } {
                Err(error) if error.kind() != ErrorKind::DeviceLost => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                _ => {
                    self.in_flight.clear();
                    self.unsent = None;
                    return true;
                }
            }
        }
        false
    }
}

//! Submitting work, and recycling what has completed.

use std::collections::VecDeque;

use super::Shared;
use crate::driver::{Driver, Object};
use crate::encoder::Recording;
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
    lost: Option<Error>,
}

impl Timeline {
    pub(crate) fn new(driver: Box<dyn Driver>) -> Self {
        let (in_flight, reaped) = Default::default();
        Self { driver, submitted: 0, completed: 0, in_flight, unsent: None, reaped, lost: None }
    }

    /// Runs a call to the driver, unless the device is known to be lost.
    pub(crate) fn call<T>(&mut self, f: impl FnOnce(&mut dyn Driver) -> Result<T>) -> Result<T> {
        super::Messages::check_not_sending()?;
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
        self.send_uploads()?;
        // What is dropped after this point may have an upload that is not in this batch.
        let dropped = {
            let mut state = shared.state();
            self.unsent = state.uploads.take();
            state.lifetimes.dropped()
        };
        self.send_uploads()?;
        let encoder = recording.as_ref().map(|recording| recording.id);
        self.send(recording)?;
        let mut state = shared.state();
        if let Some(id) = encoder {
            state.lifetimes.close_encoder(id);
        }
        state.lifetimes.retire(dropped, self.submitted);
        Ok(())
    }

    fn send_uploads(&mut self) -> Result<()> {
        let mut uploads = self.unsent.take();
        let sent = self.send(&mut uploads);
        self.unsent = uploads;
        sent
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
            bytes += recording.arena.bytes();
            *newer >= MAX_SUBMISSIONS || *newer >= 2 && bytes > MAX_MAPPED_BYTES
        });
        excess.map_or(0, |(_, (serial, _))| *serial)
    }

    /// Waits for `serial`, then recycles and destroys what the GPU has finished with.
    pub(crate) fn wait(&mut self, shared: &Shared, serial: u64) -> Result<()> {
        let serial = serial.min(self.submitted);
        // SAFETY: it has been submitted.
        self.completed = self.call(|driver| unsafe { driver.wait(serial) })?;
        let done = self.in_flight.partition_point(|(serial, _)| *serial <= self.completed);
        self.in_flight.drain(..done).for_each(|(_, recording)| recording.recycle(shared));
        shared.state().lifetimes.reap(self.completed, &mut self.reaped);
        self.reaped.clear();
        shared.chunks().trim(self.submitted);
        self.driver.collect();
        Ok(())
    }

    /// Lets go of all work. The GPU has finished it or is lost.
    pub(crate) fn abandon(&mut self) {
        self.in_flight.clear();
        self.unsent = None;
    }
}

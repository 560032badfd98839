//! Recording and submitting work.

use std::any::Any;

use super::list::List;
use crate::Result;

/// A native command buffer, filled on whichever thread has the encoder.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Recorder: Any + Send {
    /// Appends `list`. After a failure, the next call is [`reset`](Self::reset).
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn record(&mut self, list: &List) -> Result<()>;

    /// Makes it empty again.
    ///
    /// # Safety
    ///
    /// The GPU is not running it.
    unsafe fn reset(&mut self) -> Result<()>;
}

/// Runs work in order. Submissions are numbered from 1.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Queue {
    /// Runs `recorder`, or `list` if the backend has no recorders. A failure runs nothing.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn submit(
        &mut self,
        serial: u64,
        list: &List,
        recorder: Option<&mut dyn Recorder>,
    ) -> Result<()>;

    /// Waits for submission `serial` (0 for none), and returns the newest that has completed.
    ///
    /// # Safety
    ///
    /// It has been submitted.
    unsafe fn wait(&mut self, serial: u64) -> Result<u64>;

    /// Finishes destroying the objects dropped so far, if only the device's thread can.
    fn collect(&mut self) {}

    /// The nanoseconds between two values of [`Op::Timestamp`](super::Op::Timestamp).
    fn nanoseconds(&self, start: u64, end: u64) -> u64;
}

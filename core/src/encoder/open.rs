//! The encoder, from its opening until it is submitted or dropped.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use lockstride_types::Result;

use super::binder::Binder;
use super::recording::Recording;
use crate::desc::Api;
use crate::driver::Native;
use crate::error::ensure;
use crate::resource::{Transient, Upload};
use crate::work::{Batch, Pool};

/// Work for [`Device::submit`](crate::Device::submit), in the order in which it will run.
///
/// It may move between threads. Dropping it discards the work. Until it is submitted or dropped, it
/// keeps in memory the resources that existed at its last command, and no newer ones.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// let buffer = device.buffer(&[1_u32, 2, 3])?;
/// let mut encoder = device.encoder();
/// let before = encoder.read_buffer(&buffer)?;
/// encoder.write_buffer(&buffer.slice(1..)?, &[9])?;
/// let after = encoder.read_buffer(&buffer)?;
/// device.submit(encoder)?;
/// assert_eq!(before.wait(&device)?, [1, 2, 3]);
/// assert_eq!(after.wait(&device)?, [1, 9, 3]);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "an encoder does nothing until it is submitted"]
pub struct Encoder {
    /// Only `drop` takes it.
    binder: Option<Box<Binder>>,
    spares: Arc<Pool<Box<Binder>>>,
}

// SAFETY: a shared reference reads only its ids and its device. It is `Sync` so that an entity component
// system can hold it.
unsafe impl Sync for Encoder {}

impl Encoder {
    /// `binder` is closed, and goes to `spares` when it is again.
    pub(crate) fn open(mut binder: Box<Binder>, spares: Arc<Pool<Box<Binder>>>) -> Self {
        binder.recording_mut().open();
        Self { binder: Some(binder), spares }
    }

    /// Checks that `device` may run it, and hands over its work. It must stay open until that is sent.
    pub(crate) fn finish(&mut self, device: u64) -> Result<Batch> {
        let recording = self.recording();
        let ours = recording.shared().id() == device;
        ensure!(ours, Foreign, "the encoder belongs to another device");
        recording.finish()
    }

    /// Copies `data` to memory that lasts as long as this encoder.
    pub fn transient<T: Upload>(&mut self, data: &[T]) -> Result<Transient<T>> {
        self.recording().transient(data)
    }

    /// Opens a named scope that debugging tools show. Open scopes close with the encoder.
    pub fn push_scope(&mut self, name: &str) -> Result<()> {
        self.recording().loose_commands(|recording| recording.push_scope(name))
    }

    /// Closes the innermost scope.
    pub fn pop_scope(&mut self) -> Result<()> {
        self.recording().loose_commands(Recording::pop_scope)
    }

    /// The API of its device.
    pub fn api(&self) -> Api {
        self.binder.as_ref().expect("only `drop` takes it").recording().shared().info().adapter.api
    }

    /// Runs raw calls between two barriers. Backends build their interop on this.
    ///
    /// # Safety
    ///
    /// The calls keep to the contract that the backend documents for them.
    #[doc(hidden)]
    pub unsafe fn native(&mut self, calls: impl FnOnce(&dyn Any) + Send + 'static) {
        self.recording().native(Native(Cell::new(Some(Box::new(calls)))));
    }

    /// The binder, outside any pass: a guard may have been forgotten.
    pub(super) fn binder(&mut self) -> &mut Binder {
        let binder = self.binder.as_deref_mut().expect("only `drop` takes it");
        binder.end_pass();
        binder.recording().reach_existing_objects();
        binder
    }

    pub(super) fn recording(&mut self) -> &mut Recording {
        self.binder().recording_mut()
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        if let Some(mut binder) = self.binder.take() {
            binder.recording_mut().close();
            self.spares.give(binder);
        }
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.binder.iter().try_for_each(|binder| binder.fmt(f))
    }
}

//! Recording work: passes, dispatches, copies and readbacks.

mod arena;
mod args;
mod bind;
mod compute;
mod copy;
mod draw;
mod emulate;
mod geometry;
mod hazards;
mod indirect;
mod pass;
mod readback;
mod recording;
mod target;
mod upload;

use std::any::Any;
use std::cell::Cell;
use std::marker::PhantomData;

pub use args::*;
pub use compute::Compute;
pub use draw::Bound;
pub use geometry::{Draw, Geometry, Part};
pub use pass::Pass;
pub use readback::{Readback, Timer, Timing};
pub(crate) use recording::Recording;
pub use target::{Attachment, Load};
pub(crate) use upload::{Contents, PIECE_BYTES};

use crate::buffer::{bytes_of, element_size};
use crate::driver::{Native, Op, Work};
use crate::{Loader, Result, Transient, Upload};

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
#[derive(Debug)]
#[must_use = "an encoder does nothing until it is submitted"]
pub struct Encoder(pub(crate) Option<Box<Recording>>);

impl Loader {
    /// Opens an encoder.
    pub fn encoder(&self) -> Encoder {
        let mut state = self.shared.state();
        let mut recording = state.recording(&self.shared);
        recording.id = state.lifetimes.open_encoder(&recording.reach);
        Encoder(Some(recording))
    }
}

impl Encoder {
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
    pub fn api(&self) -> crate::Api {
        self.0.as_ref().expect("only `submit` takes it").shared.info.adapter.api
    }

    /// Runs raw calls between two barriers. Backends build their interop on this.
    ///
    /// # Safety
    ///
    /// The calls keep to the contract that the backend documents for them.
    pub unsafe fn native(&mut self, calls: impl FnOnce(&dyn Any) + Send + 'static) {
        let recording = self.recording();
        recording.barrier(Work::Any);
        recording.list.ops.push(Op::Native(Native(Cell::new(Some(Box::new(calls))))));
        recording.list.ops.push(Op::Barrier { before: Work::Any, after: Work::Any });
    }

    /// The recording, outside any pass: a guard may have been forgotten.
    pub(crate) fn recording(&mut self) -> &mut Recording {
        let recording = self.0.as_deref_mut().expect("only `submit` takes it");
        recording.end_pass();
        recording.reach_existing_objects();
        recording
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        if let Some(recording) = self.0.take() {
            let (shared, id) = (recording.shared.clone(), recording.id);
            recording.recycle(&shared);
            shared.state().lifetimes.close_encoder(id);
        }
    }
}

impl Recording {
    #[inline]
    fn transient<T: Upload>(&mut self, data: &[T]) -> Result<Transient<T>> {
        element_size::<T>()?;
        let limits = &self.shared.info.limits;
        let align = limits.uniform_alignment.max(limits.storage_alignment);
        let range = self.stream(bytes_of(data), align)?;
        Ok(Transient { range, encoder: self.id, element: PhantomData })
    }
}

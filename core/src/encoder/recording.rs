//! What an encoder holds, from its first call until the GPU has finished with it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::arena::{Arena, Room};
use super::bind::BindState;
use super::hazards::Hazards;
use super::pass::OpenPass;
use super::readback::Download;
use crate::bindings::Use;
use crate::device::{Chunk, Reach, Shared};
use crate::driver::{Command, Direction, DrawCall, Driver, Handle, List, Op, Recorder, Work};
use crate::error::ensure;
use crate::{Error, Result, Texture};

/// The most recordings that a device keeps for their capacity.
const MAX_SPARES: usize = 64;
/// The most copies that may overlap in time. Each is compared with the others.
const MAX_PARALLEL_COPIES: usize = 64;
/// OpenGL promises a stack of 64, some of which debugging tools use.
const MAX_SCOPE_DEPTH: u32 = 48;

pub(crate) struct Recording {
    pub(crate) shared: Arc<Shared>,
    /// The device's id, copied here for the draw path.
    pub(super) device: u64,
    /// The encoder's id.
    pub(crate) id: u64,
    pub(super) reach: Reach,
    pub(super) list: List,
    /// What draws and dispatches read.
    pub(super) arena: Arena,
    /// What copies read.
    pub(super) staging: Arena,
    /// Its share of the device's `staged_bytes`.
    staged_bytes: u64,
    pub(super) bound: BindState,
    pub(super) hazards: Hazards,
    /// A pass whose guard has not ended it yet.
    pub(super) pass: Option<OpenPass>,
    pub(super) scopes: u32,
    pub(super) downloads: Vec<Arc<Download>>,
    /// The frames drawn to, each with the lease that it had.
    pub(super) frames: Vec<(Texture, u64)>,
    /// The latest work since the last barrier.
    last: Work,
    /// What the copies since the last barrier touch.
    copies: Vec<Use>,
    /// The parts of an emulated `draw_many`. Kept for its capacity.
    pub(super) calls: Vec<DrawCall>,
    recorder: Option<Box<dyn Recorder>>,
    /// An error from where none could be returned. `submit` reports it.
    failure: Option<Error>,
}

impl Recording {
    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self {
            device: shared.id,
            shared,
            id: 0,
            reach: Reach::default(),
            list: List::default(),
            arena: Arena::new(Direction::Stream),
            staging: Arena::new(Direction::Upload),
            staged_bytes: 0,
            bound: BindState::default(),
            hazards: Hazards::default(),
            pass: None,
            scopes: 0,
            downloads: Vec::new(),
            frames: Vec::new(),
            last: Work::Any,
            copies: Vec::new(),
            calls: Vec::new(),
            recorder: None,
            failure: None,
        }
    }

    pub(crate) fn mapped_bytes(&self) -> u64 {
        self.arena.bytes() + self.staging.bytes()
    }

    /// Keeps every object that exists now from being destroyed while this encoder is open.
    #[inline]
    pub(super) fn reach_existing_objects(&self) {
        self.reach.set(self.shared.newest_object());
    }

    /// Orders work of this kind after all that came before. Every submission ends in a barrier, so
    /// its first work needs none.
    pub(super) fn barrier(&mut self, after: Work) {
        if self.last != Work::Any {
            self.list.ops.push(Op::Barrier { before: self.last, after });
        }
        self.last = after;
        self.copies.clear();
    }

    /// Adds a copy, behind a barrier only if it depends on earlier work.
    pub(super) fn copy(&mut self, op: Op, uses: &[Use]) {
        let depends = |new: &Use| self.copies.iter().any(|old| old.conflicts(new));
        let full = self.copies.len() >= MAX_PARALLEL_COPIES;
        if self.last != Work::Copy || full || uses.iter().any(depends) {
            self.barrier(Work::Copy);
        }
        self.copies.extend_from_slice(uses);
        self.list.ops.push(op);
    }

    /// Adds a copy into a new resource, which nothing else can touch yet.
    #[inline]
    pub(super) fn upload(&mut self, op: Op) {
        self.last = Work::Copy;
        self.list.ops.push(op);
    }

    /// Takes over a chunk that counts against the budget for uploads.
    pub(super) fn adopt_staged(&mut self, chunk: Chunk, size: u32) -> Room {
        self.staged_bytes += u64::from(chunk.size);
        self.staging.adopt(chunk, size, &mut self.list)
    }

    /// Removes the uploads to these resources, and lets go of the chunks that no other needs.
    pub(crate) fn cancel_uploads(&mut self, dropped: &HashSet<Handle>) {
        let is_dropped =
            |op: &Op| super::upload::target(op).is_some_and(|to| dropped.contains(&to));
        self.list.ops.retain(|op| !is_dropped(op));
        let sources = self.list.ops.iter_mut().filter_map(super::upload::source);
        let needed = HashSet::from_iter(sources.map(|range| range.buffer));
        self.list.mapped.retain(|buffer| needed.contains(buffer));
        let freed = self.staging.keep_only(&needed, &self.shared);
        self.staged_bytes -= freed;
        self.shared.staged_bytes.fetch_sub(freed, Relaxed);
    }

    #[inline(always)]
    pub(super) fn command(&mut self, command: Command) {
        self.list.commands.push(command);
    }

    pub(super) fn push_scope(&mut self, name: &str) -> Result<()> {
        let room = self.scopes < MAX_SCOPE_DEPTH;
        ensure!(room, Invalid, "scope {name:?} is nested more than {MAX_SCOPE_DEPTH} deep");
        let start = self.list.text.len();
        self.list.text.push_str(name);
        self.command(Command::PushScope { start, end: self.list.text.len() });
        self.scopes += 1;
        Ok(())
    }

    pub(super) fn pop_scope(&mut self) -> Result<()> {
        let outer = self.pass.as_ref().map_or(0, |pass| pass.outer_scopes);
        ensure!(self.scopes > outer, Invalid, "there is no open scope to pop");
        self.close_scopes(self.scopes - 1);
        Ok(())
    }

    pub(super) fn close_scopes(&mut self, depth: u32) {
        (depth..self.scopes).for_each(|_| self.command(Command::PopScope));
        self.scopes = depth;
    }

    /// Makes one step of the commands that `f` adds outside a pass.
    pub(super) fn loose_commands<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        let (start, result) = (self.list.commands.len(), f(self));
        if start < self.list.commands.len() {
            self.list.ops.push(Op::Commands(start..self.list.commands.len()));
        }
        result
    }

    /// Translates the list so far on this thread, if the backend can.
    pub(super) fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.record().err();
        }
        if self.recorder.is_some() || self.failure.is_some() {
            self.list.clear();
        }
    }

    fn record(&mut self) -> Result<()> {
        self.shared.with_factory(|factory| {
            if self.recorder.is_none() {
                self.recorder = factory.create_recorder()?;
            }
            // SAFETY: everything in the list was checked when it was added. Its objects live: they
            // wait for this encoder, and the device cannot be dropped meanwhile.
            self.recorder.as_mut().map_or(Ok(()), |recorder| unsafe { recorder.record(&self.list) })
        })
    }

    /// Checks that an encoder may be submitted.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.loose_commands(|recording| recording.close_scopes(0));
        for (frame, lease) in self.frames.drain(..) {
            // Zero means that the frame ended while another thread began the pass.
            let held =
                lease != 0 && frame.0.lease.as_ref().is_some_and(|now| now.load(Relaxed) == lease);
            ensure!(
                held,
                FrameExpired,
                "the encoder draws to a frame that was presented or dropped"
            );
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    /// After a failure the list is whole, so uploads can be submitted again.
    pub(crate) fn submit(&mut self, driver: &mut dyn Driver, serial: u64) -> Result<()> {
        self.barrier(Work::Any);
        let submitted = self.record().and_then(|()| {
            // SAFETY: as in `record`.
            unsafe { driver.submit(serial, &self.list, self.recorder.as_deref_mut()) }
        });
        match submitted {
            Ok(()) => self.downloads.iter().for_each(|download| download.submitted_as(serial)),
            Err(_) => self.recorder = None,
        }
        submitted
    }

    /// Empties it for another encoder. It has completed, or was never submitted.
    pub(crate) fn recycle(mut self: Box<Self>, shared: &Shared) {
        self.list.clear();
        self.arena.recycle(shared);
        self.staging.recycle(shared);
        if self.staged_bytes > 0 {
            shared.staged_bytes.fetch_sub(std::mem::take(&mut self.staged_bytes), Relaxed);
        }
        self.downloads.clear();
        self.frames.clear();
        self.copies.clear();
        (self.pass, self.scopes, self.last, self.failure) = (None, 0, Work::Any, None);
        // Once the device is gone this fails, and the recording is simply dropped.
        let _ = shared.with_factory(|_| {
            // SAFETY: the GPU is not running it.
            self.recorder.take_if(|recorder| unsafe { recorder.reset() }.is_err());
            let mut state = shared.state();
            if state.spares.len() < MAX_SPARES {
                state.spares.push(self);
            }
            Ok(())
        });
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "encoder {} of {:?}", self.id, self.shared)
    }
}

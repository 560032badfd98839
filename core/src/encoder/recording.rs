//! An encoder's steps, in order.

use std::ops::Range;
use std::sync::Arc;

use lockstride_types::{Error, Result};

use crate::driver::{BufferRange, Command, Entry, List, Native, Op, Work};
use crate::error::ensure;
use crate::resource::{Attachment, Slice, Texture, Transient, Upload, bytes_of, element_size};
use crate::store::{Owned, Reach, Shared};
use crate::sync::{Barriers, Use};
use crate::work::{Batch, Download, Room, Supplies};

/// OpenGL promises a stack of 64, some of which debugging tools use.
const MAX_SCOPE_DEPTH: u32 = 48;

pub(super) struct Recording {
    supplies: Arc<Supplies>,
    /// The device's id, copied here for the draw path.
    device: u64,
    /// The encoder's id.
    id: u64,
    reach: Reach,
    batch: Batch,
    /// Whether `batch` is a placeholder, as the real one has been handed on.
    finished: bool,
    barriers: Barriers,
    /// A pass whose guard has not ended it yet.
    pass: Option<OpenPass>,
    scopes: u32,
    /// The frames drawn to, each with the lease that it had.
    frames: Vec<(Texture, u64)>,
    /// An error from where none could be returned. `submit` reports it.
    failure: Option<Error>,
}

/// A render pass or a run of dispatches.
struct OpenPass {
    first_command: usize,
    outer_scopes: u32,
    /// The targets, the size and the layers of a render pass.
    render: Option<(Range<usize>, [u32; 2], u32)>,
}

impl Recording {
    /// One that is closed.
    pub(super) fn new(supplies: Arc<Supplies>) -> Self {
        Self {
            device: supplies.shared().id(),
            supplies,
            id: 0,
            reach: Reach::default(),
            batch: Batch::default(),
            finished: true,
            barriers: Barriers::default(),
            pass: None,
            scopes: 0,
            frames: Vec::new(),
            failure: None,
        }
    }

    pub(super) fn open(&mut self) {
        (self.batch, self.finished) = (self.supplies.batch(), false);
        self.id = self.shared().lifetimes().open_encoder(&self.reach);
    }

    /// Checks that it may be submitted, and hands over its work. No pass is open.
    pub(super) fn finish(&mut self) -> Result<Batch> {
        self.loose_commands(|recording| recording.close_scopes(0));
        // Zero means that the frame ended while another thread began the pass.
        let held =
            self.frames.drain(..).all(|(frame, lease)| lease != 0 && frame.lease() == Some(lease));
        ensure!(held, FrameExpired, "the encoder draws to a frame that was presented or dropped");
        self.failure.take().map_or(Ok(()), Err)?;
        self.barriers.before(Work::Any, &mut self.batch.list_mut().ops);
        self.finished = true;
        Ok(std::mem::take(&mut self.batch))
    }

    /// Discards what was not handed over, and lets go of the objects that it may have used.
    pub(super) fn close(&mut self) {
        if !std::mem::replace(&mut self.finished, true) {
            self.supplies.recycle(std::mem::take(&mut self.batch));
        }
        self.frames.clear();
        self.barriers.reset();
        (self.pass, self.scopes, self.failure) = (None, 0, None);
        self.shared().lifetimes().close_encoder(self.id);
    }

    #[inline(always)]
    pub(super) fn shared(&self) -> &Arc<Shared> {
        self.supplies.shared()
    }

    #[inline(always)]
    pub(super) fn id(&self) -> u64 {
        self.id
    }

    /// Checks that a buffer is of this device, or transient data of this encoder.
    #[inline(always)]
    pub(super) fn check_slice(&self, slice: Slice<'_>) -> Result<()> {
        slice.check_owner(self.device, self.id)
    }

    #[inline(always)]
    pub(super) fn check_owns(&self, owned: &Owned) -> Result<()> {
        if owned.shared().id() == self.device { Ok(()) } else { self.shared().check_owns(owned) }
    }

    /// Keeps every object that exists now from being destroyed while this encoder is open.
    #[inline]
    pub(super) fn reach_existing_objects(&self) {
        self.reach.set(self.shared().lifetimes().newest());
    }

    #[inline(always)]
    pub(super) fn list(&self) -> &List {
        self.batch.list()
    }

    /// For the commands of a pass, and their tables. Steps have methods of their own.
    #[inline(always)]
    pub(super) fn list_mut(&mut self) -> &mut List {
        self.batch.list_mut()
    }

    /// The table of groups for one use, with the device and the encoder that their resources need.
    pub(super) fn entries(&mut self) -> (&Arc<Shared>, u64, &mut Vec<Entry>) {
        (self.supplies.shared(), self.id, &mut self.batch.list_mut().entries)
    }

    #[inline(always)]
    pub(super) fn command(&mut self, command: Command) {
        self.list_mut().commands.push(command);
    }

    /// Adds a step after all that came before.
    pub(super) fn step(&mut self, work: Work, op: Op) {
        let ops = &mut self.batch.list_mut().ops;
        self.barriers.before(work, ops);
        ops.push(op);
    }

    /// Adds a copy, which waits only for the earlier copies that it depends on.
    pub(super) fn copy(&mut self, op: Op, uses: &[Use]) {
        let ops = &mut self.batch.list_mut().ops;
        self.barriers.before_copy(uses, ops);
        ops.push(op);
    }

    pub(super) fn native(&mut self, calls: Native) {
        self.barriers.around(Op::Native(calls), &mut self.batch.list_mut().ops);
    }

    /// Room that draws and dispatches read, for `size` bytes within `max_resource_bytes`.
    #[inline(always)]
    pub(super) fn reserve(&mut self, size: u32, align: u32) -> Result<Room> {
        self.batch.reserve(size, align, self.supplies.shared())
    }

    /// Makes the next room start a buffer.
    pub(super) fn leave_chunk(&mut self) {
        self.batch.leave_chunk();
    }

    #[inline]
    pub(super) fn transient<T: Upload>(&mut self, data: &[T]) -> Result<Transient<T>> {
        element_size::<T>()?;
        let shared = self.supplies.shared();
        let align = shared.limits().uniform_alignment.max(shared.limits().storage_alignment);
        Ok(Transient::new(self.batch.stream(bytes_of(data), align, shared)?, self.id))
    }

    /// Copies `bytes` to where a copy on the GPU takes them from.
    #[inline]
    pub(super) fn stage(&mut self, bytes: &[u8]) -> Result<BufferRange> {
        self.batch.stage(bytes, self.supplies.shared())
    }

    pub(super) fn download(&mut self, size: u32) -> Result<Arc<Download>> {
        self.batch.download(size, self.supplies.shared())
    }

    pub(super) fn push_scope(&mut self, name: &str) -> Result<()> {
        let room = self.scopes < MAX_SCOPE_DEPTH;
        ensure!(room, Invalid, "scope {name:?} is nested more than {MAX_SCOPE_DEPTH} deep");
        let start = self.list().text.len();
        self.list_mut().text.push_str(name);
        self.command(Command::PushScope { start, end: start + name.len() });
        self.scopes += 1;
        Ok(())
    }

    pub(super) fn pop_scope(&mut self) -> Result<()> {
        let outer = self.pass.as_ref().map_or(0, |pass| pass.outer_scopes);
        ensure!(self.scopes > outer, Invalid, "there is no open scope to pop");
        self.close_scopes(self.scopes - 1);
        Ok(())
    }

    fn close_scopes(&mut self, depth: u32) {
        (depth..self.scopes).for_each(|_| self.command(Command::PopScope));
        self.scopes = depth;
    }

    /// Makes one step of the commands that `f` adds outside a pass.
    pub(super) fn loose_commands<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        let (start, result) = (self.list().commands.len(), f(self));
        let list = self.list_mut();
        if start < list.commands.len() {
            list.ops.push(Op::Commands(start..list.commands.len()));
        }
        result
    }

    /// Opens a render pass on checked targets, colours first, or dispatches on none.
    pub(super) fn open_pass<'t>(&mut self, targets: impl Iterator<Item = &'t Attachment<'t>>) {
        let (list, mut shape) = (self.batch.list_mut(), None);
        let first = list.targets.len();
        for target in targets {
            list.targets.push(target.target());
            let leased = |texture: &Texture| texture.lease().map(|lease| (texture.clone(), lease));
            self.frames.extend(target.textures().filter_map(leased));
            shape.get_or_insert_with(|| (target.texture().size(), target.texture().layer_count()));
        }
        let render = shape.map(|(size, layers)| (first..list.targets.len(), size, layers));
        let (first_command, outer_scopes) = (list.commands.len(), self.scopes);
        self.pass = Some(OpenPass { first_command, outer_scopes, render });
        // Binds do not keep this up to date, so that they cost nothing.
        self.reach.set(u64::MAX);
    }

    /// The pass joins the list only now, so that what it needed done first is already there.
    pub(super) fn end_pass(&mut self, work: Work) {
        let Some(pass) = self.pass.take() else { return };
        self.close_scopes(pass.outer_scopes);
        let commands = pass.first_command..self.list().commands.len();
        let op = match pass.render {
            None => Op::Commands(commands),
            Some((targets, size, layers)) => Op::Render { targets, commands, size, layers },
        };
        self.step(work, op);
        self.reach_existing_objects();
        match self.failure {
            None => self.failure = self.batch.flush(self.supplies.shared()).err(),
            Some(_) => self.list_mut().clear(),
        }
    }
}

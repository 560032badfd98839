//! What a pass has bound: the pipeline, groups, `push` data and buffers, for draws and dispatches
//! alike.

use std::fmt;
use std::sync::Arc;

use lockstride_types::{Error, GroupLayout, IndexType, PushData, Result};

use super::push::record_push;
use super::recording::Recording;
use crate::bindings::{Entries, RawGroup, Reflected, resolve};
use crate::desc::{MAX_GROUPS, MAX_STREAMS};
use crate::driver::{BufferRange, Command, DrawCall, Handle};
use crate::error::{Label, ensure, error};
use crate::pipeline::{RawPipeline, Set};
use crate::resource::{Attachment, Data, Slice};
use crate::store::Owned;
use crate::sync::Hazards;
use crate::work::Supplies;

/// The bits of [`Binder::pending`] below this one stand for sets.
const PUSH: u8 = 1 << MAX_GROUPS;
/// The bound groups must be checked for hazards under this pipeline, or narrowed for it.
const UNCHECKED: u8 = PUSH << 1;
/// The pipeline's draws may need emulation.
const EMULATED: u8 = PUSH << 2;

pub(crate) struct Binder {
    recording: Recording,
    hazards: Hazards,
    /// Why a draw must leave the fast path: what is still to be bound, or the other bits above.
    pending: u8,
    /// Whether dynamic state differs from its defaults.
    overridden: bool,
    /// Whether no group may take the fast path: hazards are watched, or the pipeline is narrowed.
    careful: bool,
    reads_u8_indices: bool,
    streams: [(Handle, u64); MAX_STREAMS],
    indices: (Handle, IndexType),
    /// For each set: the id of its layout, and what bound a group there.
    sets: [(u64, Option<Command>); MAX_GROUPS],
    /// How many of those the backend has bound as they are.
    set_count: usize,
    /// The parts of an emulated `draw_many`. Kept for its capacity.
    calls: Vec<DrawCall>,
}

/// A point between two calls in a pass.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    commands: usize,
    unlisted: usize,
}

impl Binder {
    pub(crate) fn new(supplies: Arc<Supplies>, reads_u8_indices: bool) -> Self {
        Self {
            recording: Recording::new(supplies),
            hazards: Hazards::default(),
            pending: 0,
            overridden: false,
            careful: false,
            reads_u8_indices,
            streams: [(Handle::NONE, 0); _],
            indices: (Handle::NONE, IndexType::U32),
            sets: [(0, None); _],
            set_count: 0,
            calls: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn recording(&self) -> &Recording {
        &self.recording
    }

    #[inline(always)]
    pub(super) fn recording_mut(&mut self) -> &mut Recording {
        &mut self.recording
    }

    /// Opens a render pass on checked targets, colours first, or dispatches on none.
    pub(super) fn open_pass<'t>(
        &mut self,
        targets: impl Iterator<Item = &'t Attachment<'t>> + Clone,
    ) -> Result<()> {
        self.hazards
            .begin(self.recording.list(), targets.clone().flat_map(Attachment::textures))?;
        self.recording.open_pass(targets);
        (self.sets, self.set_count, self.overridden) = ([(0, None); _], 0, false);
        Ok(())
    }

    pub(super) fn end_pass(&mut self) {
        self.recording.end_pass(self.hazards.work());
    }

    /// Changes the viewport, the scissor or the like, until the next pipeline.
    pub(super) fn override_state(&mut self, command: Command) {
        self.overridden = true;
        self.recording.command(command);
    }

    /// Whether that has happened since the last time of asking.
    #[inline]
    pub(super) fn take_overridden(&mut self) -> bool {
        std::mem::take(&mut self.overridden)
    }

    pub(super) fn bind_pipeline(&mut self, pipeline: &RawPipeline) {
        if !pipeline.narrowed.is_empty() {
            return self.bind_narrowed(pipeline);
        }
        self.bind_any(pipeline, true);
    }

    /// The backend gets groups for it only at a draw, so it keeps none before or after.
    #[cold]
    fn bind_narrowed(&mut self, pipeline: &RawPipeline) {
        self.set_count = 0;
        self.bind_any(pipeline, false);
        (self.set_count, self.careful) = (0, true);
        self.pending |= UNCHECKED;
    }

    #[inline(always)]
    fn bind_any(&mut self, pipeline: &RawPipeline, rebinds: bool) {
        let commands = &mut self.recording.list_mut().commands;
        let pairs = self.sets.iter().zip(&pipeline.sets).take(self.set_count);
        let kept = pairs.take_while(|(slot, set)| slot.0 == set.id).count();
        let (handle, note) = (pipeline.owned.handle(), pipeline.accesses.note());
        commands.push(Command::BindPipeline { kept: kept as u8, pipeline: handle, note });
        let mut pending = if pipeline.push.size > 0 { PUSH } else { 0 };
        if pipeline.closes_loop || pipeline.reads_base_vertex {
            pending |= EMULATED;
        }
        if self.hazards.bind_pipeline(&pipeline.accesses) {
            pending |= UNCHECKED;
        }
        self.careful = self.hazards.is_watching();
        // Once one layout differs, the backend loses the later groups, so they are bound again.
        for (at, (slot, set)) in self.sets.iter_mut().zip(&pipeline.sets).enumerate() {
            if slot.0 != set.id {
                *slot = (set.id, None);
            }
            match slot.1 {
                Some(command) if rebinds && at >= kept => commands.push(command),
                Some(_) => {}
                None => pending |= pipeline.used_sets & 1 << at,
            }
        }
        (self.pending, self.set_count) = (pending, pipeline.sets.len());
        self.streams[..pipeline.streams.len()].fill((Handle::NONE, 0));
        self.indices.0 = Handle::NONE;
        if let Some(defaults) = &pipeline.defaults {
            let (stream, buffer) =
                (pipeline.streams.len() as u8, defaults.as_slice().range().buffer);
            commands.push(Command::BindVertices { stream, offset: 0, buffer });
        }
    }

    #[inline(always)]
    pub(super) fn bind_group(
        &mut self,
        pipeline: &RawPipeline,
        set: usize,
        group: &RawGroup,
    ) -> Result<()> {
        let (layout, bound) = &self.sets[set];
        if group.layout() != *layout {
            return Err(unsuited(pipeline, group.owned()));
        }
        if matches!(*bound, Some(Command::BindGroup { group: old, .. }) if old == group.handle()) {
            return Ok(());
        }
        if group.is_drawable() || self.careful {
            return self.set_with_care(pipeline, set, group.bind_at(set));
        }
        self.set_group(set, group.bind_at(set));
        Ok(())
    }

    /// Binds a group for one use. `fields` are the set's, unless they are `reflected`.
    pub(super) fn bind_entries<'a>(
        &mut self,
        pipeline: &RawPipeline,
        set: usize,
        fields: &GroupLayout<'a>,
        reflected: Option<&'a Reflected>,
        collect: &dyn Fn(&mut Entries<'_, 'a>),
    ) -> Result<()> {
        let fields = match reflected {
            Some(given) if given.layout().id() == self.sets[set].0 => given.fields(),
            Some(given) => return Err(unsuited(pipeline, given.layout().owned())),
            None if fields.is_dynamic() => {
                return Err(error!(Mismatch, "the bindings list no fields"));
            }
            None => *fields,
        };
        let start = self.recording.list().entries.len();
        let (shared, id, list) = self.recording.entries();
        let resolved = resolve(shared, id, &fields, collect, &mut |_, held| {
            list.push(held.entry);
            self.hazards.add_entry(held);
        });
        let binds = resolved.and_then(|()| self.entries_since(set, start));
        binds.and_then(|binds| self.set_with_care(pipeline, set, binds)).inspect_err(|_| {
            self.recording.list_mut().entries.truncate(start);
            self.hazards.truncate_entries(self.recording.list());
        })
    }

    /// The command that binds the list's entries from `start` on.
    fn entries_since(&self, set: usize, start: usize) -> Result<Command> {
        let end = u32::try_from(self.recording.list().entries.len());
        let end = end.map_err(|_| error!(OutOfMemory, "too many groups"))?;
        Ok(Command::BindEntries { set: set as u8, start: start as u32, end })
    }

    fn set_with_care(&mut self, pipeline: &RawPipeline, set: usize, binds: Command) -> Result<()> {
        self.hazards.check_group(self.recording.list(), &pipeline.accesses, binds)?;
        if pipeline.narrowed.is_empty() {
            self.set_group(set, binds);
        } else {
            self.sets[set].1 = Some(binds);
            self.pending = self.pending & !(1 << set) | UNCHECKED;
        }
        Ok(())
    }

    #[inline(always)]
    fn set_group(&mut self, set: usize, command: Command) {
        self.sets[set].1 = Some(command);
        self.pending &= !(1 << set);
        self.recording.command(command);
    }

    /// # Safety
    ///
    /// `pipeline` was made for `T`.
    #[inline(always)]
    pub(super) unsafe fn push<T: PushData>(
        &mut self,
        pipeline: &RawPipeline,
        value: &T,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { record_push(&mut self.recording, pipeline, value) }?;
        self.pending &= !PUSH;
        Ok(())
    }

    /// Whether a draw with these indices can be listed as it is, with nothing more to check.
    #[inline(always)]
    pub(super) fn is_plain(&self, indices: Option<(Slice<'_>, IndexType)>) -> bool {
        self.pending == 0 && indices.is_none_or(|(_, ty)| !self.must_widen(ty))
    }

    #[inline(always)]
    pub(super) fn must_widen(&self, ty: IndexType) -> bool {
        ty == IndexType::U8 && !self.reads_u8_indices
    }

    /// Checks that all that `pipeline` reads is bound, and free of hazards.
    #[inline]
    pub(super) fn check_complete(&mut self, pipeline: &RawPipeline) -> Result<()> {
        if self.pending & !EMULATED == 0 { Ok(()) } else { self.check_pending(pipeline) }
    }

    #[cold]
    fn check_pending(&mut self, pipeline: &RawPipeline) -> Result<()> {
        let (label, missing) = (pipeline.label(), self.pending & (UNCHECKED - 1));
        if let Some(Set { name, .. }) = pipeline.sets.get(missing.trailing_zeros() as usize) {
            return Err(match *name == GroupLayout::DYNAMIC.name {
                true => error!(Missing, "{label} needs its dynamic group: call `group` first"),
                false => error!(Missing, "{label} needs a group of `{name}`: call `group` first"),
            });
        }
        ensure!(
            missing == 0,
            Missing,
            "{label} needs its `push` data: call `push` after binding it"
        );
        for set in (0..pipeline.sets.len()).filter(|set| pipeline.used_sets & 1 << set != 0) {
            let binds = self.sets[set].1.expect("none is missing");
            self.hazards.check_group(self.recording.list(), &pipeline.accesses, binds)?;
            if !pipeline.narrowed.is_empty() {
                let start = self.recording.list().entries.len();
                self.hazards.add_used_entries(self.recording.list_mut(), &pipeline.accesses, binds);
                self.recording.command(self.entries_since(set, start)?);
            }
        }
        self.pending &= !UNCHECKED;
        Ok(())
    }

    pub(super) fn check_dispatch(
        &mut self,
        pipeline: &RawPipeline,
        args: Option<BufferRange>,
    ) -> Result<()> {
        self.check_complete(pipeline)?;
        let binds = self.sets[..pipeline.sets.len()].iter().filter_map(|slot| slot.1);
        self.hazards.check_dispatch(&pipeline.accesses, binds, args)
    }

    /// Checks that the pass may read a buffer as vertices, indices or arguments.
    pub(super) fn check_read(&self, slice: Slice<'_>) -> Result<()> {
        self.hazards.check_read(slice)
    }

    /// Notes a checked read that no command will show.
    pub(super) fn note_unlisted(&mut self, slice: Slice<'_>) {
        self.hazards.note_unlisted(slice);
    }

    #[inline(always)]
    pub(super) fn bind_stream(
        &mut self,
        pipeline: &RawPipeline,
        stream: usize,
        slice: Slice<'_>,
    ) -> Result<()> {
        self.recording.check_slice(slice)?;
        let BufferRange { buffer, offset, size } = slice.range();
        // Offset and size compare as one word.
        let span = u64::from(size) << 32 | u64::from(offset);
        if self.streams[stream] != (buffer, span) {
            // No format needs more than 8, so most offsets pass without a look at the pipeline.
            if size == 0 || offset % 8 != 0 && offset % pipeline.streams[stream].align != 0 {
                return Err(unbindable(
                    slice.label(),
                    offset,
                    size,
                    pipeline.streams[stream].align,
                ));
            }
            self.hazards.check_read(slice)?;
            self.streams[stream] = (buffer, span);
            self.recording.command(Command::BindVertices { stream: stream as u8, offset, buffer });
        }
        Ok(())
    }

    /// The owner is checked, and the device reads this type.
    #[inline(always)]
    pub(super) fn bind_indices(&mut self, slice: Slice<'_>, ty: IndexType) -> Result<()> {
        let buffer = slice.range().buffer;
        if self.indices != (buffer, ty) {
            self.hazards.check_read(slice)?;
            self.indices = (buffer, ty);
            self.recording.command(Command::BindIndices { ty, buffer });
        }
        Ok(())
    }

    /// An empty vector, to give back.
    pub(super) fn spare_calls(&mut self) -> &mut Vec<DrawCall> {
        &mut self.calls
    }

    /// The state of the open pass, for [`rewind`](Self::rewind).
    pub(super) fn mark(&self) -> Mark {
        Mark {
            commands: self.recording.list().commands.len(),
            unlisted: self.hazards.unlisted_count(),
        }
    }

    /// Takes back the draws since `mark`, and the buffers that they bound.
    #[cold]
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.recording.list_mut().commands.truncate(mark.commands);
        self.hazards.truncate_unlisted(mark.unlisted);
        self.streams.fill((Handle::NONE, 0));
        self.indices.0 = Handle::NONE;
    }

    /// Takes back the streams that were bound for a draw that is not made.
    ///
    /// They are the binds that no draw follows, so a draw that succeeds pays for no mark.
    #[cold]
    pub(super) fn unbind_streams(&mut self, pipeline: &RawPipeline) {
        // The stream after the pipeline's own holds its defaults, and was bound with it.
        let streams = pipeline.streams.len() as u8;
        let by_a_draw = |command: &&Command| matches!(command, Command::BindVertices { stream, .. } if *stream < streams);
        let binds = self.recording.list().commands.iter().rev().take_while(by_a_draw).count();
        let now = self.mark();
        self.rewind(Mark { commands: now.commands - binds, ..now });
    }
}

impl fmt::Debug for Binder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "encoder {} of {:?}", self.recording.id(), self.recording.shared())
    }
}

/// Why a group or a layout is not what `pipeline` takes, although its type is.
#[cold]
fn unsuited(pipeline: &RawPipeline, given: &Owned) -> Error {
    let label = pipeline.label();
    match pipeline.owned.shared().check_owns(given) {
        Err(foreign) => foreign,
        Ok(()) => error!(
            Mismatch,
            "the dynamic bindings were made for a program with other fields than those of {label}: \
             start from its own `Pipeline::bindings`"
        ),
    }
}

#[cold]
fn unbindable(label: &Label, offset: u32, size: u32, align: u32) -> Error {
    match size {
        0 => error!(OutOfRange, "the draw reads vertices from an empty slice of {label}"),
        _ => error!(
            Alignment,
            "vertices start at byte {offset} of {label}, not a multiple of {align}"
        ),
    }
}

//! Binding pipelines, groups and `push` data, for draws and dispatches alike.

use std::ptr;

use super::Recording;
use crate::bindings::{RawGroup, Use, resolve};
use crate::driver::{BufferRange, Command, Handle, Note};
use crate::error::{cold, error};
use crate::pipeline::{PushPlan, PushRoute, RawPipeline};
use crate::{Block, Entries, Error, GroupLayout, IndexType, MAX_GROUPS, MAX_STREAMS, Result};

/// The bits of [`BindState::pending`] below this one stand for sets.
const PUSH: u8 = 1 << MAX_GROUPS;
/// The pipeline's draws may need emulation.
pub(super) const EMULATED: u8 = PUSH << 1;

/// What a pass has bound.
#[derive(Debug)]
pub(super) struct BindState {
    /// Why a draw must leave the fast path: what is still to be bound, or [`EMULATED`].
    pub(super) pending: u8,
    /// Whether dynamic state differs from its defaults.
    pub(super) overridden: bool,
    pub(super) streams: [(Handle, u64); MAX_STREAMS],
    pub(super) indices: (Handle, IndexType),
    /// For each set: its layout, and what bound a group there.
    sets: [(Handle, Option<Command>); MAX_GROUPS],
    /// The number of sets in the last pipeline.
    set_count: usize,
    /// Kept for its capacity.
    uses: Vec<Use>,
}

impl Default for BindState {
    fn default() -> Self {
        Self {
            pending: 0,
            overridden: false,
            streams: [(Handle::NONE, 0); _],
            indices: (Handle::NONE, IndexType::U32),
            sets: [(Handle::NONE, None); _],
            set_count: 0,
            uses: Vec::new(),
        }
    }
}

impl BindState {
    pub(super) fn reset(&mut self) {
        *self = Self { uses: std::mem::take(&mut self.uses), ..Self::default() };
    }

    /// Has the next draw bind its vertices and indices, whatever the last one bound.
    pub(super) fn forget_buffers(&mut self) {
        self.streams.fill((Handle::NONE, 0));
        self.indices.0 = Handle::NONE;
    }

    #[inline]
    pub(super) fn check_complete(
        &self,
        pipeline: &RawPipeline,
        groups: &[GroupLayout<'_>],
    ) -> Result<()> {
        match self.pending & !EMULATED {
            0 => Ok(()),
            missing => Err(missing_error(missing, pipeline, groups)),
        }
    }
}

#[cold]
fn missing_error(missing: u8, pipeline: &RawPipeline, groups: &[GroupLayout<'_>]) -> Error {
    let label = &pipeline.owned.label;
    match groups.get(missing.trailing_zeros() as usize) {
        Some(group) => {
            error!(Missing, "{label} needs a group of `{}`: call `group` first", group.name)
        }
        None => error!(Missing, "{label} needs its `push` data: call `push` after binding it"),
    }
}

impl Recording {
    pub(super) fn bind_pipeline(&mut self, pipeline: &RawPipeline) {
        let (commands, bound) = (&mut self.list.commands, &mut self.bound);
        let pairs = bound.sets[..bound.set_count].iter().zip(&pipeline.layouts);
        let kept = pairs.take_while(|(slot, layout)| slot.0 == **layout).count() as u8;
        commands.push(Command::BindPipeline {
            kept,
            pipeline: pipeline.owned.handle,
            note: Note(0),
        });
        bound.pending = if pipeline.push.size > 0 { PUSH } else { 0 };
        if pipeline.closes_loop || pipeline.reads_base_vertex {
            bound.pending |= EMULATED;
        }
        // Once one layout differs, the backend loses the later groups, so they are bound again.
        for (set, (slot, &layout)) in bound.sets.iter_mut().zip(&pipeline.layouts).enumerate() {
            if slot.0 != layout {
                *slot = (layout, None);
            }
            match slot.1 {
                Some(command) if set >= kept.into() => commands.push(command),
                Some(_) => {}
                None => bound.pending |= pipeline.used_sets & 1 << set,
            }
        }
        bound.set_count = pipeline.layouts.len();
        bound.streams[..pipeline.streams.len()].fill((Handle::NONE, 0));
        bound.indices.0 = Handle::NONE;
        if let Some(defaults) = &pipeline.defaults {
            let (stream, buffer) = (pipeline.streams.len() as u8, defaults.owned.handle);
            commands.push(Command::BindVertices { stream, offset: 0, buffer });
        }
    }

    #[inline(always)]
    pub(super) fn bind_group(
        &mut self,
        set: usize,
        group: &RawGroup,
        computing: bool,
    ) -> Result<()> {
        if group.device != self.device {
            return Err(cold(|| {
                error!(Foreign, "{} belongs to another device", group.held.owned.label)
            }));
        }
        if matches!(self.bound.sets[set].1, Some(Command::BindGroup { group: old, .. }) if old == group.handle)
        {
            return Ok(());
        }
        if computing || group.hazardous || self.hazards.stores {
            self.note_uses(set, &group.held.uses, computing, true)?;
        }
        self.set_group(
            set,
            Command::BindGroup {
                set: set as u8,
                note: Note(group.key as usize),
                group: group.handle,
            },
        );
        Ok(())
    }

    pub(super) fn bind_entries<'a>(
        &mut self,
        set: usize,
        layout: &GroupLayout<'static>,
        collect: &dyn Fn(&mut Entries<'_, 'a>),
        computing: bool,
    ) -> Result<()> {
        let (start, mut uses) = (self.list.entries.len(), std::mem::take(&mut self.bound.uses));
        uses.clear();
        let checked = resolve(&self.shared, self.id, layout, collect, &mut |_, entry, usage| {
            self.list.entries.push(entry);
            uses.push(usage);
        });
        let checked = checked.and_then(|()| self.note_uses(set, &uses, computing, false));
        self.bound.uses = uses;
        let end = checked.and_then(|()| {
            u32::try_from(self.list.entries.len())
                .map_err(|_| error!(OutOfMemory, "too many groups"))
        });
        let end = end.inspect_err(|_| self.list.entries.truncate(start))?;
        self.set_group(set, Command::BindEntries { set: set as u8, start: start as u32, end });
        Ok(())
    }

    fn note_uses(&mut self, set: usize, uses: &[Use], computing: bool, listed: bool) -> Result<()> {
        if !computing {
            return self.check_uses(uses, listed);
        }
        uses.clone_into(&mut self.hazards.sets[set]);
        Ok(())
    }

    #[inline(always)]
    fn set_group(&mut self, set: usize, command: Command) {
        self.bound.sets[set].1 = Some(command);
        self.bound.pending &= !(1 << set);
        self.command(command);
    }

    /// `plan` was made for `T`.
    #[inline(always)]
    pub(super) fn push<T: Block>(&mut self, plan: &PushPlan, value: &T) -> Result<()> {
        let from = ptr::from_ref(value).cast::<u8>();
        let (size, copy) = (PushPlan::verbatim_size(size_of::<T>()), |to| {
            // SAFETY: a verbatim plan covers all of `T`, and lies inside the block.
            unsafe { ptr::copy_nonoverlapping(from, to, size_of::<T>()) }
        });
        // SAFETY: the plan reads only what `Block` promises to be initialised.
        unsafe {
            match plan.verbatim {
                Some(PushRoute::Inline) => self.push_with(PushRoute::Inline, size, copy),
                Some(mapped) => self.push_with(mapped, size, copy),
                None => self.push_pieces(plan, from),
            }
        }
    }

    /// # Safety
    ///
    /// `from` points to the value that `plan` was made for.
    unsafe fn push_pieces(&mut self, plan: &PushPlan, from: *const u8) -> Result<()> {
        if plan.size == 0 {
            return Ok(());
        }
        // SAFETY: the matcher keeps each piece inside the value and inside the block.
        unsafe {
            self.push_with(plan.route, plan.size, |to| {
                ptr::copy_nonoverlapping(plan.initial.as_ptr(), to, plan.size as usize);
                for piece in &plan.copies {
                    let (from, to) = (from.add(piece.from as usize), to.add(piece.to as usize));
                    ptr::copy_nonoverlapping(from, to, piece.len as usize);
                }
            })
        }
    }

    /// # Safety
    ///
    /// `write` writes only initialised bytes, within `size` of its pointer.
    #[inline(always)]
    unsafe fn push_with(
        &mut self,
        route: PushRoute,
        size: u32,
        write: impl FnOnce(*mut u8),
    ) -> Result<()> {
        if let PushRoute::Mapped { align } = route {
            let (BufferRange { buffer, offset, .. }, memory) = self.reserve(size, align.into())?;
            write(memory);
            self.command(Command::PushFrom { size: size as u16, offset, buffer });
        } else {
            let offset = self.list.push_len;
            self.list.push_len += size as usize;
            if self.list.push_len > self.list.push.len() {
                self.list.grow_push();
            }
            // SAFETY: the block's bytes exist, as just ensured.
            write(unsafe { self.list.push.as_mut_ptr().add(offset) });
            self.command(Command::Push { size: size as u8, offset });
        }
        self.bound.pending &= !PUSH;
        Ok(())
    }
}

/// The methods that [`Bound`](super::Bound) and [`Compute`](super::Compute) share.
macro_rules! binding_methods {
    (computing: $computing:literal) => {
        /// Binds a group at its type's place in the program's `bindings`.
        ///
        /// If a type is there twice, say which: `group::<_, 1>(..)`.
        #[inline(always)]
        pub fn group<G, const SET: usize>(&mut self, group: &$crate::Group<G>) -> Result<&mut Self>
        where
            P::Bindings: $crate::HasGroup<G, SET>,
        {
            self.recording.bind_group(SET, &group.raw, $computing)?;
            Ok(self)
        }

        /// Binds resources for this one use, without making a [`Group`](crate::Group). They may
        /// include transient data.
        pub fn group_once<G: $crate::Bindings, const SET: usize>(
            &mut self,
            bindings: &G,
        ) -> Result<&mut Self>
        where
            P::Bindings: $crate::HasGroup<G, SET>,
        {
            self.recording.bind_entries(
                SET,
                &G::LAYOUT,
                &|all| bindings.collect(all),
                $computing,
            )?;
            Ok(self)
        }

        /// Sets the program's `push` data, until it is set again or another pipeline is bound.
        #[inline(always)]
        pub fn push(&mut self, value: &P::Push) -> Result<&mut Self> {
            self.recording.push(&self.pipeline.push, value)?;
            Ok(self)
        }

        /// Copies `data` to memory that lasts as long as the encoder.
        #[inline]
        pub fn transient<T: $crate::Upload>(&mut self, data: &[T]) -> Result<$crate::Transient<T>> {
            self.recording.transient(data)
        }
    };
}

pub(super) use binding_methods;

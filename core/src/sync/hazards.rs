//! The races that barriers cannot prevent: those inside one pass or dispatch.
//!
//! Both checks are free when they do not apply. A group is compared with the targets only if it holds
//! something that could be one. Reads matter only once a pass writes to storage, and a draw cannot
//! afford to log them twice, so until then the pass's commands are their only record.
//!
//! The notes in those commands are good: what they point to is kept with an object, which waits for
//! the encoder.

use foldhash::HashMap;
use lockstride_types::Result;

use super::access::{Access, Accesses, Held, Holdings};
use super::extent::{Extent, Whole};
use crate::desc::MAX_GROUPS;
use crate::driver::{BufferRange, Command, Handle, List, Note, Work};
use crate::error::{Label, ensure, error};
use crate::resource::{Slice, Texture};

#[derive(Debug, Default)]
pub(crate) struct Hazards {
    /// Whether the render pass writes to storage.
    stores: bool,
    /// Whether every group must be checked: the pass stores, or its pipeline will.
    watching: bool,
    /// Whether a group holds a target, in a field that its pipeline did not use.
    suspicious: bool,
    /// Empty for dispatches.
    targets: Vec<(Extent, Label)>,
    /// Resources in the pass, and whether each is written. Draws add nothing here, so that one that
    /// fails leaves nothing.
    seen: HashMap<Whole, bool>,
    /// Where the commands that `seen` lacks begin.
    unseen: Cursor,
    /// Buffers that are read, but are neither in `seen` nor named by a command.
    unlisted: Vec<Handle>,
    once: Once,
}

/// A place among a pass's commands, with what is bound there.
#[derive(Debug, Default)]
struct Cursor {
    command: usize,
    pipeline: Option<Note>,
    groups: [Option<Command>; MAX_GROUPS],
}

/// What the pass's groups for one use hold, in step with the list's entries from `first` on.
#[derive(Debug, Default)]
struct Once {
    first: usize,
    held: Vec<Held>,
}

impl Once {
    /// The set and the resources of the group that a command binds.
    fn group(&self, command: Command) -> (u8, &[Held]) {
        match command {
            // SAFETY: see the module's documentation.
            Command::BindGroup { set, note, .. } => (set, unsafe { Holdings::noted(note) }),
            Command::BindEntries { set, start, end } => {
                (set, &self.held[start as usize - self.first..end as usize - self.first])
            }
            _ => unreachable!("only these bind groups"),
        }
    }
}

impl Hazards {
    /// Starts a render pass at the end of `list`, or dispatches if there are no targets.
    pub(crate) fn begin<'t>(
        &mut self,
        list: &List,
        targets: impl Iterator<Item = &'t Texture>,
    ) -> Result<()> {
        (self.stores, self.watching, self.suspicious) = (false, false, false);
        self.unseen = Cursor { command: list.commands.len(), ..Cursor::default() };
        self.once.first = list.entries.len();
        self.once.held.clear();
        self.targets.clear();
        self.seen.clear();
        self.unlisted.clear();
        for texture in targets {
            let (new, label) = (Extent::texture(texture), texture.label());
            let twice = self.targets.iter().any(|(old, _)| old.overlaps(&new));
            ensure!(!twice, Hazard, "{label} is a target of the pass twice");
            self.targets.push((new, label.clone()));
        }
        Ok(())
    }

    /// The kind of work that the pass is, for the barriers around it.
    pub(crate) fn work(&self) -> Work {
        match (self.targets.is_empty(), self.stores) {
            (true, _) => Work::Compute,
            (false, true) => Work::DrawAndStore,
            (false, false) => Work::Draw,
        }
    }

    /// Notes a new pipeline, and says whether the groups that stay bound must be checked again.
    #[inline]
    pub(crate) fn bind_pipeline(&mut self, pipeline: &Accesses) -> bool {
        self.watching = self.stores || pipeline.writes() && !self.targets.is_empty();
        self.watching | self.suspicious
    }

    /// Whether even a group that holds nothing drawable must be checked, until the next pipeline.
    #[inline(always)]
    pub(crate) fn is_watching(&self) -> bool {
        self.watching
    }

    /// Notes what the list's next entry holds.
    pub(crate) fn add_entry(&mut self, held: Held) {
        self.once.held.push(held);
    }

    /// Adds entries to `list` for what `pipeline` uses of the group that `binds` binds.
    pub(crate) fn add_used_entries(
        &mut self,
        list: &mut List,
        pipeline: &Accesses,
        binds: Command,
    ) {
        let (set, count) = (self.once.group(binds).0, self.once.group(binds).1.len());
        for at in 0..count {
            let held = self.once.group(binds).1[at];
            if pipeline.of(set, &[held]).next().is_some() {
                list.entries.push(held.entry);
                self.once.held.push(held);
            }
        }
    }

    /// Forgets what the list no longer has among its entries.
    pub(crate) fn truncate_entries(&mut self, list: &List) {
        self.once.held.truncate(list.entries.len() - self.once.first);
    }

    /// Checks the group that `binds` binds, for a render pass's `pipeline`.
    pub(crate) fn check_group(
        &mut self,
        list: &List,
        pipeline: &Accesses,
        binds: Command,
    ) -> Result<()> {
        let (set, group) = self.once.group(binds);
        for held in group.iter().filter(|held| held.drawable) {
            let target = self.targets.iter().find(|(target, _)| target.overlaps(&held.extent));
            let Some((_, label)) = target else { continue };
            if let Some((_, field, _)) = pipeline.of(set, std::slice::from_ref(held)).next() {
                return Err(error!(
                    Hazard,
                    "field `{field}` binds a mip and layer of {label} that is a target of the pass: \
                     a shader cannot use a target, even one that no draw changes"
                ));
            }
            self.suspicious = true;
        }
        if self.watching { self.check_storage(list, pipeline, binds) } else { Ok(()) }
    }

    fn check_storage(&mut self, list: &List, pipeline: &Accesses, binds: Command) -> Result<()> {
        let (set, group) = self.once.group(binds);
        let writes = check_writes(pipeline.of(set, group))?;
        if writes {
            self.learn_reads(list);
        }
        let uses = pipeline.of(set, self.once.group(binds).1);
        let uses =
            uses.map(|(held, field, access)| (held.extent.whole(), field, access == Access::Write));
        for (whole, field, writes) in uses.clone() {
            let clash = self.seen.get(&whole) == Some(&!writes)
                || uses.clone().any(|other| other.0 == whole && other.2 != writes);
            ensure!(!clash, Hazard, "the pass both reads and writes what field `{field}` binds");
        }
        self.seen.extend(uses.map(|(whole, _, writes)| (whole, writes)));
        self.stores |= writes;
        Ok(())
    }

    /// Catches up on what the pass has read so far.
    #[cold]
    fn learn_reads(&mut self, list: &List) {
        let Self { seen, unseen, unlisted, once, .. } = self;
        let mut read = |whole| _ = seen.entry(whole).or_insert(false);
        unlisted.drain(..).for_each(|buffer| read((buffer, false)));
        let mut changed = true;
        for &command in
            &list.commands[std::mem::replace(&mut unseen.command, list.commands.len())..]
        {
            match command {
                Command::BindVertices { buffer, .. }
                | Command::BindIndices { buffer, .. }
                | Command::DrawIndirect { buffer, .. } => read((buffer, false)),
                Command::BindPipeline { kept, note, .. } => {
                    unseen.groups[kept.into()..].fill(None);
                    (unseen.pipeline, changed) = (Some(note), true);
                }
                Command::BindGroup { set, .. } | Command::BindEntries { set, .. } => {
                    (unseen.groups[usize::from(set)], changed) = (Some(command), true);
                }
                _ => {}
            }
            if let Command::Draw(_) | Command::DrawIndexed(_) | Command::DrawIndirect { .. } =
                command
                && std::mem::take(&mut changed)
            {
                // SAFETY: see the module's documentation.
                let pipeline = unsafe { Accesses::noted(unseen.pipeline.expect("it drew")) };
                let groups = unseen.groups.iter().flatten().map(|&binds| once.group(binds));
                let uses = groups.flat_map(|(set, group)| pipeline.of(set, group));
                uses.filter(|(.., access)| *access == Access::Read)
                    .for_each(|used| read(used.0.extent.whole()));
            }
        }
    }

    /// Checks that the pass may read a buffer as vertices, indices or arguments.
    #[inline(always)]
    pub(crate) fn check_read(&self, slice: Slice<'_>) -> Result<()> {
        if self.stores { self.check_unwritten(slice.range().buffer, slice.label()) } else { Ok(()) }
    }

    #[cold]
    fn check_unwritten(&self, buffer: Handle, label: &Label) -> Result<()> {
        let written = self.seen.get(&(buffer, false)) == Some(&true);
        ensure!(!written, Hazard, "the pass reads {label}, which its shaders also write");
        Ok(())
    }

    /// Notes a read that no command will show.
    pub(crate) fn note_unlisted(&mut self, slice: Slice<'_>) {
        self.unlisted.push(slice.range().buffer);
    }

    /// How many such reads are noted, for [`truncate_unlisted`](Self::truncate_unlisted).
    pub(crate) fn unlisted_count(&self) -> usize {
        self.unlisted.len()
    }

    pub(crate) fn truncate_unlisted(&mut self, count: usize) {
        self.unlisted.truncate(count);
    }

    /// Checks a dispatch with the groups that these commands bound.
    pub(crate) fn check_dispatch(
        &self,
        pipeline: &Accesses,
        binds: impl Iterator<Item = Command> + Clone,
        args: Option<BufferRange>,
    ) -> Result<()> {
        let (groups, args) = (binds.map(|binds| self.once.group(binds)), args.map(Extent::buffer));
        let uses = groups.flat_map(|(set, group)| pipeline.of(set, group));
        check_writes(uses.clone())?;
        let uses = uses.map(|(held, field, access)| (&held.extent, field, access));
        let uses = uses.chain(args.iter().map(|args| (args, "the arguments", Access::Read)));
        let with = |wanted| uses.clone().filter(move |(.., access)| *access == wanted);
        for (extent, written, _) in with(Access::Write) {
            if let Some((_, read, _)) = with(Access::Read).find(|read| read.0.overlaps(extent)) {
                return Err(error!(
                    Hazard,
                    "the dispatch reads as `{read}` what it writes as `{written}`"
                ));
            }
        }
        Ok(())
    }
}

/// Checks what is written among `uses`, and says whether anything is.
fn check_writes<'a>(uses: impl Iterator<Item = (&'a Held, &'a str, Access)>) -> Result<bool> {
    let mut written = uses.filter(|(.., access)| *access == Access::Write);
    written.try_fold(false, |_, (held, field, _)| held.check_writable(field).map(|()| true))
}

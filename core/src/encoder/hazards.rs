//! The races that barriers cannot prevent: those inside one pass or dispatch.
//!
//! Both checks are free when they do not apply. A group is looked at only if it holds something
//! that could be a target, and reads are tracked only once a pass has bound something writable.

use foldhash::HashMap;

use super::Recording;
use crate::bindings::{GroupRecord, Use};
use crate::buffer::Slice;
use crate::driver::{BufferRange, Command, Handle};
use crate::error::{Label, ensure, error};
use crate::pipeline::RawPipeline;
use crate::{MAX_GROUPS, Result, Texture};

#[derive(Debug, Default)]
pub(super) struct Hazards {
    /// Whether the render pass has bound something writable.
    pub(super) stores: bool,
    targets: Vec<(Use, Label)>,
    /// Resources in the pass, and whether each is bound as writable. Draws add nothing here, so
    /// that one that fails leaves nothing: what they read is learned from the commands.
    seen: HashMap<(Handle, bool), bool>,
    /// The first command whose reads are not in `seen`.
    unseen: usize,
    /// Reads that are neither in `seen` nor shown by a command.
    unlisted: Vec<(Handle, bool)>,
    /// What each set of a run of dispatches uses.
    pub(super) sets: [Vec<Use>; MAX_GROUPS],
}

impl Hazards {
    pub(super) fn begin<'t>(&mut self, targets: impl Iterator<Item = &'t Texture>) -> Result<()> {
        (self.stores, self.unseen) = (false, 0);
        self.targets.clear();
        self.seen.clear();
        self.unlisted.clear();
        self.sets.iter_mut().for_each(Vec::clear);
        for texture in targets {
            let (new, label) = (Use::texture(texture, true), texture.label());
            let twice = self.targets.iter().any(|(old, _)| old.overlaps(&new));
            ensure!(!twice, Hazard, "{label} is a target of the pass twice");
            self.targets.push((new, label.clone()));
        }
        Ok(())
    }

    /// Checks that the pass may read a buffer as vertices, indices or arguments.
    #[inline(always)]
    pub(super) fn check_read(&self, slice: Slice<'_>) -> Result<()> {
        if self.stores { self.check_unwritten(slice.range.buffer, slice.label()) } else { Ok(()) }
    }

    #[cold]
    fn check_unwritten(&self, buffer: Handle, label: &Label) -> Result<()> {
        let written = self.seen.get(&(buffer, false)) == Some(&true);
        ensure!(!written, Hazard, "the pass reads {label}, which its shaders also write");
        Ok(())
    }

    /// Notes a read that no command will show.
    pub(super) fn note_unlisted(&mut self, slice: Slice<'_>) {
        self.unlisted.push((slice.range.buffer, false));
    }

    pub(super) fn check_dispatch(&self, args: Option<BufferRange>) -> Result<()> {
        let args = args.map(|range| Use { field: "the arguments", ..Use::buffer(range, false) });
        let uses = self.sets.iter().flatten().chain(&args);
        for written in uses.clone().filter(|usage| usage.writes) {
            if let Some(read) = uses.clone().find(|read| !read.writes && read.overlaps(written)) {
                let (read, written) = (read.field, written.field);
                return Err(error!(
                    Hazard,
                    "the dispatch reads as `{read}` what it writes as `{written}`"
                ));
            }
        }
        Ok(())
    }
}

impl Recording {
    /// Checks a group that a render pass is about to bind. `listed` says that a command will name it.
    pub(super) fn check_uses(&mut self, uses: &[Use], listed: bool) -> Result<()> {
        for usage in uses.iter().filter(|usage| usage.drawable) {
            if let Some((_, label)) = self.hazards.targets.iter().find(|(t, _)| t.overlaps(usage)) {
                let field = usage.field;
                return Err(error!(
                    Hazard,
                    "field `{field}` binds a mip and layer of {label} that the pass draws to"
                ));
            }
        }
        let writes = uses.iter().any(|usage| usage.writes);
        if writes {
            self.learn_reads();
        }
        let Hazards { stores, seen, unlisted, .. } = &mut self.hazards;
        if !*stores && !writes {
            unlisted.extend(uses.iter().filter(|_| !listed).map(|usage| usage.resource));
            return Ok(());
        }
        for Use { resource, writes, field, .. } in uses {
            let mut others = uses.iter().filter(|other| other.resource == *resource);
            let clash = seen.get(resource) == Some(&!writes) || others.any(|o| o.writes != *writes);
            ensure!(!clash, Hazard, "the pass both reads and writes what field `{field}` binds");
        }
        seen.extend(uses.iter().map(|usage| (usage.resource, usage.writes)));
        *stores = true;
        Ok(())
    }

    /// Catches up on what the pass has read so far.
    #[cold]
    fn learn_reads(&mut self) {
        let Hazards { stores, seen, unseen, unlisted, .. } = &mut self.hazards;
        seen.extend(unlisted.drain(..).map(|resource| (resource, false)));
        // Once the pass stores, each group is seen as it is bound.
        let state = (!*stores).then(|| self.shared.state());
        let first = self.pass.as_ref().map_or(0, |pass| pass.first_command).max(*unseen);
        *unseen = self.list.commands.len();
        for command in &self.list.commands[first..] {
            match (*command, &state) {
                (
                    Command::BindVertices { buffer, .. }
                    | Command::BindIndices { buffer, .. }
                    | Command::DrawIndirect { buffer, .. },
                    _,
                ) => _ = seen.insert((buffer, false), false),
                (Command::BindGroup { note, .. }, Some(state)) => {
                    let record =
                        state.lifetimes.get(note.0 as u32).and_then(|o| o.owner.downcast_ref());
                    let uses = record.into_iter().flat_map(|record: &GroupRecord| &*record.uses);
                    seen.extend(uses.map(|usage| (usage.resource, false)));
                }
                _ => {}
            }
        }
    }

    /// The state of the open pass, for [`rewind`](Self::rewind).
    pub(super) fn mark(&self) -> Mark {
        Mark { commands: self.list.commands.len(), unlisted: self.hazards.unlisted.len() }
    }

    /// Takes back the draws since `mark`, and the buffers that they bound.
    #[cold]
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.list.commands.truncate(mark.commands);
        self.hazards.unlisted.truncate(mark.unlisted);
        self.bound.forget_buffers();
    }

    /// Takes back the streams that were bound for a draw that is not made.
    ///
    /// They are the binds that no draw follows, so a draw that succeeds pays for no mark.
    #[cold]
    pub(super) fn unbind_streams(&mut self, pipeline: &RawPipeline) {
        // The stream after the pipeline's own holds its defaults, and was bound with it.
        let streams = pipeline.streams.len() as u8;
        let by_a_draw = |command: &&Command| matches!(command, Command::BindVertices { stream, .. } if *stream < streams);
        let (binds, now) = (self.list.commands.iter().rev().take_while(by_a_draw), self.mark());
        self.rewind(Mark { commands: now.commands - binds.count(), ..now });
    }
}

/// A point between two calls in a pass.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    commands: usize,
    unlisted: usize,
}

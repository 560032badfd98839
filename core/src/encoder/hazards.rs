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
use crate::{MAX_GROUPS, Result, Texture};

#[derive(Debug, Default)]
pub(super) struct Hazards {
    /// Whether the render pass has bound something writable.
    pub(super) stores: bool,
    targets: Vec<(Use, Label)>,
    /// With `stores`: each resource in the pass, and whether it is bound as writable.
    seen: HashMap<(Handle, bool), bool>,
    /// Without `stores`: reads that the commands do not show.
    unlisted: Vec<(Handle, bool)>,
    /// What each set of a run of dispatches uses.
    pub(super) sets: [Vec<Use>; MAX_GROUPS],
}

impl Hazards {
    pub(super) fn begin<'t>(&mut self, targets: impl Iterator<Item = &'t Texture>) -> Result<()> {
        self.stores = false;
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

    /// Notes that the pass reads a buffer as vertices, indices or arguments.
    #[inline(always)]
    pub(super) fn read(&mut self, slice: Slice<'_>) -> Result<()> {
        if self.stores {
            self.read_while_storing(slice.range.buffer, slice.label())
        } else {
            Ok(())
        }
    }

    #[cold]
    fn read_while_storing(&mut self, buffer: Handle, label: &Label) -> Result<()> {
        let written = *self.seen.entry((buffer, false)).or_insert(false);
        ensure!(!written, Hazard, "the pass reads {label}, which its shaders also write");
        Ok(())
    }

    /// Notes a read that no command will show.
    pub(super) fn read_unlisted(&mut self, slice: Slice<'_>) -> Result<()> {
        self.unlisted.push((slice.range.buffer, false));
        self.read(slice)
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
        if !self.hazards.stores && uses.iter().any(|usage| usage.writes) {
            self.start_storing();
        }
        let Hazards { stores, seen, unlisted, .. } = &mut self.hazards;
        if !*stores {
            unlisted.extend(uses.iter().filter(|_| !listed).map(|usage| usage.resource));
            return Ok(());
        }
        for Use { resource, writes, field, .. } in uses {
            let mut others = uses.iter().filter(|other| other.resource == *resource);
            let clash = seen.get(resource) == Some(&!writes) || others.any(|o| o.writes != *writes);
            ensure!(!clash, Hazard, "the pass both reads and writes what field `{field}` binds");
        }
        seen.extend(uses.iter().map(|usage| (usage.resource, usage.writes)));
        Ok(())
    }

    /// Catches up on what the pass has read so far.
    #[cold]
    fn start_storing(&mut self) {
        let Hazards { stores, seen, unlisted, .. } = &mut self.hazards;
        *stores = true;
        seen.extend(unlisted.drain(..).map(|resource| (resource, false)));
        let state = self.shared.state();
        let first = self.pass.as_ref().map_or(0, |pass| pass.first_command);
        for command in &self.list.commands[first..] {
            match *command {
                Command::BindVertices { buffer, .. }
                | Command::BindIndices { buffer, .. }
                | Command::DrawIndirect { buffer, .. } => _ = seen.insert((buffer, false), false),
                Command::BindGroup { key, .. } => {
                    let record = state.lifetimes.get(key).and_then(|o| o.owner.downcast_ref());
                    let uses = record.into_iter().flat_map(|record: &GroupRecord| &*record.uses);
                    seen.extend(uses.map(|usage| (usage.resource, false)));
                }
                _ => {}
            }
        }
    }
}

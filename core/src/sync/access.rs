//! The two halves of a use inside a pass: a group says what each field holds, and a pipeline what its
//! code does with each field.

use std::ptr;

use lockstride_types::Result;
use lockstride_types::matching::Slot;

use super::extent::Extent;
use crate::desc::MAX_GROUPS;
use crate::driver::{Entry, Note};
use crate::error::ensure;

/// What a program does with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// A dispatch only reads it, but through a field that may be written. Such fields may share a
    /// resource, as when a shader works in place, so it conflicts with nothing.
    ReadWritable,
    Write,
}

/// One resource of a group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Held {
    /// The position of its field.
    pub(crate) binding: u32,
    pub(crate) entry: Entry,
    pub(crate) extent: Extent,
    /// Whether a pass could draw to it.
    pub(crate) drawable: bool,
    pub(crate) transient: bool,
}

impl Held {
    /// Typed fields rule this out, but a dynamic one takes whatever its program reads.
    pub(super) fn check_writable(&self, field: &str) -> Result<()> {
        ensure!(
            !self.transient,
            Usage,
            "field `{field}` is written, so it cannot hold transient data"
        );
        Ok(())
    }
}

/// All the resources of a group.
#[derive(Debug)]
pub(crate) struct Holdings(pub(crate) Box<[Held]>);

impl Holdings {
    /// It is good for as long as `self` stays where it is.
    pub(crate) fn note(&self) -> Note {
        Note(ptr::from_ref(self).expose_provenance())
    }

    /// # Safety
    ///
    /// The note is good for `'a`.
    pub(super) unsafe fn noted<'a>(note: Note) -> &'a [Held] {
        // SAFETY: the caller's contract.
        unsafe { &(*ptr::with_exposed_provenance::<Self>(note.0)).0 }
    }
}

/// A field that a program uses: its name, and how.
type Used = (Box<str>, Access);

/// What a program does with each field of each of its groups.
#[derive(Debug)]
pub(crate) struct Accesses {
    sets: [Vec<Option<Used>>; MAX_GROUPS],
    writes: bool,
}

impl Accesses {
    pub(crate) fn new<'a>(fields: impl Iterator<Item = (Slot, &'a str, Access)>) -> Self {
        let mut all = Self { sets: Default::default(), writes: false };
        for (Slot { set, binding }, name, access) in fields {
            let (set, binding) = (&mut all.sets[set as usize], binding as usize);
            set.resize(set.len().max(binding + 1), None);
            // Several variables may read one field.
            if set[binding].is_none() || access == Access::Write {
                set[binding] = Some((name.into(), access));
            }
            all.writes |= access == Access::Write;
        }
        all
    }

    /// It is good for as long as `self` stays where it is.
    #[inline]
    pub(crate) fn note(&self) -> Note {
        Note(ptr::from_ref(self).expose_provenance())
    }

    /// # Safety
    ///
    /// The note is good for `'a`.
    pub(super) unsafe fn noted<'a>(note: Note) -> &'a Self {
        // SAFETY: the caller's contract.
        unsafe { &*ptr::with_exposed_provenance(note.0) }
    }

    pub(super) fn writes(&self) -> bool {
        self.writes
    }

    /// The resources of the group at `set` that the program uses, with the name and use of each.
    pub(super) fn of<'a>(
        &'a self,
        set: u8,
        group: &'a [Held],
    ) -> impl Iterator<Item = (&'a Held, &'a str, Access)> + Clone {
        group.iter().filter_map(move |held| {
            let (name, access) =
                self.sets[usize::from(set)].get(held.binding as usize)?.as_ref()?;
            Some((held, &**name, *access))
        })
    }
}

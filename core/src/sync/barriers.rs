//! Where barriers go: between any two steps, except copies that share nothing.
//!
//! Every submission ends in one, so its first work needs none.

use super::extent::Extent;
use crate::driver::{Op, Work};

/// The most copies that may overlap in time. Each is compared with the others.
const MAX_PARALLEL_COPIES: usize = 64;

/// What a copy does to a part of a resource.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Use {
    Read(Extent),
    Write(Extent),
}

impl Use {
    fn conflicts(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Read(_), Self::Read(_)) => false,
            (Self::Read(a) | Self::Write(a), Self::Read(b) | Self::Write(b)) => a.overlaps(b),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Barriers {
    /// The latest work since the last barrier.
    last: Option<Work>,
    /// What the copies since then touch.
    copies: Vec<Use>,
}

impl Barriers {
    /// Orders work of this kind after all that came before. `Work::Any` ends a list, or comes before
    /// raw calls.
    pub(crate) fn before(&mut self, after: Work, ops: &mut Vec<Op>) {
        ops.extend(self.last.map(|before| Op::Barrier { before, after }));
        self.last = (after != Work::Any).then_some(after);
        self.copies.clear();
    }

    /// Orders a copy after earlier work, unless that is only copies that it does not depend on.
    pub(crate) fn before_copy(&mut self, uses: &[Use], ops: &mut Vec<Op>) {
        let depends = |new: &Use| self.copies.iter().any(|old| old.conflicts(new));
        let full = self.copies.len() >= MAX_PARALLEL_COPIES;
        if self.last != Some(Work::Copy) || full || uses.iter().any(depends) {
            self.before(Work::Copy, ops);
        }
        self.copies.extend_from_slice(uses);
    }

    /// Adds raw calls, of which nothing is known.
    pub(crate) fn around(&mut self, calls: Op, ops: &mut Vec<Op>) {
        self.before(Work::Any, ops);
        ops.extend([calls, Op::Barrier { before: Work::Any, after: Work::Any }]);
    }

    pub(crate) fn reset(&mut self) {
        self.last = None;
        self.copies.clear();
    }
}

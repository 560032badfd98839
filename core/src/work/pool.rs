//! Empty things, kept for their capacity.

use std::sync::{Mutex, MutexGuard};

use crate::driver::lock;

/// The most that a pool keeps.
const MAX_SPARES: usize = 64;

pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    fn spares(&self) -> MutexGuard<'_, Vec<T>> {
        lock(&self.0)
    }

    pub(crate) fn take(&self) -> Option<T> {
        self.spares().pop()
    }

    pub(crate) fn give(&self, spare: T) {
        let mut spares = self.spares();
        if spares.len() < MAX_SPARES {
            spares.push(spare);
        }
    }

    /// Returns them all, so that they are dropped outside the lock.
    pub(crate) fn drain(&self) -> Vec<T> {
        std::mem::take(&mut *self.spares())
    }
}

//! Noticing that files have been saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// When a file was saved, and its length, since the clock of a file system is coarse.
type Stamp = (SystemTime, u64);

/// Files, as they were when last looked at.
#[derive(Default)]
pub(crate) struct Watch(BTreeMap<PathBuf, Option<Stamp>>);

impl Watch {
    /// Files that count as changed at the first look, if they exist.
    pub(crate) fn unseen(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().map(|path| (path, None)).collect())
    }

    /// Watches a file from now on.
    pub(crate) fn add(&mut self, path: &Path) {
        self.0.entry(path.into()).or_insert_with(|| stamp(path));
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether a file has changed since the last call.
    pub(crate) fn poll(&mut self) -> bool {
        let look = |(path, seen): (&PathBuf, &mut _)| std::mem::replace(seen, stamp(path)) != *seen;
        self.0.iter_mut().map(look).filter(|&changed| changed).count() > 0
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

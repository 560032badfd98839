//! When a dropped object may be destroyed.
//!
//! Encoders do not count references to what they use. Instead, objects are numbered as they are
//! made, and each encoder publishes the newest number that it could have met. A dropped object waits
//! twice: until no open encoder can have used it, and then until the GPU has finished all that had
//! been submitted by that time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use slab::Slab;

use crate::driver::{Handle, Object};

/// The memory that a device holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Buffers, textures, views, samplers, groups and pipelines that are not yet destroyed.
    pub objects: usize,
    /// The bytes of those buffers and textures.
    pub bytes: u64,
    /// The part of `bytes` that is dropped, but waits for an open encoder or for the GPU.
    pub waiting_bytes: u64,
    /// Mapped memory that holds the contents of new resources until the GPU has copied them.
    pub staged_bytes: u64,
    /// Idle mapped memory, kept a short while for uploads, transient data and readbacks.
    pub pooled_bytes: u64,
}

/// The number of the newest object that an encoder may have used.
///
/// Relaxed accesses are enough. A call sets it while it borrows a handle, so that comes before the
/// handle's drop, which takes the lock that [`Lifetimes`] is under.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reach(Arc<AtomicU64>);

impl Reach {
    #[inline]
    pub(crate) fn set(&self, newest: u64) {
        self.0.store(newest, Relaxed);
    }
}

#[derive(Debug)]
struct Entry {
    object: Object,
    bytes: u32,
    number: u64,
}

#[derive(Clone, Copy, Debug)]
struct Dropped {
    key: u32,
    /// Encoders opened after this one never saw the object.
    newest_encoder: u64,
}

#[derive(Debug)]
struct OpenEncoder {
    id: u64,
    reach: Reach,
    /// What waits for it to close.
    holds: Vec<Dropped>,
}

#[derive(Debug, Default)]
pub(crate) struct Lifetimes {
    objects: Slab<Entry>,
    /// Ids only grow, so it is sorted.
    open: VecDeque<OpenEncoder>,
    newest_encoder: u64,
    dropped: Vec<Dropped>,
    /// Keys, each with the newest submission that may use it.
    retiring: VecDeque<(u64, u32)>,
    bytes: u64,
    waiting_bytes: u64,
}

impl Lifetimes {
    /// `number` is greater than that of every earlier object.
    #[inline]
    pub(crate) fn insert(&mut self, object: Object, bytes: u32, number: u64) -> u32 {
        self.bytes += u64::from(bytes);
        let key = self.objects.insert(Entry { object, bytes, number });
        u32::try_from(key).expect("memory runs out first")
    }

    /// `None` once the device is gone.
    pub(crate) fn get(&self, key: u32) -> Option<&Object> {
        self.objects.get(key as usize).map(|entry| &entry.object)
    }

    pub(crate) fn release(&mut self, key: u32) {
        if let Some(entry) = self.objects.get(key as usize) {
            self.waiting_bytes += u64::from(entry.bytes);
            self.dropped.push(Dropped { key, newest_encoder: self.newest_encoder });
        }
    }

    pub(crate) fn open_encoder(&mut self, reach: &Reach) -> u64 {
        let id = super::unique_id();
        reach.set(0);
        self.open.push_back(OpenEncoder { id, reach: reach.clone(), holds: Vec::new() });
        self.newest_encoder = id;
        id
    }

    pub(crate) fn close_encoder(&mut self, id: u64) {
        let position = self.open.binary_search_by_key(&id, |encoder| encoder.id);
        if let Some(encoder) = position.ok().and_then(|position| self.open.remove(position)) {
            self.dropped.extend(encoder.holds);
        }
    }

    /// Has what no open encoder can use wait for `serial`. Objects newer than `newest` stay as they
    /// are, since their uploads may come later.
    pub(crate) fn retire(&mut self, newest: u64, serial: u64) {
        self.dropped.retain(|&dropped| {
            let number = self.objects[dropped.key as usize].number;
            if number > newest {
                return true;
            }
            let older = self.open.partition_point(|encoder| encoder.id <= dropped.newest_encoder);
            // Starting in the middle, it is seldom passed on, whichever end the encoders close from.
            let mut positions = (older / 2..older).chain(0..older / 2);
            match positions.find(|&at| self.open[at].reach.0.load(Relaxed) >= number) {
                Some(at) => self.open[at].holds.push(dropped),
                None => self.retiring.push_back((serial, dropped.key)),
            }
            false
        });
    }

    /// The buffers and textures that wait only for the GPU.
    pub(crate) fn retiring(&self) -> impl Iterator<Item = Handle> {
        let entries = self.retiring.iter().map(|&(_, key)| &self.objects[key as usize]);
        entries.filter(|entry| entry.bytes > 0).map(|entry| entry.object.handle)
    }

    /// Moves what the GPU has finished with to `into`, to be dropped outside the lock.
    pub(crate) fn reap(&mut self, completed: u64, into: &mut Vec<Object>) {
        let done = self.retiring.partition_point(|&(serial, _)| serial <= completed);
        for (_, key) in self.retiring.drain(..done) {
            let Entry { object, bytes, .. } = self.objects.remove(key as usize);
            self.bytes -= u64::from(bytes);
            self.waiting_bytes -= u64::from(bytes);
            into.push(object);
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.objects.shrink_to_fit();
        self.dropped.shrink_to_fit();
        self.retiring.shrink_to_fit();
    }

    pub(crate) fn memory(&self) -> Memory {
        let Self { bytes, waiting_bytes, .. } = *self;
        Memory { objects: self.objects.len(), bytes, waiting_bytes, ..Memory::default() }
    }
}

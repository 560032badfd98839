//! When a dropped object may be destroyed.
//!
//! Encoders do not count references to what they use. Instead, objects are numbered as they are
//! made, and each encoder publishes the newest number that it could have met. A dropped object waits
//! twice: until no open encoder can have used it, and then until the GPU has finished all that had
//! been submitted by that time.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashSet;
use slab::Slab;

use crate::driver::{Handle, Object, lock};

/// One number space for devices, encoders, layouts and frames, so that one comparison tells them apart.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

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
/// handle's drop, which takes the lock of [`Lifetimes`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Reach(Arc<AtomicU64>);

impl Reach {
    #[inline]
    pub(crate) fn set(&self, newest: u64) {
        self.0.store(newest, Relaxed);
    }
}

/// Something of the core's that must last as long as an object may be used. Commands point to it,
/// so it outlasts even the device.
pub(crate) type Keepsake = Arc<dyn Send + Sync>;

/// An object, and what is kept with it.
pub(crate) struct Kept {
    /// `None` once the device is gone.
    object: Option<Object>,
    _keepsake: Option<Keepsake>,
    bytes: u32,
    number: u64,
}

#[derive(Clone, Copy)]
struct Dropped {
    key: u32,
    /// Encoders opened after this one never saw the object.
    newest_encoder: u64,
}

struct OpenEncoder {
    id: u64,
    reach: Reach,
    /// What waits for it to close.
    holds: Vec<Dropped>,
}

/// Every object of a device, from its making to its destruction. Nothing is dropped under its lock.
#[derive(Default)]
pub(crate) struct Lifetimes {
    /// How many objects were ever made. It changes only under the lock.
    made: AtomicU64,
    tables: Mutex<Tables>,
}

#[derive(Default)]
struct Tables {
    objects: Slab<Kept>,
    /// Ids only grow, so it is sorted.
    open: VecDeque<OpenEncoder>,
    newest_encoder: u64,
    dropped: Vec<Dropped>,
    /// Keys, each with the newest submission that may use it.
    retiring: VecDeque<(u64, u32)>,
    bytes: u64,
    waiting_bytes: u64,
    closed: bool,
}

impl Lifetimes {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        lock(&self.tables)
    }

    /// The number of the newest object. It counts every object whose handle this thread has, and
    /// what their makers did before is visible.
    #[inline]
    pub(crate) fn newest(&self) -> u64 {
        self.made.load(Acquire)
    }

    /// Returns the object's key.
    #[inline]
    pub(super) fn insert(&self, object: Object, keepsake: Option<Keepsake>, bytes: u32) -> u32 {
        let mut tables = self.tables();
        let number = self.made.load(Relaxed) + 1;
        self.made.store(number, Release);
        tables.bytes += u64::from(bytes);
        let entry = Kept { object: Some(object), _keepsake: keepsake, bytes, number };
        u32::try_from(tables.objects.insert(entry)).expect("memory runs out first")
    }

    /// `None` once the device is gone.
    pub(super) fn get(&self, key: u32) -> Option<Object> {
        self.tables().objects[key as usize].object.clone()
    }

    pub(super) fn release(&self, key: u32) {
        let tables = &mut *self.tables();
        if let Kept { object: Some(_), bytes, .. } = tables.objects[key as usize] {
            tables.waiting_bytes += u64::from(bytes);
            tables.dropped.push(Dropped { key, newest_encoder: tables.newest_encoder });
        }
    }

    /// Returns the encoder's id.
    pub(crate) fn open_encoder(&self, reach: &Reach) -> u64 {
        let mut tables = self.tables();
        let id = unique_id();
        reach.set(0);
        tables.open.push_back(OpenEncoder { id, reach: reach.clone(), holds: Vec::new() });
        tables.newest_encoder = id;
        id
    }

    pub(crate) fn close_encoder(&self, id: u64) {
        let Tables { open, dropped, .. } = &mut *self.tables();
        let position = open.binary_search_by_key(&id, |encoder| encoder.id);
        if let Some(encoder) = position.ok().and_then(|position| open.remove(position)) {
            dropped.extend(encoder.holds);
        }
    }

    /// Has what no open encoder can use wait for `serial`. Objects newer than `newest` stay as they
    /// are, since their uploads may come later.
    pub(crate) fn retire(&self, newest: u64, serial: u64) {
        let Tables { objects, open, dropped, retiring, .. } = &mut *self.tables();
        dropped.retain(|&dropped| {
            let number = objects[dropped.key as usize].number;
            if number > newest {
                return true;
            }
            let older = open.partition_point(|encoder| encoder.id <= dropped.newest_encoder);
            // Starting in the middle, it is seldom passed on, whichever end the encoders close from.
            let mut positions = (older / 2..older).chain(0..older / 2);
            match positions.find(|&at| open[at].reach.0.load(Relaxed) >= number) {
                Some(at) => open[at].holds.push(dropped),
                None => retiring.push_back((serial, dropped.key)),
            }
            false
        });
    }

    /// The buffers and textures that wait only for the GPU.
    pub(crate) fn retiring(&self) -> HashSet<Handle> {
        let tables = self.tables();
        let entries = tables.retiring.iter().map(|&(_, key)| &tables.objects[key as usize]);
        let resources = entries.filter(|entry| entry.bytes > 0);
        resources.filter_map(|entry| Some(entry.object.as_ref()?.handle)).collect()
    }

    /// Destroys what the GPU has finished with. `scratch` is empty, and lends its capacity.
    pub(crate) fn reap(&self, completed: u64, scratch: &mut Vec<Kept>) {
        {
            let Tables { objects, retiring, bytes, waiting_bytes, .. } = &mut *self.tables();
            let done = retiring.partition_point(|&(serial, _)| serial <= completed);
            for (_, key) in retiring.drain(..done) {
                let entry = objects.remove(key as usize);
                *bytes -= u64::from(entry.bytes);
                *waiting_bytes -= u64::from(entry.bytes);
                scratch.push(entry);
            }
        }
        scratch.clear();
    }

    /// Gives up every object, as the device goes.
    #[must_use]
    pub(super) fn close(&self) -> Vec<Object> {
        let mut tables = self.tables();
        tables.closed = true;
        tables.objects.iter_mut().filter_map(|(_, entry)| entry.object.take()).collect()
    }

    pub(crate) fn shrink_to_fit(&self) {
        let mut tables = self.tables();
        tables.objects.shrink_to_fit();
        tables.dropped.shrink_to_fit();
        tables.retiring.shrink_to_fit();
    }

    pub(crate) fn memory(&self) -> Memory {
        let Tables { ref objects, bytes, waiting_bytes, closed, .. } = *self.tables();
        let none = Memory::default();
        if closed { none } else { Memory { objects: objects.len(), bytes, waiting_bytes, ..none } }
    }
}

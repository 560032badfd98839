//! When a dropped object may be destroyed.
//!
//! Encoders do not count references to what they use. Instead a dropped object waits twice: until
//! every encoder that was open at the drop is closed, and then until the GPU has finished all that
//! had been submitted by that time.

use std::collections::VecDeque;

use slab::Slab;

use crate::driver::Object;

/// The memory that a device holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Buffers, textures, views, samplers, groups and pipelines that are not yet destroyed.
    pub objects: usize,
    /// The bytes of those buffers and textures.
    pub bytes: u64,
    /// The part of `bytes` that is dropped, but waits for an older encoder or for the GPU.
    pub waiting_bytes: u64,
    /// Idle mapped memory, kept a short while for uploads, transient data and readbacks.
    pub pooled_bytes: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Lifetimes {
    /// Each object, with its size.
    objects: Slab<(Object, u32)>,
    /// The ids of the open encoders. Ids only grow, so it is sorted.
    open: VecDeque<u64>,
    newest_encoder: u64,
    /// Keys, each with the newest encoder that may use it.
    dropped: VecDeque<(u64, u32)>,
    /// Keys, each with the newest submission that may use it.
    retiring: VecDeque<(u64, u32)>,
    bytes: u64,
    waiting_bytes: u64,
}

impl Lifetimes {
    #[inline]
    pub(crate) fn insert(&mut self, object: Object, bytes: u32) -> u32 {
        self.bytes += u64::from(bytes);
        u32::try_from(self.objects.insert((object, bytes))).expect("memory runs out first")
    }

    /// `None` once the device is gone.
    pub(crate) fn get(&self, key: u32) -> Option<&Object> {
        self.objects.get(key as usize).map(|(object, _)| object)
    }

    pub(crate) fn release(&mut self, key: u32) {
        if let Some(&(_, bytes)) = self.objects.get(key as usize) {
            self.waiting_bytes += u64::from(bytes);
            self.dropped.push_back((self.newest_encoder, key));
        }
    }

    pub(crate) fn open_encoder(&mut self) -> u64 {
        self.newest_encoder = super::unique_id();
        self.open.push_back(self.newest_encoder);
        self.newest_encoder
    }

    pub(crate) fn close_encoder(&mut self, id: u64) {
        if let Ok(position) = self.open.binary_search(&id) {
            self.open.remove(position);
        }
    }

    pub(crate) fn dropped(&self) -> usize {
        self.dropped.len()
    }

    /// Of the `count` oldest drops, those that no open encoder can use now wait for `serial`.
    pub(crate) fn retire(&mut self, count: usize, serial: u64) {
        let oldest_open = self.open.front().copied().unwrap_or(u64::MAX);
        let free = self.dropped.partition_point(|&(encoder, _)| encoder < oldest_open);
        self.retiring.extend(self.dropped.drain(..free.min(count)).map(|(_, key)| (serial, key)));
    }

    /// Moves what the GPU has finished with to `into`, to be dropped outside the lock.
    pub(crate) fn reap(&mut self, completed: u64, into: &mut Vec<Object>) {
        let done = self.retiring.partition_point(|&(serial, _)| serial <= completed);
        for (_, key) in self.retiring.drain(..done) {
            let (object, bytes) = self.objects.remove(key as usize);
            self.bytes -= u64::from(bytes);
            self.waiting_bytes -= u64::from(bytes);
            into.push(object);
        }
    }

    pub(crate) fn memory(&self, pooled_bytes: u64) -> Memory {
        let Self { bytes, waiting_bytes, .. } = *self;
        Memory { objects: self.objects.len(), bytes, waiting_bytes, pooled_bytes }
    }
}

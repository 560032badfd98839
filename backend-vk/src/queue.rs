//! The one queue, which loader threads share with the device's thread.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, ThreadId};

use ash::vk;
use lockstride_core::driver::lock;

pub(crate) struct SharedQueue {
    raw: Mutex<vk::Queue>,
    device_thread: ThreadId,
    /// Whether raw calls on the device's thread may use it, which they do without the lock. It
    /// changes only under the lock.
    lent: AtomicBool,
}

impl SharedQueue {
    /// This is the device's thread.
    pub(crate) fn new(raw: vk::Queue, lent: bool) -> Self {
        Self { raw: Mutex::new(raw), device_thread: thread::current().id(), lent: lent.into() }
    }

    /// For the device's thread.
    pub(crate) fn lock(&self) -> MutexGuard<'_, vk::Queue> {
        lock(&self.raw)
    }

    /// For any thread.
    pub(crate) fn lock_if_allowed(&self) -> Option<MutexGuard<'_, vk::Queue>> {
        let queue = self.lock();
        (!self.lent.load(Relaxed) || thread::current().id() == self.device_thread).then_some(queue)
    }

    /// Keeps other threads off the queue from now on, and returns it.
    pub(crate) fn lend(&self) -> vk::Queue {
        let queue = self.lock();
        self.lent.store(true, Relaxed);
        *queue
    }
}

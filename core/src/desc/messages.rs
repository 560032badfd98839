//! The way from a driver's debug callback to the user.

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Handler = dyn Fn(log::Level, &str) + Send + Sync;

/// Where a driver's messages go: the `log` crate, unless a handler was given.
///
/// Both APIs forbid calls from inside their debug callback, so a message waits in a queue. It is
/// delivered when the device next finishes making something, submitting or waiting, on the thread
/// of that call and outside every lock. A handler may therefore use the device and drop resources.
#[derive(Clone, Default)]
pub struct Messages(Arc<Queue>);

#[derive(Default)]
struct Queue {
    handler: Option<Box<Handler>>,
    waiting: Mutex<Vec<(log::Level, String)>>,
    /// Whether `waiting` holds any, so that the usual call takes no lock.
    any: AtomicBool,
}

thread_local! {
    static DELIVERING: Cell<bool> = const { Cell::new(false) };
}

impl Messages {
    pub(super) fn to(handler: impl Fn(log::Level, &str) + Send + Sync + 'static) -> Self {
        let (waiting, any) = Default::default();
        Self(Arc::new(Queue { handler: Some(Box::new(handler)), waiting, any }))
    }

    /// Queues one message. A backend may call this anywhere, on any thread.
    pub fn send(&self, level: log::Level, text: &str) {
        let mut waiting = self.0.waiting();
        waiting.push((level, text.into()));
        self.0.any.store(true, Relaxed);
    }

    /// The caller holds no lock, and is not inside the driver.
    #[inline]
    pub(crate) fn deliver(&self) {
        // What a handler's own calls provoke waits for the next turn, or there might be no end.
        if self.0.any.load(Relaxed) && !DELIVERING.get() {
            self.0.deliver();
        }
    }
}

impl Queue {
    fn waiting(&self) -> MutexGuard<'_, Vec<(log::Level, String)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    fn deliver(&self) {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                DELIVERING.set(self.0);
            }
        }

        // A second panic, from the handler, would abort the process.
        let handler = self.handler.as_ref().filter(|_| !std::thread::panicking());
        let _restore = Restore(DELIVERING.replace(true));
        let messages = {
            let mut waiting = self.waiting();
            self.any.store(false, Relaxed);
            std::mem::take(&mut *waiting)
        };
        for (level, text) in messages {
            match handler {
                Some(handler) => handler(level, &text),
                None => log::log!(target: "lockstride::driver", level, "{text}"),
            }
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.deliver();
    }
}

/// Delivers when it is dropped. As a struct's last field, it does so after the others are gone.
pub(crate) struct DeliverOnDrop<M: std::borrow::Borrow<Messages>>(pub(crate) M);

impl<M: std::borrow::Borrow<Messages>> Drop for DeliverOnDrop<M> {
    #[inline]
    fn drop(&mut self) {
        self.0.borrow().deliver();
    }
}

impl fmt::Debug for Messages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.handler.is_some() { "handler" } else { "log" })
    }
}

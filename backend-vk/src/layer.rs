//! The validation layer, and keeping its old versions from crashing.
//!
//! They look up every call's device in a map with no lock, which opening or dropping any instance or
//! device changes. No lock of ours could cover every call, so threads take turns with such a layer:
//! a turn lasts as long as the instance.

use std::ffi::CStr;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use ash::vk;
use lockstride_core::driver::{lock, no_driver};
use lockstride_core::{Result, Validation};

use crate::convert::During;

pub(crate) const NAME: &CStr = c"VK_LAYER_KHRONOS_validation";
/// The map got its lock in December 2024, and this SDK is safely after that.
const THREAD_SAFE: u32 = vk::make_api_version(0, 1, 4, 309);
/// The thread whose turn it is may be waiting for ours. A small risk of a crash beats a sure hang.
const PATIENCE: Duration = Duration::from_secs(30);

/// Leave to make an instance with the layer. It must outlive that instance.
pub(crate) struct Layer {
    _turn: Option<Arc<Turn>>,
}

impl Layer {
    /// `None` if the instance is to go without.
    pub(crate) fn claim(entry: &ash::Entry, validation: Validation) -> Result<Option<Self>> {
        if validation == Validation::Off {
            return Ok(None);
        }
        // SAFETY: the loader is loaded.
        let layers = unsafe { entry.enumerate_instance_layer_properties() };
        let mut layers = layers.during("listing layers")?.into_iter();
        let required = validation == Validation::Required;
        Ok(match layers.find(|layer| layer.layer_name_as_c_str() == Ok(NAME)) {
            None if required => {
                return Err(no_driver(format_args!("the layer {NAME:?} is not installed")));
            }
            None => None,
            Some(layer) if layer.spec_version >= THREAD_SAFE => Some(Self { _turn: None }),
            Some(_) if required => Some(Self { _turn: Some(TURNS.wait(PATIENCE)) }),
            Some(_) => {
                let turn = TURNS.take_if_free();
                if turn.is_none() {
                    log::warn!(
                        "this device is not validated: another one is, and layers before 1.4.309 \
                         can crash with two"
                    );
                }
                turn.map(|turn| Self { _turn: Some(turn) })
            }
        })
    }
}

static TURNS: Turns = Turns::new();

struct Turns {
    latest: Mutex<Option<Holder>>,
    ended: Condvar,
}

struct Holder {
    turn: Weak<Turn>,
    thread: ThreadId,
    since: Instant,
}

/// All the instances that one thread has open share one.
struct Turn(&'static Turns);

impl Turns {
    const fn new() -> Self {
        Self { latest: Mutex::new(None), ended: Condvar::new() }
    }

    fn take_if_free(&'static self) -> Option<Arc<Turn>> {
        let mut latest = lock(&self.latest);
        let is_free = latest.as_ref().is_none_or(|holder| holder.turn.strong_count() == 0);
        is_free.then(|| self.begin(&mut latest))
    }

    /// Waits until no other thread has a turn, or one has kept its own for `patience`.
    fn wait(&'static self, patience: Duration) -> Arc<Turn> {
        let (mut latest, asked) = (lock(&self.latest), Instant::now());
        while let Some(holder) = latest.as_ref().filter(|holder| holder.turn.strong_count() > 0) {
            if holder.thread == thread::current().id() {
                return holder.turn.upgrade().unwrap_or_else(|| self.begin(&mut latest));
            }
            let Some(left) = patience.checked_sub(holder.since.max(asked).elapsed()) else { break };
            latest =
                self.ended.wait_timeout(latest, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        self.begin(&mut latest)
    }

    fn begin(&'static self, latest: &mut Option<Holder>) -> Arc<Turn> {
        let (turn, thread) = (Arc::new(Turn(self)), thread::current().id());
        *latest = Some(Holder { turn: Arc::downgrade(&turn), thread, since: Instant::now() });
        turn
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // With the lock held, no thread is between looking at the turn and waiting for its end.
        let _latest = lock(&self.0.latest);
        self.0.ended.notify_all();
    }
}

#[test]
fn threads_take_turns_but_none_waits_for_ever() {
    static TURNS: Turns = Turns::new();
    const LONG: Duration = Duration::from_secs(60);
    let first = TURNS.take_if_free().expect("nobody has it");
    assert!(TURNS.take_if_free().is_none());
    let second = TURNS.wait(LONG);
    assert!(Arc::ptr_eq(&first, &second), "a thread does not wait for itself");

    let other = thread::spawn(|| TURNS.wait(LONG));
    drop(first);
    thread::sleep(Duration::from_millis(100));
    assert!(!other.is_finished(), "one instance is still open");
    let dropped = Instant::now();
    drop(second);
    let kept = other.join().unwrap();
    assert!(dropped.elapsed() < LONG / 2, "the end of a turn wakes the next thread");

    let taken_over = TURNS.wait(Duration::from_millis(10));
    assert!(!Arc::ptr_eq(&kept, &taken_over));
}

//! A driver around a real one, which watches the core and injects faults through the backend traits.

mod driver;
mod window;

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use lockstride::driver::{Command, Connect, Entry, Handle, List, Object, Op};
use lockstride::*;

use crate::harness::{DriverErrors, Outcome};

type Watched = Weak<dyn Any + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Probe(Arc<Mutex<State>>);

#[derive(Default)]
pub(crate) struct State {
    /// Lets this many fallible calls pass, then fails one. A lost device fails the rest too.
    pub(crate) fault: Option<(u32, ErrorKind)>,
    /// The call that failed first.
    pub(crate) failed: Option<&'static str>,
    /// Whether an allocation that failed succeeds once idle memory has been freed.
    pub(crate) trim_helps: bool,
    just_failed: bool,
    /// Reports work as complete only once it is waited for, like a GPU that is far behind.
    pub(crate) slow: bool,
    pub(crate) plant: Option<Plant>,
    /// How often a buffer was destroyed while unfinished work named it.
    pub(crate) early_frees: u32,
    /// The steps and commands submitted so far.
    pub(crate) steps: usize,
    /// How many of the next frames find the window changed.
    pub(crate) outdated: u32,
    /// How often a window's images were made.
    pub(crate) configured: u32,
    /// The saved cache that the backend was given.
    pub(crate) cache: Option<Vec<u8>>,
    /// Makes those images.
    loader: Option<Loader>,
    objects: Vec<Watched>,
    buffers: HashMap<Handle, Watched>,
    /// The buffers that each unfinished submission names.
    in_flight: Vec<(u64, Watched)>,
}

/// A bug, put in to show that a test would find it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Plant {
    /// The backend never sees a barrier.
    MissingBarrier,
    /// The core takes submitted work for finished, and so frees what it uses.
    EarlyFree,
    /// Every wait fails for lack of memory.
    FailingWaits,
    /// Waits succeed, with the counter that a GPU has after a reset.
    Reset,
}

impl Probe {
    pub(crate) fn open(backend: Backend, desc: &DeviceDesc) -> Result<(Device, Self)> {
        let probe = Self::default();
        let driver = driver::Probed::new(backend.connect(desc, None)?, &probe);
        Ok((Device::from_driver(Box::new(driver), desc), probe))
    }

    /// Runs `body` on a validated device, which it may drop. Nothing may be freed early or leak.
    pub(crate) fn run(backend: Backend, body: impl FnOnce(Device, &Self) -> Outcome) {
        let errors = DriverErrors::default();
        let (device, probe) = Self::open(backend, &errors.watch(DeviceDesc::default())).unwrap();
        let outcome = body(device, &probe);
        errors.assert_none();
        outcome.unwrap_or_else(|error| panic!("on {backend}: {error}"));
        let early_frees = probe.state().early_frees;
        assert_eq!((early_frees, probe.alive()), (0, 0), "early frees and leaks on {backend}");
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// How many of the backend's objects exist: mapped memory and recorders too.
    pub(crate) fn alive(&self) -> usize {
        let mut state = self.state();
        state.objects.retain(|object| object.strong_count() > 0);
        state.buffers.retain(|_, buffer| buffer.strong_count() > 0);
        state.objects.len()
    }

    /// Fails if it is this call's turn.
    fn attempt(&self, call: &'static str) -> Result<()> {
        let mut state = self.state();
        state.just_failed = false;
        match &mut state.fault {
            None => return Ok(()),
            Some((left @ 1.., _)) => *left -= 1,
            &mut Some((0, kind)) => {
                state.fault.take_if(|_| kind != ErrorKind::DeviceLost);
                state.failed.get_or_insert(call);
                state.just_failed = true;
                return Err(Error::new(kind, format_args!("{call} was made to fail")));
            }
        }
        Ok(())
    }

    fn make(&self, call: &'static str, make: impl FnOnce() -> Result<Object>) -> Result<Object> {
        self.attempt(call)?;
        make().inspect(|object| self.state().objects.push(Arc::downgrade(&object.owner)))
    }

    fn watch_buffer(&self, buffer: &Object) {
        self.state().buffers.insert(buffer.handle, Arc::downgrade(&buffer.owner));
    }

    /// Adds the buffers that `list` names to `used`.
    fn note_uses(&self, list: &List, used: &mut Vec<Watched>) {
        let copied = list.ops.iter().flat_map(|op| match *op {
            Op::CopyBuffer { from, to, .. } => [Some(from.buffer), Some(to)],
            Op::ZeroBuffer(range)
            | Op::CopyToTexture { from: range, .. }
            | Op::CopyFromTexture { to: range, .. } => [Some(range.buffer), None],
            _ => [None; 2],
        });
        let drawn = list.commands.iter().map(|command| match *command {
            Command::BindVertices { buffer, .. } | Command::BindIndices { buffer, .. } => {
                Some(buffer)
            }
            _ => None,
        });
        let bound = list.entries.iter().map(|entry| match entry {
            Entry::Uniform(range) | Entry::Storage(range) => Some(range.buffer),
            _ => None,
        });
        let mut state = self.state();
        state.steps += list.ops.len() + list.commands.len();
        let handles = copied.chain(drawn).chain(bound).flatten();
        used.extend(
            handles.map(|handle| state.buffers.get(&handle).cloned().unwrap_or(Weak::<()>::new())),
        );
    }
}

impl State {
    /// Counts the buffers that are gone though their work has not finished.
    fn check_in_flight(&mut self) {
        let before = self.in_flight.len();
        self.in_flight.retain(|(_, buffer)| buffer.strong_count() > 0);
        self.early_frees += (before - self.in_flight.len()) as u32;
    }
}

/// Makes `name::gl` and `name::vk` tests of each `fn name(device: Device, probe: &Probe) -> Outcome`.
macro_rules! probed {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn gl() {
                crate::probe::Probe::run(lockstride::Backend::Gl, super::$name);
            }

            #[test]
            fn vk() {
                crate::probe::Probe::run(lockstride::Backend::Vulkan, super::$name);
            }
        }
    )*};
}

pub(crate) use probed;

//! A thread with a second context, which makes and fills what other threads load.
//!
//! They wait for it, and so get the driver's own answer while the device's thread is busy or blocked.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use lockstride_core::Result;

use super::{lock, no_sibling, out_of_memory};
use crate::context::Context;

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

pub(super) struct Worker(Mutex<State>);

enum State {
    /// The thread starts with the first job.
    Waiting(Context),
    Running(Sender<Job<'static>>, JoinHandle<Option<Context>>),
    /// The context is kept, as mappings that it made may still be in use.
    Stopped(#[expect(dead_code, reason = "held for its destructor")] Option<Context>),
}

impl Worker {
    /// With no context, it takes no jobs.
    pub(super) fn new(context: Option<Context>) -> Self {
        Self(Mutex::new(context.map_or(State::Stopped(None), State::Waiting)))
    }

    /// Runs `work` with the second context current, and waits for it. `None` means that there is none.
    pub(super) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<Option<T>> {
        let (reply, result) = mpsc::sync_channel(1);
        let job: Job<'_> = Box::new(move || drop(reply.send(work())));
        // SAFETY: what the job borrows outlives it, as `recv` returns only once it has run or is dropped.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        {
            let mut state = lock(&self.0);
            if matches!(*state, State::Waiting(_)) {
                state.start()?;
            }
            let State::Running(jobs, _) = &*state else { return Ok(None) };
            drop(jobs.send(job));
        }
        Ok(Some(result.recv().expect("the worker's job panicked")))
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(*lock(&self.0), State::Running(..))
    }

    /// Has a running worker do `work`, and does not wait.
    pub(super) fn post(&self, work: impl FnOnce() + Send + 'static) {
        if let State::Running(jobs, _) = &*lock(&self.0) {
            drop(jobs.send(Box::new(work)));
        }
    }

    /// Ends the thread once its jobs are done.
    pub(super) fn stop(&self) {
        let mut state = lock(&self.0);
        if let State::Running(jobs, thread) = std::mem::replace(&mut *state, State::Stopped(None)) {
            drop(jobs);
            *state = State::Stopped(thread.join().ok().flatten());
        }
    }
}

impl State {
    /// If there is no memory for a thread, it stays waiting for the next job.
    fn start(&mut self) -> Result<()> {
        let (jobs, queue) = mpsc::channel::<Job<'_>>();
        let (hand_over, handed) = mpsc::sync_channel::<Context>(1);
        let (report, entered) = mpsc::sync_channel(1);
        let serve = move || {
            let context = handed.recv().ok()?;
            drop(report.send(context.enter()));
            queue.into_iter().for_each(|job| job());
            context.release();
            Some(context)
        };
        let thread = thread::Builder::new().name("lockstride GL".into());
        let thread = thread.spawn(serve).map_err(|_| out_of_memory())?;
        if let Self::Waiting(context) = std::mem::replace(self, Self::Stopped(None)) {
            drop(hand_over.send(context));
        }
        if entered.recv().is_ok_and(|entered| entered.inspect_err(no_sibling).is_ok()) {
            *self = Self::Running(jobs, thread);
        }
        Ok(())
    }
}

//! A thread with a second context, which makes and fills what other threads load.
//!
//! They wait for it, and so get the driver's own answer while the device's thread is busy or blocked.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::lock;
use crate::context::Context;

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

pub(super) struct Worker(Mutex<State>);

enum State {
    /// The thread starts with the first job.
    Waiting(Context),
    Running(Sender<Job<'static>>, JoinHandle<Context>),
    /// The context is kept, as mappings that it made may still be in use.
    Stopped(#[expect(dead_code, reason = "held for its destructor")] Option<Context>),
}

impl Worker {
    /// With no context, it takes no jobs.
    pub(super) fn new(context: Option<Context>) -> Self {
        Self(Mutex::new(context.map_or(State::Stopped(None), State::Waiting)))
    }

    /// Runs `work` with the second context current, and waits for it. `None` means that there is none.
    pub(super) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Option<T> {
        let (reply, result) = mpsc::sync_channel(1);
        let job: Job<'_> = Box::new(move || drop(reply.send(work())));
        // SAFETY: what the job borrows outlives it, as `recv` returns only once it has run or is dropped.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        {
            let mut state = lock(&self.0);
            *state = match std::mem::replace(&mut *state, State::Stopped(None)) {
                State::Waiting(context) => start(context).unwrap_or(State::Stopped(None)),
                other => other,
            };
            let State::Running(jobs, _) = &*state else { return None };
            jobs.send(job).ok()?;
        }
        result.recv().ok()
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
            *state = State::Stopped(thread.join().ok());
        }
    }
}

fn start(context: Context) -> Option<State> {
    let ((jobs, queue), (report, entered)) = (mpsc::channel::<Job<'_>>(), mpsc::sync_channel(1));
    let serve = move || {
        drop(report.send(context.enter()));
        queue.into_iter().for_each(|job| job());
        context.release();
        context
    };
    let thread = thread::Builder::new().name("lockstride GL".into()).spawn(serve).ok()?;
    let entered = entered.recv().ok()?;
    entered
        .inspect_err(|error| log::warn!("other threads have no OpenGL context: {error}"))
        .ok()?;
    Some(State::Running(jobs, thread))
}

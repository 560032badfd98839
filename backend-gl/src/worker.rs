//! A thread with a context of its own, which works for threads that have none.
//!
//! They wait for it, and so get the driver's own answer while the device's thread is busy or blocked.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use lockstride_core::driver::lock;
use lockstride_core::{Error, Result};

use crate::context::sibling::Sibling;
use crate::error::out_of_memory;

type Context = Box<dyn Sibling>;
type Job<'a> = Box<dyn FnOnce(&dyn Sibling) + Send + 'a>;

pub(crate) struct Worker {
    state: Mutex<State>,
    /// So that asking does not wait while the thread starts.
    has_started: AtomicBool,
}

enum State {
    /// The thread starts with the first job.
    Waiting(Context),
    Running(Sender<Job<'static>>, JoinHandle<Option<Context>>),
    /// The context is kept, as mappings that it made may still be in use.
    Stopped(#[expect(dead_code, reason = "held for its destructor")] Option<Context>),
}

impl Worker {
    /// With no context, it takes no jobs.
    pub(crate) fn new(context: Result<Context>) -> Self {
        let state = context.inspect_err(no_sibling).map_or(State::Stopped(None), State::Waiting);
        Self { state: Mutex::new(state), has_started: false.into() }
    }

    /// Runs `work` with its context current, and waits for it. `None` means that there is none.
    pub(crate) fn run<T: Send>(
        &self,
        work: impl FnOnce(&dyn Sibling) -> T + Send,
    ) -> Result<Option<T>> {
        let (reply, result) = mpsc::sync_channel(1);
        let job: Job<'_> = Box::new(move |context| drop(reply.send(work(context))));
        // SAFETY: what the job borrows outlives it, as `recv` returns only once it has run or is dropped.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        {
            let mut state = lock(&self.state);
            if matches!(*state, State::Waiting(_)) {
                state.start()?;
            }
            let State::Running(jobs, _) = &*state else { return Ok(None) };
            self.has_started.store(true, Relaxed);
            drop(jobs.send(job));
        }
        Ok(Some(result.recv().expect("the worker's job panicked")))
    }

    pub(crate) fn has_started(&self) -> bool {
        self.has_started.load(Relaxed)
    }

    /// Has a running worker do `work`, and does not wait.
    pub(crate) fn post(&self, work: impl FnOnce(&dyn Sibling) + Send + 'static) {
        if let State::Running(jobs, _) = &*lock(&self.state) {
            drop(jobs.send(Box::new(work)));
        }
    }

    /// Ends the thread once its jobs are done.
    pub(crate) fn stop(&self) {
        let mut state = lock(&self.state);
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
            queue.into_iter().for_each(|job| job(&*context));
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

fn no_sibling(error: &Error) {
    log::warn!("another thread gets no OpenGL context: {error}");
}

//! Workers that only compile, so that a long compile holds up neither uploads nor another compile.
//!
//! There are as many as threads have ever compiled at once, up to a limit.

use std::sync::{Condvar, Mutex, PoisonError};

use lockstride_core::driver::lock;
use lockstride_core::{ErrorKind, Result};

use crate::context::sibling::Sibling;
use crate::worker::Worker;

/// Each context costs megabytes.
const MOST: usize = 8;

#[derive(Default)]
pub(crate) struct Compilers {
    pool: Mutex<Pool>,
    changed: Condvar,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Worker>,
    /// Those that work, or are being started.
    busy: usize,
    /// Whether the driver has refused one more context.
    is_full: bool,
}

/// One of the busy places, which is given up when it is dropped.
struct Turn<'a> {
    compilers: &'a Compilers,
    worker: Option<Worker>,
}

impl Compilers {
    /// As [`Worker::run`]. New contexts are siblings of `first`'s, which does the work itself if the
    /// driver gives none.
    pub(crate) fn run<T: Send>(
        &self,
        first: &Worker,
        work: impl FnOnce(&dyn Sibling) -> T + Send,
    ) -> Result<Option<T>> {
        while let Some(mut turn) = self.wait_for_turn() {
            if turn.worker.is_none() {
                turn.worker = start(first)?;
            }
            match &turn.worker {
                Some(worker) => return worker.run(work),
                None => lock(&self.pool).is_full = true,
            }
        }
        first.run(work)
    }

    /// Ends their threads. None is busy.
    pub(crate) fn stop(&self) {
        lock(&self.pool).idle.iter().for_each(Worker::stop);
    }

    /// An idle worker, or else leave to start one. `None` means that there never will be one.
    fn wait_for_turn(&self) -> Option<Turn<'_>> {
        let has_turn = |pool: &Pool| !pool.idle.is_empty() || !pool.is_full && pool.busy < MOST;
        let pool =
            self.changed.wait_while(lock(&self.pool), |pool| !has_turn(pool) && pool.busy > 0);
        let mut pool = pool.unwrap_or_else(PoisonError::into_inner);
        has_turn(&pool).then(|| {
            pool.busy += 1;
            Turn { compilers: self, worker: pool.idle.pop() }
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut pool = lock(&self.compilers.pool);
        pool.idle.extend(self.worker.take());
        pool.busy -= 1;
        self.compilers.changed.notify_all();
    }
}

/// `None` means that the driver refuses. A lack of memory may pass, so that is an error.
fn start(first: &Worker) -> Result<Option<Worker>> {
    match first.run(|context| context.sibling())? {
        None => Ok(None),
        Some(Err(error)) if error.kind() == ErrorKind::OutOfMemory => Err(error),
        Some(context) => {
            let worker = Worker::new(context);
            Ok(worker.run(|_| ())?.map(|()| worker))
        }
    }
}

//! Where a thread's time goes.

use std::time::Instant;

use harness::thread_ns;

/// In milliseconds.
#[derive(Clone, Copy)]
pub struct Spent {
    pub wall: f64,
    pub cpu: f64,
    /// Asleep on a lock or another thread: neither running, nor waiting for a core.
    pub blocked: f64,
}

impl Spent {
    pub fn on<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (queued, sleeps) = (queued_ns(), times_slept());
        let (wall, cpu) = (Instant::now(), thread_ns());
        let result = work();
        let (cpu, wall) = ((thread_ns() - cpu) as f64, wall.elapsed().as_nanos() as f64);
        // What a hypervisor takes from a thread that never slept is in none of the clocks.
        let slept = times_slept() > sleeps;
        let blocked = if slept { (wall - cpu - (queued_ns() - queued)).max(0.0) } else { 0.0 };
        (result, Self { wall: wall / 1e6, cpu: cpu / 1e6, blocked: blocked / 1e6 })
    }
}

/// How long this thread has waited for a core.
fn queued_ns() -> f64 {
    let times = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    times.split(' ').nth(1).and_then(|time| time.parse().ok()).unwrap_or(0.0)
}

fn times_slept() -> libc::c_long {
    // SAFETY: `rusage` is plain integers, and the pointer is to a live one.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_nvcsw
    }
}

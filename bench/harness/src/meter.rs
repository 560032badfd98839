//! The clocks and the allocation counter.

use std::alloc::{GlobalAlloc, Layout, System};
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;
use std::{fmt, io, mem};

/// What a frame cost. As text, it is the line that a contender prints.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The calling thread's CPU time for each operation.
    pub cpu_ns: f64,
    /// The elapsed time for each operation.
    pub wall_ns: f64,
    /// The Rust heap allocations in the frame.
    pub allocs: f64,
}

impl Sample {
    /// Runs a frame of so many operations.
    pub(crate) fn take<T>(operations: usize, frame: impl FnOnce() -> T) -> (T, Self) {
        let (allocs, wall, cpu) = (ALLOCATIONS.load(Relaxed), Instant::now(), thread_ns());
        let result = frame();
        let sample = Self {
            cpu_ns: (thread_ns() - cpu) as f64 / operations as f64,
            wall_ns: wall.elapsed().as_nanos() as f64 / operations as f64,
            allocs: (ALLOCATIONS.load(Relaxed) - allocs) as f64,
        };
        (result, sample)
    }

    /// The median of each field.
    pub fn median(samples: &[Self]) -> Self {
        let of = |field: fn(&Self) -> f64| median(samples.iter().map(field));
        Self { cpu_ns: of(|s| s.cpu_ns), wall_ns: of(|s| s.wall_ns), allocs: of(|s| s.allocs) }
    }
}

/// One of the sizes that Linux keeps for this process, such as `VmRSS`.
pub fn process_mib(name: &str) -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux");
    let line = status.lines().find_map(|line| line.strip_prefix(name)?[1..].strip_suffix("kB"));
    line.and_then(|size| size.trim().parse::<i64>().ok()).expect("a size in kB") >> 10
}

/// The middle value, or the upper of the middle two. There must be a value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {}", self.cpu_ns, self.wall_ns, self.allocs)
    }
}

impl FromStr for Sample {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let fields: Result<Vec<f64>, _> = line.split_whitespace().map(str::parse).collect();
        match fields.as_deref() {
            Ok(&[cpu_ns, wall_ns, allocs]) => Ok(Self { cpu_ns, wall_ns, allocs }),
            _ => Err(format!("{line:?} is not a sample")),
        }
    }
}

/// The CPU time that this thread has used.
pub fn thread_ns() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Keeps this thread, and the driver threads that it starts later, on the core that it is on.
pub(crate) fn pin_to_core() {
    // SAFETY: zeros are the empty set, and the call is given the set's true size.
    let status = unsafe {
        let mut cores: libc::cpu_set_t = mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu() as usize, &mut cores);
        libc::sched_setaffinity(0, size_of_val(&cores), &cores)
    };
    assert!(status == 0, "cannot pin to a core: {}", io::Error::last_os_error());
}

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

impl Counting {
    /// A locked add would tax the contenders that allocate. Racing threads may lose a count.
    fn count(&self) {
        ALLOCATIONS.store(ALLOCATIONS.load(Relaxed) + 1, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged.
#[expect(unsafe_op_in_unsafe_fn, reason = "each body has its function's contract")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.count();
        System.alloc(layout)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.count();
        System.alloc_zeroed(layout)
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.count();
        System.realloc(pointer, layout, size)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        System.dealloc(pointer, layout)
    }
}

//! Client requests that tell callgrind what to count. They do nothing when it is not there.

// The numbers of `callgrind.h`.
const TOGGLE_COLLECT: usize = 0x4354_0002;
const START_INSTRUMENTATION: usize = 0x4354_0004;
const STOP_INSTRUMENTATION: usize = 0x4354_0005;
const DUMP_STATS: usize = 0x4354_0000;

/// Counts the instructions that this thread runs in `frame`, and dumps the counts.
pub(crate) fn count<T>(frame: impl FnOnce() -> T) -> T {
    request(START_INSTRUMENTATION);
    request(TOGGLE_COLLECT);
    let result = frame();
    request(TOGGLE_COLLECT);
    request(DUMP_STATS);
    request(STOP_INSTRUMENTATION);
    result
}

#[cfg(target_arch = "x86_64")]
fn request(number: usize) {
    let words = [number, 0, 0, 0, 0, 0];
    // SAFETY: the rotations add up to two full turns and the exchange is with itself, so nothing
    // changes. Valgrind knows the sequence, reads `words` and answers in `rdx`.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") words.as_ptr(),
            inout("rdx") 0usize => _,
        );
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn request(_: usize) {}

//! Assertions about what the GPU computed, which stand aside on a driver that computes nothing.
//!
//! AMD's drivers can run with no GPU behind them, and then every readback is zeros. With
//! `LOCKSTRIDE_TEST_NO_PIXELS=1` these macros still evaluate their operands, but a mismatch lets the
//! test go on. A driver's error, a crash, an `Err` and a plain `assert!` fail it as always.

use std::sync::LazyLock;

/// Whether the driver runs the commands that it is given.
pub(crate) fn draws() -> bool {
    static DRAWS: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("LOCKSTRIDE_TEST_NO_PIXELS").is_none());
    *DRAWS
}

/// `assert!`, for a result that was read back.
macro_rules! assert_result {
    ($holds:expr $(, $($message:tt)*)?) => {
        if crate::harness::draws() {
            assert!($holds $(, $($message)*)?)
        } else {
            let _: bool = $holds;
        }
    };
}

/// `assert_eq!`, for a result that was read back.
#[allow(unused_macros, reason = "the examples' tests share this file")]
macro_rules! assert_result_eq {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        match (&$left, &$right) {
            (left, right) if crate::harness::draws() => {
                assert_eq!(*left, *right $(, $($message)*)?)
            }
            _ => {}
        }
    };
}

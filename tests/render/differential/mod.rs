//! Seeded random work, compared with a model or between the backends.
//!
//! `LOCKSTRIDE_SOAK` is the number of cases in each test, and `LOCKSTRIDE_SEED` the first one's
//! seed. A failure names its seed and lists its steps.

mod bytes;
pub(crate) mod likeness;
mod scenes;
mod texels;
mod transfers;

use std::ops::Range;

use fastrand::Rng;

fn seeds(quick: u64) -> Range<u64> {
    let number = |name, default| {
        std::env::var(name).map_or(default, |text| text.parse().expect("it takes a number"))
    };
    let first = number("LOCKSTRIDE_SEED", 0);
    first..first + number("LOCKSTRIDE_SOAK", quick)
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// A part of `0..len` that is not empty. One time in three it is all of it.
fn part(rng: &mut Rng, len: u32) -> Range<u32> {
    if rng.u8(..3) == 0 {
        return 0..len;
    }
    let start = rng.u32(..len);
    start..rng.u32(start + 1..=len)
}

//! What every contender shares: the workloads, their data, the clocks and the check of the result.
//!
//! A contender is a program that takes `BACKEND WORKLOAD MODE`, runs that one workload through a
//! [`Bench`] and prints one [`Sample`]. A wrong result is a panic.

mod bench;
mod callgrind;
mod expected;
pub mod glsl;
mod meter;
mod scene;
mod workload;

pub use bench::{Bench, Device, on_threads};
pub use bytemuck::cast_slice;
pub use meter::{Sample, median, process_mib, thread_ns};
pub use scene::*;
pub use workload::*;

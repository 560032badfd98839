//! The workloads on lockstride's safe API, with all of its checks on.

#![forbid(unsafe_code)]

mod gpu;
mod wide;
mod workloads;

use gpu::Gpu;
use harness::{Bench, Resource, Workload};

/// Runs whichever workload was asked for.
pub fn run(bench: &Bench) {
    let gpu = &mut Gpu::new(bench).unwrap();
    let ran = match bench.workload {
        Workload::Draws | Workload::Startup => workloads::draws(bench, gpu),
        Workload::Switches => workloads::switches(bench, gpu),
        Workload::Stream => workloads::stream(bench, gpu),
        Workload::Create => workloads::create(bench, gpu),
        Workload::Pool => workloads::pool(bench, gpu),
        Workload::DrawsMany => workloads::draws_many(bench, gpu),
        Workload::Upload(resource, size) | Workload::Readback(resource, size) => match resource {
            Resource::Buffer => wide::buffer_transfers(bench, gpu, size),
            Resource::Texture => wide::texture_transfers(bench, gpu, size),
        },
        Workload::Groups => wide::groups(bench, gpu),
        Workload::Pipeline => wide::pipeline(bench, gpu),
        Workload::Passes => wide::passes(bench, gpu),
        Workload::Dispatches => wide::dispatches(bench, gpu),
        Workload::Scale(draws) => wide::scale(bench, gpu, draws),
        Workload::Threads(count) => wide::threads(bench, gpu, count),
        Workload::PoolMulti => bench.refuse(),
    };
    ran.unwrap();
}

/// Runs `draws`, and links nothing that only the other workloads need.
pub fn run_draws(bench: &Bench) {
    match bench.workload {
        Workload::Draws => workloads::draws(bench, &mut Gpu::new(bench).unwrap()).unwrap(),
        _ => bench.refuse(),
    }
}

//! The OpenGL floor: 4.5 direct state access on glow, with no state cache and no checks.
#![expect(unsafe_op_in_unsafe_fn, reason = "nearly every line is a call to the driver")]

mod extra;
mod gpu;
mod wide;
mod workloads;

use gpu::Gpu;
use harness::{Backend, Bench, Resource, Workload};

fn main() {
    let bench = &Bench::from_args();
    if bench.backend != Backend::Gl {
        bench.refuse();
    }
    // SAFETY: the context stays current, every pointer handed to it covers the bytes it names,
    // and the harness waits for each frame before the next writes mapped memory.
    unsafe {
        let gpu = &mut Gpu::new(bench);
        match bench.workload {
            Workload::Draws | Workload::Startup => workloads::draws(bench, gpu),
            Workload::Switches => workloads::switches(bench, gpu),
            Workload::Stream => workloads::stream(bench, gpu),
            Workload::Create => workloads::create(bench, gpu),
            Workload::Pool => workloads::pool(bench, gpu),
            Workload::PoolMulti => workloads::pool_multi(bench, gpu),
            Workload::DrawsMany => workloads::draws_many(bench, gpu),
            Workload::Upload(resource, size) | Workload::Readback(resource, size) => match resource
            {
                Resource::Buffer => wide::buffer_transfers(bench, gpu, size),
                Resource::Texture => wide::texture_transfers(bench, gpu, size),
            },
            Workload::Pipeline => wide::pipeline(bench, gpu),
            Workload::Passes => wide::passes(bench, gpu),
            Workload::Dispatches => wide::dispatches(bench, gpu),
            Workload::Scale(draws) => wide::scale(bench, gpu, draws),
            Workload::Groups | Workload::Threads(_) => bench.refuse(),
        }
    }
}

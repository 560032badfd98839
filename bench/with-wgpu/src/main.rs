//! The wgpu contender.

fn main() {
    with_wgpu::run(&harness::Bench::from_args());
}

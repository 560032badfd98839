//! `draws` alone, on either backend: the program whose footprint is measured.

fn main() {
    with_wgpu::run_draws(&harness::Bench::from_args());
}

//! The lockstride contender.

fn main() {
    with_lockstride::run(&harness::Bench::from_args());
}

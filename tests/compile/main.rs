//! Tests of what builds. Legal forms are the modules below, so they pass by compiling;
//! each file under `fail/` must be refused with the message in the `.stderr` beside it.
//!
//! `TRYBUILD=overwrite cargo test --test compile` records the messages again.

mod derived_blocks;
mod layers;
mod layouts;
mod precompiled;
#[cfg(feature = "glsl")]
mod program;
#[cfg(all(feature = "glsl", feature = "runtime-glsl"))]
mod runtime;

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/compile/fail/*/*.rs");
}

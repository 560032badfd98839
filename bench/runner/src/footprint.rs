//! The size and the clean build of the `draws` program with both backends.

use crate::{cargo, table};
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::{fs, mem};

const OURS: &str = "with-lockstride";

struct Footprint {
    stripped_kib: u64,
    build_seconds: f64,
}

pub fn report() -> Result<()> {
    let (wgpu_target, target) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let wgpu = measure("with-wgpu", wgpu_target.path())?;
    let ours = measure(OURS, target.path())?;
    let without_compiler = without_compiler(target.path())?;
    let line = |name: &str, kib: u64, seconds: f64| {
        let ratio = seconds / wgpu.build_seconds;
        vec![name.into(), format!("{kib} KiB"), format!("{seconds:.0} s ({ratio:.2}x)")]
    };
    let lines = [
        ["`draws` program", "stripped size", "clean build, CPU time"].map(String::from).into(),
        line("wgpu", wgpu.stripped_kib, wgpu.build_seconds),
        line("lockstride", ours.stripped_kib, ours.build_seconds),
        line("lockstride, less its shader compiler", ours.stripped_kib, without_compiler),
    ];
    print!("{}", table::markdown(&lines));
    Ok(())
}

/// Builds a package's `draws` program.
fn measure(package: &str, target: &Path) -> Result<Footprint> {
    let name = format!("{package}-draws");
    let mut build = cargo::command("build", cargo::workspace(), package, target);
    let build_seconds = cpu_seconds(build.args(["--bin", &name]))?;
    let (binary, stripped) = (target.join("release").join(name), target.join("stripped"));
    cargo::output(Command::new("strip").arg("-o").arg(&stripped).arg(binary))?;
    Ok(Footprint { stripped_kib: fs::metadata(stripped)?.len() / 1024, build_seconds })
}

/// The program cannot be built without the compiler, so this adds up the rest: clean builds of
/// the library and the harness, and a rebuild of the program's own crates in `built`.
fn without_compiler(built: &Path) -> Result<f64> {
    let (bench, clean) = (cargo::workspace(), tempfile::tempdir()?);
    let mut library = cargo::command("build", &bench.join(".."), "lockstride", clean.path());
    let library = cpu_seconds(library.args(["--no-default-features", "--features", "gl,vk"]))?;
    let harness = cpu_seconds(&mut cargo::command("build", bench, "harness", clean.path()))?;
    cargo::output(&mut cargo::command("clean", bench, OURS, built))?;
    Ok(library + harness + measure(OURS, built)?.build_seconds)
}

/// Runs a build with compiler caches off.
fn cpu_seconds(build: &mut Command) -> Result<f64> {
    let before = children_seconds();
    cargo::output(build.envs([("CCACHE_DISABLE", "1"), ("RUSTC_WRAPPER", "")]))?;
    Ok(children_seconds() - before)
}

fn children_seconds() -> f64 {
    // SAFETY: `rusage` is plain integers, and the pointer is to a live one.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

//! Prints what 200 new pipelines cost, on the backend that `LOCKSTRIDE_BACKEND` names.
//!
//! Each figure has a process to itself, so that no driver remembers an earlier one's shaders.

mod clocks;
mod frames;
mod material;
mod start;

use std::process::Command;
use std::{env, fs};

use lockstride::{Adapter, Backend, Device};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    let backend = Backend::from_env()?;
    match Vec::from_iter(env::args().skip(1)).as_slice() {
        [] => all(backend),
        [figure, _] if figure == "frames" => frames::report(&Device::headless(backend)?),
        [figure, folder] if figure == "cold" => start::cold(backend, folder.as_ref()),
        [figure, folder] if figure == "warm" => start::warm(backend, folder.as_ref()),
        _ => Err("no such figure".into()),
    }
}

fn all(backend: Backend) -> Result<()> {
    let Adapter { api, name, driver, .. } = Device::headless(backend)?.adapter().clone();
    println!("{api} on {name} ({driver})");
    let folder = tempfile::tempdir()?;
    let run = |figure: &str, drivers_cache: Option<&str>| -> Result<()> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(figure).arg(folder.path());
        match drivers_cache.map(|name| folder.path().join(name)) {
            Some(path) => {
                fs::create_dir_all(&path)?;
                command.env("MESA_SHADER_CACHE_DIR", &path).env("__GL_SHADER_DISK_CACHE_PATH", path)
            }
            None => command
                .envs([("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")])
                // Mesa's own threads would hide what a frame costs.
                .envs([("GALLIUM_THREAD", "0"), ("mesa_glthread", "false")]),
        };
        command.status()?.success().then_some(()).ok_or_else(|| format!("{figure} failed").into())
    };
    run("frames", None)?;
    run("cold", Some("kept"))?;
    println!("with the driver's own disk cache emptied:");
    run("warm", Some("empty"))?;
    println!("with the driver's own disk cache as the cold start left it:");
    run("warm", Some("kept"))
}

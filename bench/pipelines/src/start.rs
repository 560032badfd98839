//! How long a loader thread takes to have every permutation ready: from GLSL, and from saved files.

use std::path::Path;
use std::time::Instant;
use std::{fs, thread};

use lockstride::runtime::{self, Loaded};
use lockstride::{Backend, Device, DeviceDesc};

use crate::Result;
use crate::material::{self, Material, PERMUTATIONS};

const CACHE: &str = "pipelines.bin";

/// Leaves the programs and the cache in `folder`.
pub fn cold(backend: Backend, folder: &Path) -> Result<()> {
    let no_cache = || Ok(Vec::new());
    let (device, programs) = start("cold", backend, no_cache, |it| Ok(material::compile(it)?))?;
    for (number, program) in programs.iter().enumerate() {
        fs::write(folder.join(number.to_string()), runtime::save(program))?;
    }
    let cache = device.pipeline_cache()?;
    println!("the cache has {} KiB", cache.len() >> 10);
    Ok(fs::write(folder.join(CACHE), cache)?)
}

pub fn warm(backend: Backend, folder: &Path) -> Result<()> {
    let load = |number: u32| Ok(runtime::load(fs::read(folder.join(number.to_string()))?)?);
    start("warm", backend, || Ok(fs::read(folder.join(CACHE))?), load).map(drop)
}

fn start(
    name: &str,
    backend: Backend,
    cache: impl FnOnce() -> Result<Vec<u8>>,
    program: impl Fn(u32) -> Result<Loaded<Material>> + Send + Sync,
) -> Result<(Device, Vec<Loaded<Material>>)> {
    let open = || Ok(Device::new(backend, &DeviceDesc::default().pipeline_cache(cache()?))?);
    let (device, opening) = timed(open)?;
    let loader = device.loader();
    let load = || -> Result<_> {
        let (all, reading) = timed(|| (0..PERMUTATIONS).map(&program).collect::<Result<Vec<_>>>())?;
        let make = |program| Ok(material::pipeline(&loader, program)?);
        let (_, making) = timed(|| all.iter().map(make).collect::<Result<Vec<_>>>())?;
        Ok((all, [reading, making]))
    };
    let (all, [programs, pipelines]) =
        thread::scope(|scope| scope.spawn(load).join().expect("it does not panic"))?;
    println!(
        "{name}: {:.0} ms, of which programs {programs:.0} and pipelines {pipelines:.0}, \
         after {opening:.0} to open the device",
        programs + pipelines
    );
    Ok((device, all))
}

/// The result, and the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

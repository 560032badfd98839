//! Prints how lockstride's use of memory scales, on the backend that `LOCKSTRIDE_BACKEND` names.
//!
//! Each figure has a process to itself, so that the process's memory is its own.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use harness::{median, process_mib};
use lockstride::*;

type Figure = fn(&Device) -> Result<String>;

const FIGURES: [(&str, Figure); 4] = [
    ("crowded", crowded),
    ("loading", loading),
    ("empty-bc7", empty_bc7),
    ("heavy-frame", heavy_frame),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = || Device::headless(Backend::from_env()?);
    if let Some(wanted) = env::args().nth(1) {
        let (_, figure) =
            FIGURES.iter().find(|(name, _)| *name == wanted).ok_or("no such figure")?;
        println!("{wanted}: {}", figure(&device()?)?);
        return Ok(());
    }
    let Adapter { api, name, driver, .. } = device()?.adapter().clone();
    println!("{api} on {name} ({driver})");
    for (name, _) in FIGURES {
        if !Command::new(env::current_exe()?).arg(name).status()?.success() {
            return Err(format!("{name} failed").into());
        }
    }
    Ok(())
}

/// Makes textures among so many live ones, between which lie holes too small for them.
fn crowded(device: &Device) -> Result<String> {
    let texture = |side| device.texture(&TextureDesc::sampled(Format::Rgba8Unorm, [side; 2]));
    let mut live = Vec::new();
    let mut among = |count: usize| -> Result<f64> {
        let mut holes = Vec::new();
        while live.len() < count {
            live.push(texture(16)?);
            holes.push(texture(16)?);
            if live.len() % 500 == 0 {
                device.wait()?;
            }
        }
        drop(holes);
        let round = || -> Result<f64> {
            device.wait()?;
            let start = Instant::now();
            let made = (0..200).map(|_| texture(48)).collect::<Result<Vec<_>>>()?;
            Ok(start.elapsed().as_secs_f64() * 1e6 / made.len() as f64)
        };
        Ok(median((0..21).map(|_| round()).collect::<Result<Vec<_>>>()?))
    };
    let (few, many) = (among(1000)?, among(64_000)?);
    Ok(format!("a texture takes {few:.2} µs among 1,000 live ones, and {many:.2} µs among 64,000"))
}

/// Loads 2 GiB of textures on a thread, while the device's thread is blocked.
fn loading(device: &Device) -> Result<String> {
    let (loader, texels) = (device.loader(), vec![0x55_u8; 64 << 20]);
    let (before, start) = (process_mib("VmRSS"), Instant::now());
    let load = || -> Result<_> {
        let (mut textures, mut most) = (Vec::new(), 0);
        for side in [4096, 2048, 1500, 1024, 700, 512, 200].into_iter().cycle() {
            let desc = TextureDesc::sampled(Format::Rgba8Unorm, [side; 2]);
            textures.push(loader.texture_with(&desc, &texels[..(4 * side * side) as usize])?);
            let memory = loader.memory();
            most = most.max(memory.staged_bytes + memory.pooled_bytes);
            if memory.bytes >= 2 << 30 {
                break;
            }
        }
        Ok((textures, most >> 20))
    };
    let (_textures, most) = thread::scope(|scope| scope.spawn(load).join().unwrap())?;
    device.wait()?;
    let (loaded, seconds) = (device.memory().bytes >> 20, start.elapsed().as_secs_f64());
    let peak = process_mib("VmHWM") - before;
    Ok(format!(
        "{loaded} MiB in {seconds:.2} s, with at most {most} MiB of staging; the process grew by at \
         most {peak} MiB"
    ))
}

/// Times the submit after sixteen empty textures of 4096 by 4096 with mips.
fn empty_bc7(device: &Device) -> Result<String> {
    let desc = TextureDesc::sampled(Format::Bc7Srgb, [4096; 2]).all_mips();
    let round = |elsewhere: bool| -> Result<f64> {
        let loader = device.loader();
        let make = move || (0..16).map(|_| loader.texture(&desc)).collect::<Result<Vec<_>>>();
        let textures = if elsewhere { thread::spawn(make).join().unwrap() } else { make() }?;
        let start = Instant::now();
        device.submit(device.encoder())?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        drop(textures);
        device.wait().map(|()| milliseconds)
    };
    let typical = |elsewhere| (0..5).map(|_| round(elsewhere)).collect::<Result<Vec<_>>>();
    let (here, elsewhere) = (median(typical(false)?), median(typical(true)?));
    Ok(format!("the next submit takes {here:.2} ms, or {elsewhere:.2} ms if a loader made them"))
}

#[derive(Bindings)]
struct Tint {
    tint: Uniform<[f32; 4]>,
}

program! {
    struct Tinted {
        vertex: inline "#version 450
            void main() { gl_Position = vec4(2.0); }",
        fragment: inline "#version 450
            uniform Tint { vec4 tint; };
            out vec4 colour;
            void main() { colour = tint; }",
        bindings: Tint,
    }
}

/// Compares the process after a heavy frame and `trim` with the process after light frames.
fn heavy_frame(device: &Device) -> Result<String> {
    let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [16; 2]))?;
    let pipeline = device.pipeline(Tinted, &PipelineDesc::new(target.formats()))?;
    let (data, buffer) = (vec![1_u8; 1 << 20], device.buffer(&vec![1_u8; 1 << 20])?);
    let frame = |weight: u32| -> Result<i64> {
        let mut encoder = device.encoder();
        for _ in 0..weight {
            encoder.write_buffer(&buffer, &data)?;
            drop(encoder.read_buffer(&buffer)?);
        }
        let mut pass = encoder.render(target.keep())?;
        let mut bound = pass.bind(&pipeline)?;
        for _ in 0..1000 * weight {
            let tint = Uniform::transient(bound.transient(&[[1.0; 4]])?);
            bound.group_once(&Tint { tint })?.draw(Draw::count(3))?;
        }
        drop(pass);
        device.submit(encoder)?;
        device.wait()?;
        let busy = process_mib("VmRSS");
        device.trim();
        Ok(busy)
    };
    frame(1)?;
    let light = process_mib("VmRSS");
    let busy = frame(100)? - light;
    // Mesa keeps freed memory for a while, and lets it go in steps as other memory comes and goes.
    for _ in 0..2 {
        (0..40).try_for_each(|_| frame(1).map(drop))?;
        thread::sleep(Duration::from_millis(1100));
    }
    frame(1)?;
    let after = process_mib("VmRSS") - light;
    Ok(format!(
        "it adds {busy} MiB to the process, of which {after} MiB stay after `trim` and 80 light frames"
    ))
}

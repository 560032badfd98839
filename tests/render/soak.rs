//! Long runs leave memory and object counts flat.
//!
//! Each test has a process to itself, so that the process's memory is its own, and runs without
//! the validation layer, whose memory is not.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;
use crate::probe::Probe;

const MIB: usize = 1 << 20;

/// One of the sizes that Linux keeps for this process.
#[cfg(not(windows))]
pub(crate) fn process_bytes(name: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").expect("this test needs Linux");
    let line = status.lines().find_map(|line| line.strip_prefix(name)?[1..].strip_suffix("kB"));
    1024 * line.and_then(|size| size.trim().parse::<usize>().ok()).expect("a size in kB")
}

#[cfg(not(windows))]
fn resident_bytes() -> usize {
    process_bytes("VmRSS")
}

#[cfg(windows)]
fn resident_bytes() -> usize {
    use windows_sys::Win32::System::ProcessStatus::*;
    let (this_process, size) = (-1, size_of::<PROCESS_MEMORY_COUNTERS>() as u32);
    // SAFETY: the counters are plain numbers, and have the size that is given.
    unsafe {
        let mut counters = std::mem::zeroed();
        assert_ne!(GetProcessMemoryInfo(this_process, &mut counters, size), 0);
        assert_ne!(counters.WorkingSetSize, 0, "the system does not count");
        counters.WorkingSetSize
    }
}

fn alone(body: fn(&Device, &Probe) -> Outcome) -> Outcome {
    with_env(&[], || {
        BACKENDS.into_iter().try_for_each(|backend| {
            println!("on {backend}");
            let desc = DeviceDesc::default().validation(Validation::Off);
            let (device, probe) = Probe::open(backend, &desc)?;
            body(&device, &probe)
        })
    })
}

/// A frame that makes and drops one of everything but pipelines, and streams data.
fn churn(device: &Device, blit: &Pipeline<Textured>, frame: u32) -> Result<Readback<u32>> {
    let side = 1 + frame % 7;
    let desc = TextureDesc::sampled(Format::Rgba8Unorm, [side, side]).array(2);
    let (texture, target) = (device.texture(&desc)?.layer(1)?, rgba8_target(device, [1, 1])?);
    let buffer = device.buffer(&vec![0; (side * side) as usize])?;
    let source = Source::nearest(device, &texture)?;
    let mut encoder = device.encoder();
    encoder.write_buffer(&buffer, &vec![frame; buffer.len()])?;
    encoder.copy_buffer_to_texture(&buffer, &texture, texture.region(0))?;
    let mut pass = encoder.render(target.keep())?;
    pass.bind(blit)?.group(&device.group(&source)?)?.group_once(&source)?.draw(Draw::count(3))?;
    drop(pass);
    let pixel = encoder.read_texture(&target)?;
    device.submit(encoder).map(|_| pixel)
}

#[test]
fn ten_thousand_frames_leave_objects_and_memory_flat() -> Outcome {
    alone(|device, probe| {
        let blit = device.pipeline(Textured, &rgba8_desc())?;
        // The same frames are then in flight on every run.
        probe.state().slow = true;
        let mut levels = Vec::new();
        for frame in 1..=10_000 {
            let pixel = churn(device, &blit, frame)?;
            let objects = (device.memory().objects, probe.alive());
            if frame % 1000 == 0 {
                assert_result_eq!(pixel.wait(device)?, [frame]);
                levels.push((objects, resident_bytes()));
            }
        }
        println!("{levels:?}");
        let ((objects, bytes), (last_objects, last_bytes)) = (levels[1], levels[9]);
        assert_eq!(objects, last_objects);
        // 500 bytes a frame would show.
        assert!(last_bytes < bytes + 4 * MIB);
        Ok(())
    })
}

#[test]
fn streaming_five_megabytes_a_frame_levels_off() -> Outcome {
    alone(|device, probe| {
        let (plot, row) = (device.pipeline(Plot, &row_desc())?, row_target(device)?);
        // Nothing waits for the GPU, and it finishes nothing until something does.
        probe.state().slow = true;
        let mut vertices = vec![Number { value: 0 }; 5_000_000 / 4];
        let (last, before) = (vertices.len() - 1, resident_bytes());
        let mut levels = Vec::new();
        for frame in 1..=2000 {
            vertices[last].value = frame;
            let mut encoder = device.encoder();
            let tail = encoder.transient(&vertices)?.slice(last..)?;
            encoder.render(row.keep())?.bind(&plot)?.draw(tail)?;
            device.submit(encoder)?;
            if frame % 200 == 0 {
                levels.push((probe.alive(), resident_bytes().saturating_sub(before)));
            }
        }
        println!("{levels:?}");
        assert_result_eq!(read_texture::<u32>(device, device.encoder(), &row)?[0], 2000);
        let flat = |&(objects, bytes): &_| objects == levels[0].0 && bytes < levels[0].1 + 8 * MIB;
        assert!(levels.iter().all(flat) && levels[0].1 < 200 * MIB);
        Ok(())
    })
}

#[test]
fn idle_buffers_add_nothing_to_a_frame() -> Outcome {
    alone(|device, probe| {
        let blit = device.pipeline(Textured, &rgba8_desc())?;
        let steps_in_a_frame = || -> Result<usize> {
            device.wait()?;
            probe.state().steps = 0;
            assert_result_eq!(churn(device, &blit, 3)?.wait(device)?, [3]);
            Ok(probe.state().steps)
        };
        let (steps, objects) = (steps_in_a_frame()?, device.memory().objects);
        let idle: Result<Vec<_>> = (0..100_000).map(|n| device.buffer(&[n])).collect();
        assert_eq!(steps_in_a_frame()?, steps);
        assert_result_eq!(read_buffer(device, device.encoder(), &idle?[99_999])?, [99_999]);
        device.wait()?;
        assert!(device.memory().objects <= objects);
        Ok(())
    })
}

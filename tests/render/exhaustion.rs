//! Really running out of memory. Each test caps the address space of a process of its own, which is
//! where a software driver's memory lies.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;
use crate::soak::process_bytes;

/// Runs `work` with 600 MiB to spare.
fn capped<T>(work: impl FnOnce() -> T) -> T {
    const RLIMIT_AS: i32 = 9;
    unsafe extern "C" {
        safe fn getrlimit(resource: i32, limits: &mut [u64; 2]) -> i32;
        safe fn setrlimit(resource: i32, limits: &[u64; 2]) -> i32;
    }
    let mut before = [0; 2];
    assert_eq!(getrlimit(RLIMIT_AS, &mut before), 0);
    assert_eq!(
        setrlimit(RLIMIT_AS, &[(process_bytes("VmSize") + (600 << 20)) as u64, before[1]]),
        0
    );
    let result = work();
    assert_eq!(setrlimit(RLIMIT_AS, &before), 0);
    result
}

fn alone(desc: fn() -> DeviceDesc, backends: &[Backend], body: fn(&Device) -> Outcome) -> Outcome {
    // Otherwise each thread reserves a heap of its own, out of the space under the cap.
    with_env(&[("MALLOC_ARENA_MAX", "1")], || {
        backends.iter().try_for_each(|&backend| {
            println!("on {backend}");
            let device = open(backend, &desc());
            assert_eq!(
                device.adapter().kind,
                AdapterKind::Software,
                "the cap must hold the driver"
            );
            assert_usable(&device)?;
            capped(|| body(&device))
        })
    })
}

fn unvalidated() -> DeviceDesc {
    DeviceDesc::default().validation(Validation::Off)
}

/// Makes things of 64 MiB or more until that fails as it should, and returns how many there were.
fn exhaust<T>(make: impl Fn() -> Result<T>) -> usize {
    let mut made = Vec::with_capacity(12);
    let error = loop {
        match make() {
            Ok(thing) if made.len() < 12 => made.push(thing),
            Ok(_) => panic!("more was granted than there is"),
            Err(error) => break error,
        }
    };
    assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
    made.len()
}

#[test]
fn any_thread_is_told_and_the_device_lives() -> Outcome {
    alone(unvalidated, &BACKENDS, |device| {
        let exhaustions: [fn(&Loader) -> usize; 3] = [
            |loader| exhaust(|| loader.buffer(BufferDesc::<u8>::zeroed(100 << 20))),
            |loader| exhaust(|| rgba8_target(loader, [4096, 4096])),
            |loader| {
                exhaust(|| {
                    loader.texture(&TextureDesc::sampled(Format::R32Uint, [512; 2]).array(100))
                })
            },
        ];
        let kept = device.buffer(&[1, 2, 3])?;
        for (exhaust, elsewhere) in exhaustions.into_iter().flat_map(|e| [(e, true), (e, false)]) {
            let loader = device.loader();
            let count = match elsewhere {
                true => thread::spawn(move || exhaust(&loader)).join().unwrap(),
                false => exhaust(&loader),
            };
            assert!(count >= 3, "only {count} fitted, so earlier memory has not come back");
            device.wait()?;
            device.trim();
            assert_usable(device)?;
        }
        assert_eq!(read_buffer(device, device.encoder(), &kept)?, [1, 2, 3]);
        Ok(())
    })
}

#[test]
fn small_buffers_keep_their_contents_through_it() -> Outcome {
    alone(unvalidated, &BACKENDS, |device| {
        let (data, mut small) = (vec![9_u8; 16 << 10], Vec::with_capacity(50_000));
        let ballast = device.buffer(BufferDesc::<u8>::zeroed(450 << 20))?;
        device.wait()?;
        let error = loop {
            match device.buffer(&data) {
                Ok(buffer) => small.push(buffer),
                Err(error) => break error,
            }
        };
        assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        drop(ballast);
        device.wait()?;
        for buffer in small.iter().rev().take(20) {
            assert!(read_buffer(device, device.encoder(), buffer)? == data);
        }
        Ok(())
    })
}

#[test]
fn what_needs_work_at_the_next_submit_leaves_room_for_it() -> Outcome {
    alone(unvalidated, &BACKENDS, |device| {
        let (texels, plain) =
            (vec![7_u32; 512 * 512], TextureDesc::sampled(Format::Rgba8Unorm, [512; 2]));
        type Make<'a> = &'a (dyn Fn(&Loader) -> Result<Texture> + Sync);
        let makes: [Make<'_>; 3] = [
            &|loader| loader.texture_with(&plain.all_mips(), &texels),
            &|loader| loader.texture(&TextureDesc::sampled(Format::Bc7Unorm, [1024; 2])),
            &|loader| {
                loader
                    .texture_with(&TextureDesc::sampled(Format::R32Uint, [64; 2]), &texels[..4096])
            },
        ];
        let (loader, _ballast) =
            (device.loader(), device.buffer(BufferDesc::<u8>::zeroed(400 << 20))?);
        for (make, elsewhere) in makes.into_iter().flat_map(|make| [(make, false), (make, true)]) {
            let fill = || Vec::from_iter(std::iter::from_fn(|| make(&loader).ok()));
            let mut made = match elsewhere {
                true => thread::scope(|scope| scope.spawn(fill).join().unwrap()),
                false => fill(),
            };
            let kept = made.pop().expect("some fitted");
            if let Err(error) = device.wait() {
                assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
            }
            drop(made);
            device.wait()?;
            let wanted = if kept.format().is_compressed() { 0 } else { 7 };
            assert!(
                read_texture::<u32>(device, device.encoder(), &kept)?.iter().all(|&t| t == wanted)
            );
        }
        Ok(())
    })
}

/// Only OpenGL says anything of its own when memory runs out.
#[test]
fn a_handler_may_use_the_device_that_reports_it() -> Outcome {
    static LOADER: OnceLock<Loader> = OnceLock::new();
    static HEARD: AtomicU32 = AtomicU32::new(0);
    let desc = || {
        DeviceDesc::default().validation(Validation::Required).on_message(|_, text| {
            if let Some(loader) = LOADER.get().filter(|_| text.contains("OUT_OF_MEMORY")) {
                drop((loader.memory(), loader.encoder()));
                HEARD.fetch_add(1, Relaxed);
            }
        })
    };
    alone(desc, &[Backend::Gl], |device| {
        let loader = LOADER.get_or_init(|| device.loader());
        let make = || loader.buffer(BufferDesc::<u8>::zeroed(100 << 20));
        exhaust(make);
        let heard = HEARD.load(Relaxed);
        device.wait()?;
        thread::scope(|scope| scope.spawn(|| exhaust(make)).join().unwrap());
        assert!(heard > 0 && HEARD.load(Relaxed) > heard, "both threads' messages arrive");
        Ok(())
    })
}

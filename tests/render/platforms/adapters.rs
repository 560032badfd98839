//! Listing adapters, and opening devices on them.

use std::sync::Barrier;

use lockstride::*;

use crate::fixtures::assert_usable;
use crate::harness::{self, BACKENDS, Outcome, assert_fails};

#[test]
fn each_listed_adapter_opens_by_its_name() -> Outcome {
    for backend in BACKENDS {
        let adapters = backend.adapters()?;
        assert_eq!(harness::open(backend, &DeviceDesc::default()).adapter(), &adapters[0]);
        for adapter in adapters {
            let desc = DeviceDesc::default().adapter(&adapter.name.to_uppercase());
            assert_eq!(harness::open(backend, &desc).adapter(), &adapter);
        }
        let opened = Device::new(backend, &DeviceDesc::default().adapter("Voodoo"));
        assert_fails(opened, ErrorKind::NoDriver, &["does not match \"Voodoo\""]);
    }
    Ok(())
}

/// As the tests of a user's crate do. All the devices of a round are open at once, so none may wait
/// for another to be dropped.
fn open_use_and_drop_default_devices_at_once(backend: Backend) -> Outcome {
    const THREADS: usize = 6;
    let rounds = std::env::var("LOCKSTRIDE_SOAK").map_or(Ok(3), |rounds| rounds.parse())?;
    harness::with_env(&[], || {
        let all_open = Barrier::new(THREADS);
        let work = || {
            for _ in 0..rounds {
                let device = Device::headless(backend);
                all_open.wait();
                // A panic would leave the other threads at the barrier.
                if let Err(error) = device.and_then(|device| assert_usable(&device)) {
                    eprintln!("on {backend}: {error}");
                    std::process::exit(1);
                }
            }
        };
        std::thread::scope(|scope| (0..THREADS).for_each(|_| drop(scope.spawn(work))));
        Ok(())
    })
}

#[test]
fn threads_open_opengl_devices_at_once() -> Outcome {
    open_use_and_drop_default_devices_at_once(Backend::Gl)
}

#[test]
fn threads_open_vulkan_devices_at_once() -> Outcome {
    open_use_and_drop_default_devices_at_once(Backend::Vulkan)
}

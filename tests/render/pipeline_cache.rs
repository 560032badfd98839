//! Saving what a driver has compiled, and giving it back.

use lockstride::*;

use crate::fixtures::stamp::*;
use crate::harness::*;
use crate::probe::Probe;

fn cached(saved: &[u8]) -> DeviceDesc {
    DeviceDesc::default().pipeline_cache(saved)
}

/// Checks the pipelines with these values, of which other threads make every second one.
fn save_after(backend: Backend, saved: &[u8], values: &[u32]) -> Vec<u8> {
    run(backend, cached(saved), |device| {
        for &value in values {
            let make = |loader: &Loader| stamp(loader, value);
            let made = if value % 2 == 0 { elsewhere(device, make) } else { make(device) };
            assert_stamps(device, &made?, value)?;
        }
        Ok(device.pipeline_cache()?)
    })
}

/// What the backend gets of `saved`. The device must work either way.
fn passed_on(backend: Backend, saved: &[u8]) -> Result<Vec<u8>> {
    let errors = DriverErrors::default();
    let (device, probe) = Probe::open(backend, &errors.watch(cached(saved)))?;
    assert_stamps(&device, &stamp(&device, 1)?, 1)?;
    errors.assert_none();
    Ok(probe.state().cache.take().expect("it was asked to keep a cache"))
}

#[test]
fn a_warm_cache_gives_each_pipeline_its_own_code() {
    for backend in BACKENDS {
        let first = save_after(backend, &[], &[1, 2, 3]);
        let second = save_after(backend, &first, &[4, 3, 2, 1]);
        assert!(second.len() >= first.len());
        let unused = save_after(backend, &second, &[]);
        // SwiftShader adds a header each time.
        assert!(unused.len() >= second.len(), "what a run does not use is kept on {backend}");
    }
}

#[test]
fn a_device_keeps_no_cache_unless_it_is_asked_to() -> Outcome {
    for backend in BACKENDS {
        let (device, probe) =
            Probe::open(backend, &DriverErrors::default().watch(Default::default()))?;
        assert_eq!(probe.state().cache, None);
        assert_fails(device.pipeline_cache(), ErrorKind::Invalid, &["DeviceDesc::pipeline_cache"]);
    }
    Ok(())
}

#[test]
fn a_damaged_or_foreign_cache_never_reaches_the_driver() -> Outcome {
    let saved = BACKENDS.map(|backend| save_after(backend, &[], &[1]));
    let mut random = fastrand::Rng::with_seed(7);
    for (ours, backend) in BACKENDS.into_iter().enumerate() {
        let (whole, foreign) = (&saved[ours], &saved[1 - ours]);
        let contents = passed_on(backend, whole)?;
        // An OpenGL driver need not have binaries.
        assert!(whole.ends_with(&contents) && (backend == Backend::Gl || !contents.is_empty()));

        let mut bad = vec![foreign.clone(), contents, [whole, &b"\n"[..]].concat()];
        for _ in 0..3 {
            let mut flipped = whole.clone();
            flipped[random.usize(..whole.len())] ^= random.u8(1..);
            bad.extend([flipped, whole[..random.usize(..whole.len())].into()]);
        }
        for (case, bytes) in bad.iter().enumerate() {
            assert!(passed_on(backend, bytes)?.is_empty(), "case {case} on {backend}");
        }
    }
    Ok(())
}

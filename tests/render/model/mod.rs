//! Random sequences of calls, valid and not, against a model that predicts contents and errors.
//!
//! Both backends run the same sequences against the same model, and so agree with each other.
//! `LOCKSTRIDE_SOAK` is the number of sequences.

mod memory;
mod sequence;

use lockstride::*;

use self::sequence::{Sequence, Tools};
use crate::harness::*;
use crate::probe::{Plant, Probe};

const QUICK: u64 = 1000;

/// Runs sequences until one goes wrong, and says how.
fn search(backend: Backend, sequences: u64, plant: Option<Plant>) -> Result<(), String> {
    let errors = DriverErrors::default();
    let (device, probe) = Probe::open(backend, &errors.watch(DeviceDesc::default())).unwrap();
    let tools = Tools::new(&device).unwrap();
    let idle_objects = device.memory().objects;
    probe.state().plant = plant;
    for seed in 0..sequences {
        probe.state().slow = seed % 4 != 0;
        let mut sequence = Sequence::new(&device, &tools, seed);
        let outcome = sequence.run().map_err(|error| error.to_string());
        let log = sequence.into_log();
        device.wait().unwrap();
        probe.alive();
        let (early_frees, objects) = (probe.state().early_frees, device.memory().objects);
        let fault = match errors.take().first() {
            Some(error) => format!("the driver reported: {error}"),
            None if early_frees > 0 => "a buffer was freed while in use".into(),
            None if objects != idle_objects => format!("{objects} objects are left"),
            None if outcome.is_ok() => continue,
            None => outcome.unwrap_err(),
        };
        return Err(format!("sequence {seed} on {backend}: {fault}\nafter {log:#?}"));
    }
    drop(device);
    errors.assert_none();
    assert_eq!(probe.alive(), 0);
    Ok(())
}

fn matches(backend: Backend) {
    let sequences = std::env::var("LOCKSTRIDE_SOAK")
        .map_or(QUICK, |count| count.parse().expect("LOCKSTRIDE_SOAK is a number of sequences"));
    search(backend, sequences, None).unwrap_or_else(|fault| panic!("{fault}"));
}

#[test]
fn gl_matches() {
    matches(Backend::Gl);
}

#[test]
fn vk_matches() {
    matches(Backend::Vulkan);
}

/// Only Vulkan has a layer that checks barriers.
#[test]
fn finds_a_missing_barrier() {
    let fault = search(Backend::Vulkan, QUICK, Some(Plant::MissingBarrier)).unwrap_err();
    assert!(fault.contains("SYNC-HAZARD") || fault.contains("hazard detected"), "{fault}");
}

#[test]
fn finds_an_early_free() {
    for backend in BACKENDS {
        let fault = search(backend, QUICK, Some(Plant::EarlyFree)).unwrap_err();
        assert!(fault.contains("freed while in use"), "{fault}");
    }
}

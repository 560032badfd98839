//! Finding adapters, and choosing between them.

use super::halves::Driver;
use super::surface::Window;
use crate::{Adapter, AdapterKind, DeviceDesc, Error, ErrorKind, Result};

/// A way to find adapters and open devices: a backend, or a choice between several.
pub trait Connect {
    /// The usable adapters, best first.
    fn adapters(&self) -> Result<Vec<Adapter>>;

    /// Opens a device, which can present to `window` if one is given.
    fn connect(&self, desc: &DeviceDesc, window: Option<&Window>) -> Result<Box<dyn Driver>>;
}

/// Numbers the adapters that share a name, and puts them all in the order that `desc` asks for.
pub fn sort_adapters<T>(found: &mut [(Adapter, T)], desc: &DeviceDesc) {
    for last in (0..found.len()).rev() {
        let name = &found[last].0.name;
        let number = found[..=last].iter().filter(|(other, _)| other.name == *name).count();
        if number > 1 {
            found[last].0.name = format!("{name} #{number}");
        }
    }
    found.sort_by_cached_key(|(Adapter { name, kind, .. }, _)| {
        // One adapter's whole name may be a part of another's.
        let is_named = name.to_lowercase() == desc.adapter.to_lowercase();
        let saves_power = desc.low_power && *kind == AdapterKind::Integrated;
        (!is_named, !saves_power, *kind)
    });
}

/// Tries adapters in turn, for [`Connect::connect`]. If none opens, the error gives each one's reason.
pub fn first_to_open<D: Driver>(
    attempts: impl Iterator<Item = Result<D>>,
) -> Result<Box<dyn Driver>> {
    let mut refusals = Vec::new();
    for attempt in attempts {
        match attempt {
            Ok(driver) => return Ok(Box::new(driver)),
            Err(error) => refusals.push(error.to_string()),
        }
    }
    Err(no_adapter(&refusals))
}

/// Keeps the usable adapters, for [`Connect::adapters`]. With none, the error gives each one's reason.
pub fn usable(attempts: impl Iterator<Item = Result<Adapter>>) -> Result<Vec<Adapter>> {
    let mut refusals = Vec::new();
    let note = |attempt: Result<_>| attempt.map_err(|error| refusals.push(error.to_string())).ok();
    let adapters = Vec::from_iter(attempts.filter_map(note));
    if adapters.is_empty() { Err(no_adapter(&refusals)) } else { Ok(adapters) }
}

/// Says why an adapter, or a whole API, cannot be used.
pub fn no_driver(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NoDriver, why)
}

fn no_adapter(refusals: &[String]) -> Error {
    no_driver(if refusals.is_empty() { "no adapter was found".into() } else { refusals.join("; ") })
}

#[test]
fn adapters_are_ordered_by_name_then_power_then_kind() {
    use AdapterKind::*;
    let sorted = |desc: DeviceDesc| {
        let kinds = [Software, Integrated, Discrete, Discrete, Discrete, Discrete];
        let names = ["cpu", "small", "RTX Ti", "RTX", "RTX", "RTX"];
        let mut found = Vec::from_iter((0..6).map(|at| {
            (Adapter::new(crate::Api::Vulkan, names[at].into(), kinds[at], String::new()), ())
        }));
        sort_adapters(&mut found, &desc);
        Vec::from_iter(found.into_iter().map(|(adapter, ())| adapter.name))
    };
    let any = DeviceDesc::default;
    assert_eq!(sorted(any()), ["RTX Ti", "RTX", "RTX #2", "RTX #3", "small", "cpu"]);
    assert_eq!(sorted(any().low_power(true))[..2], ["small", "RTX Ti"]);
    assert_eq!(sorted(any().adapter("rtx"))[0], "RTX");
    assert_eq!(sorted(any().adapter("RTX #3").low_power(true))[0], "RTX #3");
}

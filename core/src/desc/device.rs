//! How to open a device.

use std::fmt;
use std::sync::Arc;

use super::info::Limits;
use super::messages::Messages;

/// How to open a [`Device`](crate::Device).
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct DeviceDesc {
    /// The adapter's name, or a part of it, in any letter case. Empty takes the best.
    pub adapter: String,
    /// Whether an integrated GPU is tried before a discrete one.
    pub low_power: bool,
    /// Whether the driver checks calls too. lockstride's own checks are always on.
    pub validation: Validation,
    /// Where the driver's messages go.
    pub messages: Messages,
    /// Limits to enforce on top of the device's, to find out now what a weaker one would refuse.
    pub limits: Option<Limits>,
    /// Whether to use extensions that have a fallback. Off, the fallbacks run.
    pub optional_extensions: bool,
    pub(crate) pipeline_cache: Option<SavedCache>,
}

/// It may be megabytes, which should be neither copied nor printed.
#[derive(Clone)]
pub(crate) struct SavedCache(pub(crate) Arc<Vec<u8>>);

impl fmt::Debug for SavedCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

impl Default for DeviceDesc {
    fn default() -> Self {
        Self {
            adapter: String::new(),
            low_power: false,
            validation: if cfg!(debug_assertions) {
                Validation::IfInstalled
            } else {
                Validation::Off
            },
            messages: Messages::default(),
            limits: None,
            optional_extensions: true,
            pipeline_cache: None,
        }
    }
}

impl DeviceDesc {
    /// Picks the adapter that has this name, or else the best whose name contains it.
    pub fn adapter(self, name: &str) -> Self {
        Self { adapter: name.into(), ..self }
    }

    /// Prefers an integrated GPU, which spares a laptop's battery, or a discrete one.
    pub fn low_power(self, low_power: bool) -> Self {
        Self { low_power, ..self }
    }

    /// Switches the driver's checks on or off.
    pub fn validation(self, validation: Validation) -> Self {
        Self { validation, ..self }
    }

    /// Sends the driver's messages to `handler` instead of the `log` crate.
    ///
    /// [`Messages`] says when it runs, and what it may do.
    pub fn on_message(self, handler: impl Fn(log::Level, &str) + Send + Sync + 'static) -> Self {
        Self { messages: Messages::to(handler), ..self }
    }

    /// Enforces `limits`, such as [`Limits::PORTABLE`], on top of the device's.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// Switches extensions that have a fallback on or off.
    pub fn optional_extensions(self, optional_extensions: bool) -> Self {
        Self { optional_extensions, ..self }
    }

    /// Keeps what the driver compiles, for [`Loader::pipeline_cache`](crate::Loader::pipeline_cache)
    /// to save. It starts from `saved`, which is empty on a first run.
    ///
    /// Bytes that are damaged, or come from another adapter, driver or version, are ignored. Forged
    /// ones are not noticed and hold machine code, so keep them where you would keep a program.
    pub fn pipeline_cache(self, saved: impl Into<Vec<u8>>) -> Self {
        Self { pipeline_cache: Some(SavedCache(saved.into().into())), ..self }
    }

    /// Whether an adapter of this name may be used.
    pub fn accepts(&self, adapter: &str) -> bool {
        adapter.to_lowercase().contains(&self.adapter.to_lowercase())
    }
}

/// Whether the Vulkan validation layer or OpenGL's debug output runs.
///
/// Layers before 1.4.309 can crash when one thread opens or drops a device while another uses its
/// own, so with those, devices take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validation {
    /// It does not. The default in release builds.
    Off,
    /// It does where it is installed, unless it is another device's turn. The default in debug builds.
    IfInstalled,
    /// It does, or the device fails to open. Opening waits for another thread's turn to end, for at
    /// most 30 seconds.
    Required,
}

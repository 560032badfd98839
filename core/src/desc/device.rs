//! How to open a device.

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

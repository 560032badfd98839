//! How to open a device.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use crate::error::ensure;
use crate::{Limits, Result};

/// How to open a [`Device`](crate::Device).
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct DeviceDesc {
    /// Part of the adapter's name, in any letter case. Empty takes the best: discrete first.
    pub adapter: String,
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
            validation: if cfg!(debug_assertions) {
                Validation::IfInstalled
            } else {
                Validation::Off
            },
            messages: Messages(None),
            limits: None,
            optional_extensions: true,
        }
    }
}

impl DeviceDesc {
    /// Picks the adapter whose name contains `name`.
    pub fn adapter(self, name: &str) -> Self {
        Self { adapter: name.into(), ..self }
    }

    /// Switches the driver's checks on or off.
    pub fn validation(self, validation: Validation) -> Self {
        Self { validation, ..self }
    }

    /// Sends the driver's messages to `handler` instead of the `log` crate.
    ///
    /// It runs inside the driver's call. A panic there aborts the process, and a call that needs a
    /// driver fails. Give it no resource or encoder to drop, as the device may be locked.
    pub fn on_message(self, handler: impl Fn(log::Level, &str) + Send + Sync + 'static) -> Self {
        Self { messages: Messages(Some(Arc::new(handler))), ..self }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validation {
    /// It does not. The default in release builds.
    Off,
    /// It does where it is installed. The default in debug builds.
    IfInstalled,
    /// It does, or the device fails to open.
    Required,
}

type Handler = dyn Fn(log::Level, &str) + Send + Sync;

/// Where a driver's messages go: the `log` crate, unless a handler was given.
#[derive(Clone)]
pub struct Messages(Option<Arc<Handler>>);

thread_local! {
    static SENDING: Cell<bool> = const { Cell::new(false) };
}

impl Messages {
    /// Both APIs forbid calls from their message callback.
    #[inline]
    pub(crate) fn check_not_sending() -> Result<()> {
        ensure!(!SENDING.get(), Invalid, "a handler of the driver's messages cannot use a device");
        Ok(())
    }

    /// Passes one message on.
    pub fn send(&self, level: log::Level, text: &str) {
        let outer = SENDING.replace(true);
        match &self.0 {
            Some(handler) => handler(level, text),
            None => log::log!(target: "lockstride::driver", level, "{text}"),
        }
        SENDING.set(outer);
    }
}

impl fmt::Debug for Messages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "handler" } else { "log" })
    }
}

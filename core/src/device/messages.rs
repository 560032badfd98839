//! The way from a driver's debug callback to the user.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use crate::Result;
use crate::error::ensure;

type Handler = dyn Fn(log::Level, &str) + Send + Sync;

/// Where a driver's messages go: the `log` crate, unless a handler was given.
#[derive(Clone, Default)]
pub struct Messages(Option<Arc<Handler>>);

thread_local! {
    static SENDING: Cell<bool> = const { Cell::new(false) };
}

impl Messages {
    pub(super) fn to(handler: impl Fn(log::Level, &str) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(handler)))
    }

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

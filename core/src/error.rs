//! Wording and returning errors.

use std::fmt;
use std::sync::Arc;

/// Runs `make` out of line, so that a check costs its caller one branch.
#[cold]
#[inline(never)]
pub(crate) fn cold<T>(make: impl FnOnce() -> T) -> T {
    make()
}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

macro_rules! ensure {
    ($holds:expr, $($error:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::error::error!($($error)+));
        }
    }};
}

/// Fails unless `value` is at most the named field of `limits`.
macro_rules! within {
    ($limits:expr, $name:ident $([$axis:expr])?, $value:expr, $($what:tt)+) => {{
        let (value, limit) = ($value as u64, u64::from($limits.$name $([$axis])?));
        if value > limit {
            let (name, what) = (stringify!($name), format!($($what)+));
            return Err($crate::Error::new(
                $crate::ErrorKind::Limit { name, value, limit },
                format_args!("{what} is {value}, but this device's `{name}` is {limit}"),
            ));
        }
    }};
}

pub(crate) use {ensure, error, within};

/// What messages call a resource.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    noun: &'static &'static str,
    name: Option<Arc<str>>,
}

impl Label {
    pub(crate) const fn unnamed(noun: &'static &'static str) -> Self {
        Self { noun, name: None }
    }

    pub(crate) fn new(noun: &'static &'static str, name: &str) -> Self {
        Self { noun, name: (!name.is_empty()).then(|| name.into()) }
    }

    /// For a message about two resources, where "the texture" would not say which.
    pub(crate) fn as_the<'a>(&'a self, role: &'a dyn fmt::Display) -> &'a dyn fmt::Display {
        if self.name.is_some() { self } else { role }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{} {name:?}", self.noun),
            None => write!(f, "the {}", self.noun),
        }
    }
}

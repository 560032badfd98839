//! What can go wrong.

use std::fmt;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call. It changed nothing, and the device stays usable unless it was lost.
// Boxed, so that the `Result` of a draw fits in a register.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No backend has this name.
    UnknownBackend,
    /// No usable driver or adapter was found.
    NoDriver,
    /// The device or the host has no memory left.
    OutOfMemory,
    /// The device was reset, removed or dropped.
    DeviceLost,
    /// The window can no longer be drawn to. Make a new surface.
    SurfaceLost,
    /// The driver failed in some other way.
    Driver,
    /// The device lacks a capability or a format, or no backend can do this.
    Unsupported,
    /// A value is past one of the device's `Limits`.
    Limit {
        /// The name of the limit.
        name: &'static str,
        /// What was asked for.
        value: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// A range or a region reaches outside its resource.
    OutOfRange,
    /// A size is zero, or two sizes that must agree do not.
    Size,
    /// An offset is not a multiple of what its use needs.
    Alignment,
    /// A format does not suit its use.
    Format,
    /// A texture was not made for this use.
    Usage,
    /// A sample count does not suit its use.
    Samples,
    /// A topology does not suit the shader or the draw.
    Topology,
    /// Rust types and a shader disagree.
    Mismatch,
    /// A draw or dispatch lacks a group or its `push` data.
    Missing,
    /// One pass, dispatch or copy both reads and writes the same data.
    Hazard,
    /// A resource belongs to another device, or transient data to another encoder.
    Foreign,
    /// The result of an encoder was asked for, but the encoder was never submitted.
    NotSubmitted,
    /// A frame was used after it was presented or dropped.
    FrameExpired,
    /// A value makes no sense here.
    Invalid,
}

impl Error {
    /// An error of this kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// The cause, for programs to match on.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

// `main` and `unwrap` print this form, so it must read well too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} [{:?}]", self.kind())
    }
}

impl std::error::Error for Error {}

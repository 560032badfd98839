//! The failures that any call can meet.

use lockstride_core::{Error, ErrorKind};

pub(crate) fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "the OpenGL driver is out of memory")
}

pub(crate) fn lost() -> Error {
    Error::new(ErrorKind::DeviceLost, "the OpenGL context was lost")
}

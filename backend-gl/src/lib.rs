//! The OpenGL 4.5 direct state access backend of lockstride.

mod vertex;

pub use vertex::{VertexArraySetup, set_attribute};

use lockstride_core::driver::{Connect, Driver, Window};
use lockstride_core::{Adapter, DeviceDesc, Error, ErrorKind, Result};

/// The backend.
#[derive(Clone, Copy, Debug)]
pub struct Gl;

impl Connect for Gl {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        Err(Error::new(ErrorKind::NoDriver, "the backend is not written yet"))
    }

    fn connect(&self, _: &DeviceDesc, _: Option<&Window>) -> Result<Box<dyn Driver>> {
        Err(Error::new(ErrorKind::NoDriver, "the backend is not written yet"))
    }
}

//! The Vulkan 1.3 backend of lockstride.

mod vertex;

pub use vertex::{VertexInput, attribute_description, binding_description};

use lockstride_core::driver::{Connect, Driver, Window};
use lockstride_core::{Adapter, DeviceDesc, Error, ErrorKind, Result};

/// The backend.
#[derive(Clone, Copy, Debug)]
pub struct Vulkan;

impl Connect for Vulkan {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        Err(Error::new(ErrorKind::NoDriver, "the backend is not written yet"))
    }

    fn connect(&self, _: &DeviceDesc, _: Option<&Window>) -> Result<Box<dyn Driver>> {
        Err(Error::new(ErrorKind::NoDriver, "the backend is not written yet"))
    }
}

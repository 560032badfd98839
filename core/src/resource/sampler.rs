//! Samplers.

use std::sync::Arc;

use lockstride_types::Result;

use crate::desc::SamplerDesc;
use crate::store::{Owned, Shared};

/// How a shader reads a texture.
#[derive(Clone, Debug)]
pub struct Sampler(Arc<(Owned, SamplerDesc)>);

impl Sampler {
    pub(crate) fn create(shared: &Arc<Shared>, desc: &SamplerDesc) -> Result<Self> {
        let desc = desc.check(shared.info())?;
        Ok(Self(Arc::new((shared.sampler(&desc)?, desc))))
    }

    pub(crate) fn owned(&self) -> &Owned {
        &self.0.0
    }

    pub(crate) fn desc(&self) -> &SamplerDesc {
        &self.0.1
    }
}

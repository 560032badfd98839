//! Making things, on any thread.

use std::fmt;
use std::sync::Arc;

use lockstride_types::{Format, Result, VertexFormat};

use crate::bindings::{Bindings, Group, Layouts};
use crate::desc::{
    Adapter, Capabilities, FormatSupport, Limits, PipelineDesc, SamplerDesc, TextureDesc,
};
use crate::driver::{Object, cache};
use crate::encoder::{Binder, Encoder};
use crate::error::{Label, error};
use crate::pipeline::Pipeline;
use crate::program::Compiled;
use crate::resource::{Buffer, BufferDesc, Sampler, Texture, Upload, bytes_of};
use crate::store::{Memory, Shared};
use crate::work::{Pool, Supplies};

/// Makes resources, groups, pipelines and encoders for a [`Device`](crate::Device), on any thread.
///
/// Each call returns when the thing is ready, with the driver's own error if it is not.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// let loader = device.loader();
/// let loading = std::thread::spawn(move || loader.buffer(&[1_u32, 2, 3]));
/// let buffer = loading.join().unwrap()?;
/// assert_eq!(buffer.len(), 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Loader {
    supplies: Arc<Supplies>,
    layouts: Arc<Layouts>,
    binders: Arc<Pool<Box<Binder>>>,
    reads_u8_indices: bool,
}

impl Loader {
    pub(super) fn new(shared: Shared, reads_u8_indices: bool) -> Self {
        let (layouts, binders) = Default::default();
        Self {
            supplies: Arc::new(Supplies::new(Arc::new(shared))),
            layouts,
            binders,
            reads_u8_indices,
        }
    }

    /// Makes a buffer from data, or from a [`BufferDesc`].
    pub fn buffer<'a, T>(&self, desc: impl Into<BufferDesc<'a, T>>) -> Result<Buffer<T>> {
        let (desc, _messages) = (desc.into(), self.shared().deliver_later());
        self.shared().with_factory(|factory| desc.create(&self.supplies, factory))
    }

    /// Makes a texture of zeros.
    pub fn texture(&self, desc: &TextureDesc<'_>) -> Result<Texture> {
        let _messages = self.shared().deliver_later();
        Texture::create(&self.supplies, desc, None)
    }

    /// Makes a texture from tightly packed texels, top row first and layer after layer.
    ///
    /// `data` holds every mip, largest first, or only the largest: the rest are then generated.
    pub fn texture_with<T: Upload>(&self, desc: &TextureDesc<'_>, data: &[T]) -> Result<Texture> {
        let _messages = self.shared().deliver_later();
        Texture::create(&self.supplies, desc, Some(bytes_of(data)))
    }

    /// Makes a texture of a backend's object. Backends build their interop on this.
    ///
    /// # Safety
    ///
    /// `object` is an initialised texture of this device's backend, as `desc` describes it.
    #[doc(hidden)]
    pub unsafe fn adopt_texture(
        &self,
        desc: &TextureDesc<'_>,
        object: impl FnOnce() -> Result<Object>,
    ) -> Result<Texture> {
        let (shared, label) = (self.shared(), Label::new(&"texture", desc.label));
        desc.check(shared.info(), &label)?;
        let object = object()?;
        shared.with_factory(|_| Ok(Texture::new(shared.own(object, 0, label), desc)))
    }

    /// Makes a sampler. Dropped ones count against `max_samplers` until the GPU has finished with them.
    pub fn sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        let _messages = self.shared().deliver_later();
        Sampler::create(self.shared(), desc)
    }

    /// Makes a group.
    pub fn group<G: Bindings>(&self, bindings: &G) -> Result<Group<G>> {
        let _messages = self.shared().deliver_later();
        Group::create(self.shared(), &self.layouts, bindings)
    }

    /// Makes a pipeline of a program. The driver compiles it now, which can take many milliseconds.
    pub fn pipeline<C: Compiled>(
        &self,
        program: C,
        desc: &PipelineDesc<'_>,
    ) -> Result<Pipeline<C::Program>> {
        let _messages = self.shared().deliver_later();
        Pipeline::create(&self.supplies, &self.layouts, &program, desc)
    }

    /// Opens an encoder.
    pub fn encoder(&self) -> Encoder {
        let new = || Box::new(Binder::new(self.supplies.clone(), self.reads_u8_indices));
        Encoder::open(self.binders.take().unwrap_or_else(new), self.binders.clone())
    }

    /// The GPU and its driver.
    pub fn adapter(&self) -> &Adapter {
        &self.shared().info().adapter
    }

    /// What the device can do that others may not.
    pub fn capabilities(&self) -> Capabilities {
        self.shared().info().capabilities
    }

    /// The sizes and counts that the device allows.
    pub fn limits(&self) -> &Limits {
        self.shared().limits()
    }

    /// What the device can do with a format.
    pub fn format_support(&self, format: Format) -> FormatSupport {
        self.shared().info().support(format)
    }

    /// Whether the device can fetch this format. Some lack doubles, scaled integers, 10-10-10-2, or
    /// three components of 8 or 16 bits.
    pub fn reads_vertex_format(&self, format: VertexFormat) -> bool {
        self.shared().with_factory(|factory| Ok(factory.reads_vertex_format(format))) == Ok(true)
    }

    /// What the driver has compiled, with what the cache started from, for
    /// [`DeviceDesc::pipeline_cache`](crate::DeviceDesc::pipeline_cache) in a later run. The device
    /// must have been opened with that.
    ///
    /// ```
    /// # use lockstride::*;
    /// # let path = std::env::temp_dir().join(format!("pipelines-{}.bin", std::process::id()));
    /// let desc = DeviceDesc::default().pipeline_cache(std::fs::read(&path).unwrap_or_default());
    /// let device = Device::new(Backend::from_env()?, &desc)?;
    /// // Make pipelines, and then:
    /// std::fs::write(&path, device.pipeline_cache()?)?;
    /// # std::fs::remove_file(path)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pipeline_cache(&self) -> Result<Vec<u8>> {
        let saved = self.shared().with_factory(|factory| factory.save_cache())?;
        let why = "the device keeps no cache: open it with `DeviceDesc::pipeline_cache`";
        Ok(cache::seal(self.adapter(), &saved.ok_or_else(|| error!(Invalid, "{why}"))?))
    }

    /// The memory that the device holds.
    pub fn memory(&self) -> Memory {
        let pooled_bytes = self.shared().chunks().bytes();
        let staged_bytes = self.supplies.uploads().staged_bytes();
        Memory { pooled_bytes, staged_bytes, ..self.shared().lifetimes().memory() }
    }

    #[inline]
    pub(crate) fn shared(&self) -> &Arc<Shared> {
        self.supplies.shared()
    }

    #[inline]
    pub(super) fn supplies(&self) -> &Arc<Supplies> {
        &self.supplies
    }

    /// Frees what idle encoders keep for their capacity.
    pub(super) fn trim_encoders(&self) {
        drop(self.binders.drain());
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loader").field(self.shared()).finish()
    }
}

//! Opening a device, giving it work, and closing it.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use lockstride_types::{ErrorKind, IndexType, Result};

use super::loader::Loader;
use super::timeline::{Submission, Timeline};
use crate::bindings::{Bindings, Group};
use crate::desc::{DeliverOnDrop, DeviceDesc, Messages, PipelineDesc, SamplerDesc};
use crate::driver::{Connect, Driver, Factory, cache};
use crate::encoder::Encoder;
use crate::pipeline::Pipeline;
use crate::program::Compiled;
use crate::resource::{Buffer, BufferDesc, Sampler};
use crate::store::Shared;

/// A connection to a GPU. It stays on the thread that opened it.
///
/// Only it submits, waits and presents. All else is made by its [`Loader`], which it dereferences to.
///
/// Dropping it waits for the GPU and destroys everything. Handles that outlive it are inert.
///
/// ```
/// # use lockstride::*;
/// let desc = DeviceDesc::default().limits(Limits::PORTABLE);
/// let device = Device::new(Backend::from_env()?, &desc)?;
/// println!("{} on {}", device.adapter().api, device.adapter().name);
/// assert!(device.limits().max_patch_vertices <= Limits::PORTABLE.max_patch_vertices);
/// # Ok::<(), Error>(())
/// ```
pub struct Device {
    loader: Loader,
    factory: Arc<dyn Factory>,
    timeline: ManuallyDrop<RefCell<Timeline>>,
    _messages: DeliverOnDrop<Messages>,
}

impl Device {
    /// Opens a device that needs no display.
    pub fn headless(backend: impl Connect) -> Result<Self> {
        Self::new(backend, &DeviceDesc::default())
    }

    /// Opens a device that needs no display, as `desc` says.
    pub fn new(backend: impl Connect, desc: &DeviceDesc) -> Result<Self> {
        let _messages = DeliverOnDrop(&desc.messages);
        Ok(Self::from_driver(backend.connect(desc, None)?, desc))
    }

    /// Makes a device of an open driver, such as one that adopted a native context.
    #[doc(hidden)]
    pub fn from_driver(driver: Box<dyn Driver>, desc: &DeviceDesc) -> Self {
        let (info, messages) = (driver.info().narrowed(desc.limits.as_ref()), &desc.messages);
        let saved = desc.pipeline_cache.as_ref().map(|it| cache::unseal(&info.adapter, &it.0));
        // SAFETY: only what this driver saved on this adapter is unsealed.
        let factory = Arc::<dyn Factory>::from(unsafe { driver.factory(saved) });
        let shared = Shared::new(info, factory.clone(), messages.clone());
        let loader = Loader::new(shared, driver.reads_indices(IndexType::U8));
        let timeline =
            ManuallyDrop::new(RefCell::new(Timeline::new(driver, loader.supplies().clone())));
        Self { loader, factory, timeline, _messages: DeliverOnDrop(messages.clone()) }
    }

    /// A handle that makes things on other threads.
    pub fn loader(&self) -> Loader {
        self.loader.clone()
    }

    /// Makes a buffer from data, or from a [`BufferDesc`].
    // Unlike a loader, it needs no lock to keep the device alive.
    pub fn buffer<'a, T>(&self, desc: impl Into<BufferDesc<'a, T>>) -> Result<Buffer<T>> {
        let _messages = self.shared().deliver_later();
        desc.into().create(self.supplies(), &*self.factory)
    }

    /// Makes a group, as [`Loader::group`] does on any thread.
    pub fn group<G: Bindings>(&self, bindings: &G) -> Result<Group<G>> {
        self.loader.group(bindings)
    }

    /// Makes a pipeline, as [`Loader::pipeline`] does on any thread.
    pub fn pipeline<C: Compiled>(
        &self,
        program: C,
        desc: &PipelineDesc<'_>,
    ) -> Result<Pipeline<C::Program>> {
        self.loader.pipeline(program, desc)
    }

    /// Makes a sampler. At the limit, it first waits for the GPU to finish with dropped ones.
    pub fn sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        match self.loader.sampler(desc) {
            Err(error) if matches!(error.kind(), ErrorKind::Limit { .. }) => {
                self.wait().and_then(|()| self.loader.sampler(desc))
            }
            made => made,
        }
    }

    /// Runs what `encoder` recorded, after everything submitted before. The result says when it has.
    ///
    /// It returns at once, unless the GPU is far behind: 32 submissions, or 64 MiB of uploads and
    /// transient data.
    pub fn submit(&self, mut encoder: Encoder) -> Result<Submission> {
        let batch = encoder.finish(self.shared().id())?;
        let mut timeline = self.timeline();
        let submitted = timeline.submit(batch, encoder);
        let backlog = timeline.backlog();
        // Recycling may be what lets a failed submit through next time.
        match timeline.wait(backlog) {
            // Of a failed wait, only a lost device matters to the work that is on its way.
            Err(error) if error.kind() == ErrorKind::DeviceLost => Err(error),
            _ => submitted,
        }
    }

    /// Starts pending uploads and frees what the GPU has finished with, without waiting.
    ///
    /// Every submit does this too. Call it when resources come and go but nothing is submitted.
    pub fn poll(&self) -> Result<()> {
        self.wait_for(0)
    }

    /// Waits until the GPU has finished everything submitted, and frees what was dropped.
    pub fn wait(&self) -> Result<()> {
        self.wait_for(u64::MAX)
    }

    /// Gives back the memory that is kept only to be used again: [`pooled_bytes`](crate::Memory::pooled_bytes), command
    /// buffers, descriptor pools and empty blocks. Call [`wait`](Self::wait) first to include what
    /// work in flight still uses.
    pub fn trim(&self) {
        // A failure stays for the next call that can report it.
        let _ = self.poll();
        self.trim_encoders();
        self.timeline().trim(&*self.factory);
    }

    pub(crate) fn wait_for(&self, serial: u64) -> Result<()> {
        let mut timeline = self.timeline();
        timeline.submit_uploads()?;
        timeline.wait(serial)
    }

    /// Lends the backend's driver to `f`, if it is a `D`. Backends build their interop on this.
    #[doc(hidden)]
    pub fn with_driver<D: Driver, R>(&self, f: impl FnOnce(&mut D) -> R) -> Option<R> {
        let mut timeline = self.timeline();
        <dyn Any>::downcast_mut(timeline.driver()).map(f)
    }

    /// The caller holds no lock when it drops the result.
    pub(crate) fn timeline(&self) -> impl DerefMut<Target = Timeline> {
        Borrowed(self.timeline.borrow_mut(), self.shared().deliver_later())
    }
}

/// The timeline, whose return delivers the driver's messages.
struct Borrowed<'a>(
    RefMut<'a, Timeline>,
    #[expect(dead_code, reason = "held for its destructor")] DeliverOnDrop<&'a Messages>,
);

impl Deref for Borrowed<'_> {
    type Target = Timeline;

    fn deref(&self) -> &Timeline {
        &self.0
    }
}

impl DerefMut for Borrowed<'_> {
    fn deref_mut(&mut self) -> &mut Timeline {
        &mut self.0
    }
}

impl Deref for Device {
    type Target = Loader;

    fn deref(&self) -> &Loader {
        &self.loader
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: nothing reads the field after this.
        unsafe { ManuallyDrop::take(&mut self.timeline) }.into_inner().close();
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.shared()).finish()
    }
}

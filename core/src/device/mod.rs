//! The device: what makes resources and runs encoders.

mod chunks;
mod desc;
pub(crate) mod info;
mod lifetimes;
mod messages;
mod shared;
mod timeline;

use std::any::{Any, TypeId};
use std::cell::{RefCell, RefMut};
use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

pub(crate) use chunks::Chunk;
pub use desc::*;
use foldhash::HashMap;
pub(crate) use info::DeviceInfo;
pub use info::{Adapter, AdapterKind, Api, Capabilities, FormatSupport, Limits};
pub use lifetimes::Memory;
pub(crate) use lifetimes::Reach;
pub(crate) use messages::DeliverOnDrop;
pub use messages::Messages;
pub(crate) use shared::{Owned, Shared, State};
use timeline::Timeline;

use crate::driver::{Connect, Driver, Factory, WindowHandle};
use crate::error::ensure;
use crate::{Encoder, Format, IndexType, Result, Surface, SurfaceDesc};

/// One number space for devices and encoders, so that one comparison proves ownership.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A connection to a GPU. It stays on the thread that opened it.
///
/// Buffers, textures and encoders are made by its [`Loader`], which it dereferences to.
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
    pub(crate) factory: Arc<dyn Factory>,
    /// It is leaked if the GPU cannot be waited for.
    timeline: ManuallyDrop<RefCell<Timeline>>,
    /// The backend's layout for each `Bindings` type.
    pub(crate) layouts: RefCell<HashMap<TypeId, Owned>>,
    /// Each sampler holds a clone until it is destroyed.
    pub(crate) samplers: Arc<()>,
    _messages: DeliverOnDrop<Messages>,
}

/// Makes buffers, textures and encoders for a [`Device`], on any thread.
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
#[derive(Clone, Debug)]
pub struct Loader {
    pub(crate) shared: Arc<Shared>,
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

    /// Opens a device that can draw to `window`, with a surface for it.
    pub fn windowed(
        backend: impl Connect,
        desc: &DeviceDesc,
        window: Arc<impl WindowHandle + 'static>,
        surface: &SurfaceDesc,
    ) -> Result<(Self, Surface)> {
        let _messages = DeliverOnDrop(&desc.messages);
        let driver = backend.connect(desc, Some(&(window.clone() as _)))?;
        let device = Self::from_driver(driver, desc);
        let surface = device.surface(window, surface)?;
        Ok((device, surface))
    }

    /// Makes a device of an open driver, such as one that adopted a native context.
    pub fn from_driver(driver: Box<dyn Driver>, desc: &DeviceDesc) -> Self {
        let mut info = driver.info();
        info.limits = info.limits.strictest(desc.limits.as_ref().unwrap_or(&info.limits));
        // Byte offsets then fit a `u32` with room for padding, and counts fit OpenGL's `int`.
        let limits = &mut info.limits;
        limits.max_resource_bytes = limits.max_resource_bytes.min((1 << 31) - 256);
        limits.max_color_targets = limits.max_color_targets.min(crate::MAX_COLOR_TARGETS as u32);
        limits.uniform_alignment = limits.uniform_alignment.clamp(16, 256).next_power_of_two();
        limits.storage_alignment = limits.storage_alignment.clamp(4, 256).next_power_of_two();
        limits.max_vertex_offset = limits.max_vertex_offset.min(limits.max_resource_bytes);
        for (format, support) in Format::ALL.iter().zip(&mut info.formats) {
            // Some drivers would store to these, but GLSL has no image format for them.
            if !format.is_color() || format.is_srgb() || format.is_compressed() {
                support.remove(FormatSupport::STORAGE);
            }
        }
        let factory = Arc::<dyn Factory>::from(driver.factory());
        let shared = Arc::new(Shared {
            id: unique_id(),
            info,
            reads_u8_indices: driver.reads_indices(IndexType::U8),
            factory: RwLock::new(Some(factory.clone())),
            state: Default::default(),
            chunks: Default::default(),
            objects_made: Default::default(),
            staged_bytes: Default::default(),
            messages: desc.messages.clone(),
        });
        let timeline = ManuallyDrop::new(RefCell::new(Timeline::new(driver)));
        Self {
            loader: Loader { shared },
            factory,
            timeline,
            layouts: RefCell::default(),
            samplers: Arc::default(),
            _messages: DeliverOnDrop(desc.messages.clone()),
        }
    }

    /// A handle that makes buffers, textures and encoders on other threads.
    pub fn loader(&self) -> Loader {
        self.loader.clone()
    }

    /// Runs what `encoder` recorded, after everything submitted before.
    ///
    /// It returns at once, unless the GPU is far behind: 32 submissions, or 64 MiB of uploads and
    /// transient data.
    pub fn submit(&self, mut encoder: Encoder) -> Result<()> {
        let recording = encoder.recording();
        let ours = recording.shared.id == self.shared.id;
        ensure!(ours, Foreign, "the encoder belongs to another device");
        recording.finish()?;
        let mut timeline = self.timeline();
        let submitted = timeline.submit(&self.shared, &mut encoder.0);
        let backlog = timeline.backlog();
        // Recycling may be what lets a failed submit through next time.
        match timeline.wait(&self.shared, backlog) {
            // Of a failed wait, only a lost device matters to the work that is on its way.
            Err(error) if error.kind() == crate::ErrorKind::DeviceLost => Err(error),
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

    /// Gives back the memory that is kept only to be used again: [`Memory::pooled_bytes`], command
    /// buffers, descriptor pools and empty blocks. Call [`wait`](Self::wait) first to include what
    /// work in flight still uses.
    pub fn trim(&self) {
        // A failure stays for the next call that can report it.
        let _ = self.poll();
        let mut timeline = self.timeline();
        self.shared.state().lifetimes.shrink_to_fit();
        timeline.shrink_to_fit();
        self.shared.trim(&*self.factory);
        timeline.driver.collect();
    }

    pub(crate) fn wait_for(&self, serial: u64) -> Result<()> {
        let mut timeline = self.timeline();
        timeline.submit(&self.shared, &mut None)?;
        timeline.wait(&self.shared, serial)
    }

    /// Whether the device can fetch this format. Some lack doubles, scaled integers, 10-10-10-2, or
    /// three components of 8 or 16 bits.
    pub fn reads_vertex_format(&self, format: crate::VertexFormat) -> bool {
        self.factory.reads_vertex_format(format)
    }

    /// Lends the backend's driver to `f`, if it is a `D`. Backends build their interop on this.
    pub fn with_driver<D: Driver, R>(&self, f: impl FnOnce(&mut D) -> R) -> Option<R> {
        let driver: &mut dyn Any = &mut *self.timeline().driver;
        driver.downcast_mut().map(f)
    }

    /// The caller holds no lock when it drops the result.
    pub(crate) fn timeline(&self) -> impl DerefMut<Target = Timeline> {
        Borrowed(self.timeline.borrow_mut(), DeliverOnDrop(&self.shared.messages))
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
        let shared = &self.loader.shared;
        // From here on, no other thread reaches the backend.
        let factory = shared.factory.write().unwrap_or_else(PoisonError::into_inner).take();
        // SAFETY: nothing reads the field after this.
        let mut timeline = unsafe { ManuallyDrop::take(&mut self.timeline) }.into_inner();
        let idle = timeline.close();
        let state = std::mem::take(&mut *shared.state());
        shared.staged_bytes.store(0, Ordering::Relaxed);
        let chunks = shared.chunks().close();
        if !idle {
            log::error!("the GPU could not be waited for, so the device's memory is leaked");
            return std::mem::forget((timeline, state, factory, chunks));
        }
        drop((state, factory, chunks));
        timeline.driver.collect();
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.shared).finish()
    }
}

impl Loader {
    /// The GPU and its driver.
    pub fn adapter(&self) -> &Adapter {
        &self.shared.info.adapter
    }

    /// What the device can do that others may not.
    pub fn capabilities(&self) -> Capabilities {
        self.shared.info.capabilities
    }

    /// The sizes and counts that the device allows.
    pub fn limits(&self) -> &Limits {
        &self.shared.info.limits
    }

    /// What the device can do with a format.
    pub fn format_support(&self, format: Format) -> FormatSupport {
        self.shared.info.support(format)
    }

    /// The memory that the device holds.
    pub fn memory(&self) -> Memory {
        let pooled_bytes = self.shared.chunks().bytes;
        let staged_bytes = self.shared.staged_bytes.load(Ordering::Relaxed);
        Memory { pooled_bytes, staged_bytes, ..self.shared.state().lifetimes.memory() }
    }
}

//! The context as objects share it, and which thread's context does their work.
//!
//! The device's thread uses its own. Other threads make no call themselves: they wait for the
//! worker, or with a program to compile, for one of the compilers.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use glow::HasContext;
use lockstride_core::driver::{Headroom, no_driver};
use lockstride_core::{AdapterKind, Error, ErrorKind, Messages, Result};

use crate::adapter;
use crate::calls::{self, Calls, Loader, PolygonOffsetClamp};
use crate::compilers::Compilers;
use crate::context::guest;
use crate::context::own::Context;
use crate::context::sibling::Sibling;
use crate::debug::{on_message, shorten};
use crate::error::{lost, out_of_memory};
use crate::trash::Trash;
use crate::vertex::VertexArraySetup;
use crate::worker::Worker;

/// What the smallest object is taken to cost.
pub(crate) const PAGE_BYTES: u64 = 4 << 10;
/// Holding headroom costs more than making a small texture, so small objects share a look.
const BYTES_PER_HEADROOM: u64 = 2 << 20;

/// Who makes the context current.
pub(crate) enum Host {
    Own(Context),
    /// The user's function. The driver takes it when it goes, as it may not leave the thread.
    Adopted(RefCell<Option<MakeCurrent>>),
}

type MakeCurrent = Box<dyn Fn() -> Result<()>>;

pub(crate) struct Gpu {
    gl: glow::Context,
    pub(crate) calls: Calls,
    pub(crate) arrays: VertexArraySetup,
    pub(crate) polygon_offset_clamp: Option<PolygonOffsetClamp>,
    /// These two of Mesa's drivers need workarounds of their own.
    pub(crate) is_zink: bool,
    pub(crate) is_llvmpipe: bool,
    /// Their contexts go before the one that they share objects with.
    compilers: Compilers,
    worker: Worker,
    host: Host,
    kind: AdapterKind,
    /// The bytes allocated since there last was headroom.
    since_headroom: AtomicU64,
    thread: ThreadId,
    pub(crate) trash: Trash,
    lost: OnceLock<Error>,
    listening: AtomicBool,
    /// The debug callback reads it, so it goes after the context.
    messages: Messages,
}

// SAFETY: `host` is reached only on the device's thread, and by the last owner's drop. By
// then the contexts are current nowhere, and EGL and WGL destroy them on any thread. OpenGL is called
// only where one of them is current.
unsafe impl Send for Gpu {}
// SAFETY: as above.
unsafe impl Sync for Gpu {}

thread_local! {
    static THREAD: ThreadId = thread::current().id();
}

impl Gpu {
    /// # Safety
    ///
    /// The context is current, and `loader` gives the addresses of its functions.
    pub(crate) unsafe fn new(
        host: Host,
        loader: Loader<'_>,
        messages: Messages,
    ) -> Result<Arc<Self>> {
        // SAFETY: the caller's contract.
        unsafe {
            let gl = glow::Context::from_loader_function_cstr(loader);
            adapter::check_usable(&gl)?;
            let sibling = match &host {
                Host::Own(context) => context.sibling(),
                Host::Adopted(_) => {
                    let on_reset = gl.get_parameter_i32(glow::RESET_NOTIFICATION_STRATEGY);
                    guest(on_reset as u32 == glow::LOSE_CONTEXT_ON_RESET)
                }
            };
            let adapter = adapter::adapter(&gl);
            Ok(Arc::new(Self {
                calls: Calls::load(loader)?,
                arrays: VertexArraySetup::load(loader)
                    .ok_or_else(|| no_driver("the driver lacks direct state access"))?,
                polygon_offset_clamp: calls::polygon_offset_clamp(loader, |name| {
                    gl.supported_extensions().contains(name)
                }),
                is_zink: adapter.name.starts_with("zink"),
                is_llvmpipe: adapter.name.starts_with("llvmpipe"),
                kind: adapter.kind,
                since_headroom: AtomicU64::new(0),
                gl,
                compilers: Compilers::default(),
                worker: Worker::new(sibling),
                host,
                thread: thread::current().id(),
                trash: Trash::default(),
                lost: OnceLock::new(),
                listening: AtomicBool::new(false),
                messages,
            }))
        }
    }

    pub(crate) fn is_here(&self) -> bool {
        THREAD.with(|&thread| thread == self.thread)
    }

    /// Makes the context current. Other code may have switched it since the last call.
    #[inline]
    pub(crate) fn enter(&self) -> Result<()> {
        assert!(self.is_here(), "OpenGL is called only on the device's thread");
        match &self.host {
            Host::Own(context) => context.enter(),
            Host::Adopted(enter) => {
                enter.borrow().as_ref().map_or_else(|| Err(lost()), |enter| enter())
            }
        }
    }

    /// `None` if the context is adopted. Only the device's thread may use it.
    pub(crate) fn own_context(&self) -> Option<&Context> {
        match &self.host {
            Host::Own(context) => Some(context),
            Host::Adopted(_) => None,
        }
    }

    pub(crate) fn is_adopted(&self) -> bool {
        self.own_context().is_none()
    }

    /// Runs `work` on the device's context or the worker's. `false` means that it must wait.
    pub(crate) fn now(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<bool> {
        match self.is_here() {
            true => self.enter().and_then(|()| work()).map(|()| true),
            false => self.load(work),
        }
    }

    /// Makes or fills resources on the worker's context. `false` means that they must wait.
    pub(crate) fn load(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<bool> {
        // An adopted context's resources are made there, where its owner's hooks and queries are.
        if self.is_adopted() {
            return Ok(false);
        }
        self.worker.run(self.job(work))?.transpose().map(|done| done.is_some())
    }

    /// Makes what is quick to make, and cannot wait for a submit.
    pub(crate) fn at_once<T: Send>(&self, make: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match self.is_here() {
            true => self.enter().and_then(|()| make()),
            false => self.worker.run(self.job(make))?.ok_or_else(no_context)?,
        }
    }

    /// Makes what may take long, where it holds up no other thread.
    pub(crate) fn compile<T: Send>(&self, make: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match self.is_here() {
            true => self.at_once(make),
            false => self.compilers.run(&self.worker, self.job(make))?.ok_or_else(no_context)?,
        }
    }

    /// `work`, as a worker runs it.
    fn job<T>(&self, work: impl FnOnce() -> T + Send) -> impl FnOnce(&dyn Sibling) -> T + Send {
        // SAFETY: a worker's context is current, and is the backend's own.
        |_: &dyn Sibling| unsafe {
            if self.listening.load(Relaxed) {
                self.listen();
            }
            let result = work();
            // Only finished changes are sure to be seen by the other contexts.
            self.finish();
            result
        }
    }

    /// Mesa frees a deleted buffer only when the context that made it next deletes some, even none.
    pub(crate) fn sweep_worker(self: &Arc<Self>, wait: bool) {
        if !self.worker.has_started() {
            return;
        }
        let gpu = self.clone();
        // SAFETY: the worker's context is current, and no name is read.
        let sweep = move |_: &dyn Sibling| unsafe {
            (gpu.calls.delete_buffers)(0, [0].as_ptr());
            gpu.flush();
        };
        match wait {
            true => drop(self.worker.run(sweep)),
            false => self.worker.post(sweep),
        }
    }

    /// Stops the other threads, runs `last` on the device's context, and lets go of that.
    pub(crate) fn close(&self, last: impl FnOnce()) {
        self.compilers.stop();
        self.worker.stop();
        if self.enter().is_ok() {
            last();
        }
        match &self.host {
            Host::Own(context) => context.release(),
            Host::Adopted(enter) => drop(enter.take()),
        }
    }

    /// OpenGL may report a reset only once, so it is remembered.
    ///
    /// # Safety
    ///
    /// The context is current.
    pub(crate) unsafe fn check_reset(&self) -> Result<()> {
        // SAFETY: the caller's contract.
        match unsafe { (self.calls.get_graphics_reset_status)() } {
            glow::NO_ERROR => Ok(()),
            _ => Err(self.lost.get_or_init(lost).clone()),
        }
    }

    pub(crate) fn check_known_loss(&self) -> Result<()> {
        self.lost.get().cloned().map_or(Ok(()), Err)
    }

    /// Why a call gave no name or no mapping.
    ///
    /// # Safety
    ///
    /// The context is current.
    #[cold]
    pub(crate) unsafe fn failure(&self) -> Error {
        // SAFETY: the caller's contract.
        let _ = unsafe { self.check_reset() };
        self.lost.get().cloned().unwrap_or_else(out_of_memory)
    }

    /// Whether the calls since the last look got their memory.
    ///
    /// It waits for a threaded driver, as making the object's name has just done too.
    ///
    /// # Safety
    ///
    /// A context is current.
    pub(crate) unsafe fn check_allocations(&self) -> Result<()> {
        // SAFETY: the caller's contract.
        let errors = std::iter::repeat_with(|| unsafe { self.get_error() });
        // There is one flag for each kind of error. The other kinds are left by raw calls.
        let mut errors = errors.take(8).take_while(|&error| error != glow::NO_ERROR);
        errors.try_for_each(|error| match error {
            glow::OUT_OF_MEMORY => Err(out_of_memory()),
            glow::CONTEXT_LOST => Err(lost()),
            _ => Ok(()),
        })
    }

    /// Runs `allocate`, and says whether it got its memory, of about `bytes`.
    ///
    /// # Safety
    ///
    /// A context is current.
    #[inline]
    pub(crate) unsafe fn allocating(&self, bytes: u64, allocate: impl FnOnce()) -> Result<()> {
        let bytes = bytes.max(PAGE_BYTES);
        let is_due = self.since_headroom.fetch_add(bytes, Relaxed) + bytes >= BYTES_PER_HEADROOM;
        let _headroom = is_due.then(|| Headroom::hold(self.kind)).transpose()?;
        // SAFETY: the caller's contract.
        unsafe {
            // What raw calls left behind is no failure of this one.
            let _ = self.check_allocations();
            allocate();
            self.check_allocations()?;
        }
        if is_due {
            self.since_headroom.store(0, Relaxed);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The context is current, and is the backend's own.
    pub(crate) unsafe fn listen(&self) {
        self.listening.store(true, Relaxed);
        // SAFETY: the caller's contract. `messages` outlives the context.
        unsafe {
            (self.calls.debug_message_callback)(
                Some(on_message),
                (&raw const self.messages).cast(),
            );
            self.enable(glow::DEBUG_OUTPUT);
            self.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
        }
    }

    /// # Safety
    ///
    /// The context is current, and has an object of this kind and name.
    #[inline]
    pub(crate) unsafe fn label(&self, kind: u32, name: NonZeroU32, label: &str) {
        if !label.is_empty() {
            // SAFETY: the caller's contract.
            unsafe { self.object_label(kind, name.get(), Some(shorten(label))) }
        }
    }
}

impl Deref for Gpu {
    type Target = glow::Context;

    #[inline(always)]
    fn deref(&self) -> &glow::Context {
        &self.gl
    }
}

fn no_context() -> Error {
    let why = "this OpenGL context shares with no other, so only the device's thread can make \
               pipelines and samplers";
    Error::new(ErrorKind::Unsupported, why)
}

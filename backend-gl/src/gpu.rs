//! The context as objects share it.
//!
//! Only the device's thread calls OpenGL. What another thread makes is made at the next submit, and
//! what any thread drops is deleted at the next poll.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};

use glow::HasContext;
use lockstride_core::{Error, ErrorKind, Messages, Result};

use crate::VertexArraySetup;
use crate::batch::Batch;
use crate::calls::{self, Calls, Loader, PolygonOffsetClamp};
use crate::context::{Context, no_driver};

/// Who makes the context current.
pub(crate) enum Host {
    Own(Context),
    /// The user's function. The driver takes it when it goes, as it may not leave the thread.
    Adopted(RefCell<Option<MakeCurrent>>),
}

type MakeCurrent = Box<dyn Fn() -> Result<()>>;
type Deferred = Box<dyn FnOnce() -> Result<()> + Send>;

pub(crate) struct Gpu {
    gl: glow::Context,
    pub(crate) calls: Calls,
    pub(crate) arrays: VertexArraySetup,
    pub(crate) polygon_offset_clamp: Option<PolygonOffsetClamp>,
    pub(crate) host: Host,
    thread: ThreadId,
    pub(crate) deferred: Mutex<Vec<Deferred>>,
    pub(crate) batch: RefCell<Batch>,
    pub(crate) trash: Mutex<Vec<(Kind, NonZeroU32)>>,
    /// Whether something was allocated since the last look at `glGetError`.
    unchecked: AtomicBool,
    ruined: OnceLock<Error>,
    /// The debug callback reads it, so it goes after the context.
    messages: Messages,
}

// SAFETY: `host`, `batch` and OpenGL are reached only on the device's thread, and by the last owner's
// drop. By then the context is current nowhere, and EGL and WGL destroy it on any thread.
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
            crate::adapter::check_usable(&gl)?;
            Ok(Arc::new(Self {
                calls: Calls::load(loader)?,
                arrays: VertexArraySetup::load(loader)
                    .ok_or_else(|| no_driver("the driver lacks direct state access"))?,
                polygon_offset_clamp: calls::polygon_offset_clamp(loader, |name| {
                    gl.supported_extensions().contains(name)
                }),
                gl,
                host,
                thread: thread::current().id(),
                deferred: Mutex::default(),
                batch: RefCell::default(),
                trash: Mutex::default(),
                unchecked: AtomicBool::new(false),
                ruined: OnceLock::new(),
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

    /// Runs `make` with the context current: now on the device's thread, else at the next submit.
    pub(crate) fn now_or_later(
        &self,
        make: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        if self.is_here() {
            return self.catch_up().and_then(|()| make());
        }
        lock(&self.deferred).push(Box::new(make));
        Ok(())
    }

    /// Makes the context current, and then what other threads have asked for.
    pub(crate) fn catch_up(&self) -> Result<()> {
        self.enter()?;
        if let Some(error) = self.ruined.get() {
            return Err(error.clone());
        }
        // SAFETY: the context is current.
        unsafe { self.batch.borrow_mut().store(self) };
        let deferred = std::mem::take(&mut *lock(&self.deferred));
        deferred.into_iter().try_for_each(|make| make()).map_err(|error| self.ruin(error))
    }

    /// A resource that is already in use has no memory. Going on would lose its data in silence.
    fn ruin(&self, cause: Error) -> Error {
        let message = format_args!("a resource that was made earlier got no memory: {cause}");
        self.ruined.get_or_init(|| Error::new(ErrorKind::DeviceLost, message)).clone()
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
            _ => Err(self.ruined.get_or_init(lost).clone()),
        }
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
        self.ruined.get().cloned().unwrap_or_else(out_of_memory)
    }

    /// Has the next submit look for a failed allocation.
    #[inline]
    pub(crate) fn check_later(&self) {
        self.unchecked.store(true, Relaxed);
    }

    /// Runs `allocate`. Asking for errors stalls a threaded driver, so small ones share a look.
    ///
    /// # Safety
    ///
    /// The context is current.
    #[inline]
    pub(crate) unsafe fn allocating(&self, bytes: u64, allocate: impl FnOnce()) -> Result<()> {
        if bytes < 64 << 10 {
            allocate();
            self.check_later();
            return Ok(());
        }
        // SAFETY: the caller's contract.
        unsafe {
            self.check_allocations()?;
            allocate();
            self.take_errors()
        }
    }

    /// # Safety
    ///
    /// The context is current.
    pub(crate) unsafe fn check_allocations(&self) -> Result<()> {
        if !self.unchecked.swap(false, Relaxed) {
            return Ok(());
        }
        // SAFETY: the caller's contract.
        unsafe { self.take_errors() }.map_err(|error| self.ruin(error))
    }

    /// # Safety
    ///
    /// The context is current.
    unsafe fn take_errors(&self) -> Result<()> {
        // SAFETY: the caller's contract.
        let errors = std::iter::repeat_with(|| unsafe { self.get_error() });
        // There is one flag for each kind of error. The others are left by raw calls.
        errors.take(8).take_while(|&error| error != glow::NO_ERROR).try_for_each(
            |error| match error {
                glow::OUT_OF_MEMORY => Err(out_of_memory()),
                glow::CONTEXT_LOST => Err(lost()),
                _ => Ok(()),
            },
        )
    }

    /// # Safety
    ///
    /// The context is current, and is the backend's own.
    pub(crate) unsafe fn listen(&self) {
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Buffer,
    Texture,
    BorrowedTexture,
    Sampler,
    Program,
    VertexArray,
}

/// The name of an object that may not be made yet. Dropping it has the object deleted.
pub(crate) struct Name {
    value: AtomicU32,
    kind: Kind,
    pub(crate) gpu: Arc<Gpu>,
}

impl Name {
    pub(crate) fn new(gpu: &Arc<Gpu>, kind: Kind) -> Self {
        Self { value: AtomicU32::new(0), kind, gpu: gpu.clone() }
    }

    pub(crate) fn of(gpu: &Arc<Gpu>, kind: Kind, name: NonZeroU32) -> Self {
        Self { value: AtomicU32::new(name.get()), kind, gpu: gpu.clone() }
    }

    pub(crate) fn set(&self, name: NonZeroU32) {
        self.value.store(name.get(), Relaxed);
    }

    /// Zero until the object is made.
    #[inline(always)]
    pub(crate) fn raw(&self) -> u32 {
        self.value.load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.raw())
    }

    /// Has a texture forgotten, but not deleted.
    pub(crate) fn give_back(&mut self) {
        self.kind = Kind::BorrowedTexture;
    }

    /// Has the object deleted.
    pub(crate) fn discard(&self) {
        if let Some(name) = self.get() {
            lock(&self.gpu.trash).push((self.kind, name));
            self.value.store(0, Relaxed);
        }
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        self.discard();
    }
}

/// Text as long as every driver takes for a label or a scope.
pub(crate) fn shorten(text: &str) -> &str {
    &text[..text.floor_char_boundary(255)]
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "the OpenGL driver is out of memory")
}

pub(crate) fn lost() -> Error {
    Error::new(ErrorKind::DeviceLost, "the OpenGL context was lost")
}

unsafe extern "system" fn on_message(
    _: u32,
    ty: u32,
    _: u32,
    severity: u32,
    len: i32,
    text: *const c_char,
    messages: *mut c_void,
) {
    let level = match (ty, severity) {
        (glow::DEBUG_TYPE_PUSH_GROUP | glow::DEBUG_TYPE_POP_GROUP, _) => return,
        (glow::DEBUG_TYPE_ERROR | glow::DEBUG_TYPE_UNDEFINED_BEHAVIOR, _) => log::Level::Error,
        (_, glow::DEBUG_SEVERITY_NOTIFICATION) => log::Level::Debug,
        _ => log::Level::Warn,
    };
    // SAFETY: OpenGL passes `len` bytes, and the pointer that `listen` gave it.
    let (messages, text) = unsafe {
        (
            &*messages.cast::<Messages>(),
            std::slice::from_raw_parts(text.cast(), len.max(0) as usize),
        )
    };
    messages.send(level, &String::from_utf8_lossy(text));
}

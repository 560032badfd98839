//! The context as objects share it.
//!
//! Only the device's thread and the worker call OpenGL. What any thread drops is deleted at the next
//! poll.

mod making;
mod worker;

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};

use glow::HasContext;
use lockstride_core::{AdapterKind, Error, ErrorKind, Messages, Result};

use self::making::Deferred;
use self::worker::Worker;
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

pub(crate) struct Gpu {
    gl: glow::Context,
    pub(crate) calls: Calls,
    pub(crate) arrays: VertexArraySetup,
    pub(crate) polygon_offset_clamp: Option<PolygonOffsetClamp>,
    /// These two of Mesa's drivers need workarounds of their own.
    pub(crate) is_zink: bool,
    pub(crate) is_llvmpipe: bool,
    /// Its context goes before the one that it shares objects with.
    worker: Worker,
    pub(crate) host: Host,
    kind: AdapterKind,
    /// The bytes allocated since there last was headroom.
    since_headroom: AtomicU64,
    thread: ThreadId,
    deferred: Mutex<Deferred>,
    pub(crate) batch: RefCell<Batch>,
    pub(crate) trash: Mutex<Vec<(Kind, NonZeroU32)>>,
    lost: OnceLock<Error>,
    listening: AtomicBool,
    /// The debug callback reads it, so it goes after the context.
    messages: Messages,
}

// SAFETY: `host` and `batch` are reached only on the device's thread, and by the last owner's drop. By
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
            crate::adapter::check_usable(&gl)?;
            let sibling = match &host {
                Host::Own(context) => context.sibling().inspect_err(no_sibling).ok(),
                Host::Adopted(_) => None,
            };
            let adapter = crate::adapter::adapter(&gl);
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
                worker: Worker::new(sibling),
                host,
                thread: thread::current().id(),
                deferred: Mutex::default(),
                batch: RefCell::default(),
                trash: Mutex::default(),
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

    fn is_listening(&self) -> bool {
        self.listening.load(Relaxed)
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Buffer,
    MappedBuffer,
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
    deferred: AtomicBool,
    pub(crate) gpu: Arc<Gpu>,
}

impl Name {
    pub(crate) fn new(gpu: &Arc<Gpu>, kind: Kind) -> Self {
        Self { value: AtomicU32::new(0), kind, deferred: false.into(), gpu: gpu.clone() }
    }

    pub(crate) fn of(gpu: &Arc<Gpu>, kind: Kind, name: NonZeroU32) -> Self {
        Self { value: AtomicU32::new(name.get()), kind, deferred: false.into(), gpu: gpu.clone() }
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

    /// Whether making it was left to the device's thread. That may be half done at any moment, so
    /// the worker must keep off it.
    pub(crate) fn is_deferred(&self) -> bool {
        self.deferred.load(Relaxed)
    }

    /// Has a texture forgotten, but not deleted.
    pub(crate) fn give_back(&mut self) {
        self.kind = Kind::BorrowedTexture;
    }

    /// Leaves deleting the object to the caller.
    pub(crate) fn take(&self) -> Option<NonZeroU32> {
        self.get().inspect(|_| self.value.store(0, Relaxed))
    }

    /// Has the object deleted.
    pub(crate) fn discard(&self) {
        if let Some(name) = self.take() {
            lock(&self.gpu.trash).push((self.kind, name));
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

fn no_sibling(error: &Error) {
    log::warn!(
        "other threads have no OpenGL context, so what they load waits for a submit: {error}"
    );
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

//! Vsync on Wayland, with a limit to the wait.
//!
//! A compositor sends a hidden window no frame callbacks. With vsync, Mesa and NVIDIA wait for one
//! inside the call that presents, so the thread would stop until the window shows again. The driver
//! is therefore told not to wait, and the surface waits for a callback of its own.

use std::ffi::{c_int, c_short, c_ulong, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use libloading::Library;
use raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use crate::driver::Window;

/// A hidden window gets a frame this often. It is longer than a refresh of the slowest display.
const PATIENCE: Duration = Duration::from_millis(50);
/// The opcode of `wl_surface.frame`.
const FRAME: u32 = 3;

/// A `wl_display`, `wl_event_queue` or `wl_proxy`.
type Opaque = NonNull<c_void>;

macro_rules! client {
    ($($name:ident: fn $arguments:tt $(-> $result:ty)?;)*) => {
        /// The part of libwayland-client that is used.
        struct Client {
            $($name: unsafe extern "C" fn $arguments $(-> $result)?,)*
            callback_interface: *const c_void,
            _library: Library,
        }

        impl Client {
            fn load() -> Result<Self, libloading::Error> {
                // SAFETY: the window's own library has loaded it already, and each type is the one
                // that wayland-client-core.h declares.
                unsafe {
                    let library = Library::new("libwayland-client.so.0")?;
                    Ok(Self {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                        callback_interface: *library.get(b"wl_callback_interface")?,
                        _library: library,
                    })
                }
            }
        }
    };
}

client! {
    wl_display_create_queue: fn(Opaque) -> Option<Opaque>;
    wl_display_prepare_read_queue: fn(Opaque, Opaque) -> c_int;
    wl_display_dispatch_queue_pending: fn(Opaque, Opaque) -> c_int;
    wl_display_read_events: fn(Opaque) -> c_int;
    wl_display_cancel_read: fn(Opaque);
    wl_display_flush: fn(Opaque) -> c_int;
    wl_display_get_fd: fn(Opaque) -> c_int;
    wl_event_queue_destroy: fn(Opaque);
    wl_proxy_create_wrapper: fn(Opaque) -> Option<Opaque>;
    wl_proxy_wrapper_destroy: fn(Opaque);
    wl_proxy_set_queue: fn(Opaque, Opaque);
    wl_proxy_marshal_array_constructor: fn(Opaque, u32, *mut u64, *const c_void) -> Option<Opaque>;
    wl_proxy_destroy: fn(Opaque);
}

// SAFETY: its only pointer is to constant data of the library that it keeps loaded.
unsafe impl Send for Client {}
// SAFETY: as for `Send`.
unsafe impl Sync for Client {}

#[repr(C)]
struct PollFd {
    fd: c_int,
    events: c_short,
    revents: c_short,
}

unsafe extern "C" {
    fn poll(fds: *mut PollFd, count: c_ulong, milliseconds: c_int) -> c_int;
}

/// Frame callbacks of one window, on an event queue that nothing else uses.
pub(super) struct Pacer {
    client: &'static Client,
    display: Opaque,
    queue: Opaque,
    surface: Opaque,
    /// The callback that has not come yet, and when the last frame was presented.
    pending: Option<(Opaque, Instant)>,
    _window: Window,
}

impl Pacer {
    /// `None` unless the window is Wayland's.
    pub(super) fn new(window: &Window) -> Option<Self> {
        static CLIENT: OnceLock<Option<Client>> = OnceLock::new();
        let handles =
            (window.display_handle().ok()?.as_raw(), window.window_handle().ok()?.as_raw());
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(handle)) = handles else {
            return None;
        };
        let client = CLIENT.get_or_init(|| Client::load().ok()).as_ref()?;
        let (display, surface) = (display.display, handle.surface);
        // SAFETY: the window keeps its display alive.
        let queue = unsafe { (client.wl_display_create_queue)(display) }?;
        Some(Self { client, display, queue, surface, pending: None, _window: window.clone() })
    }

    /// Asks to be told when to draw the frame after the one that is about to be presented.
    pub(super) fn before_present(&mut self) {
        let callback = self.pending.map(|(callback, _)| callback).or_else(|| self.request());
        self.pending = callback.map(|callback| (callback, Instant::now()));
    }

    fn request(&self) -> Option<Opaque> {
        let client = self.client;
        // SAFETY: the window keeps its surface alive. The request's one argument is the new object,
        // which libwayland fills in. Through a wrapper, that object is on our queue from the start.
        unsafe {
            let wrapper = (client.wl_proxy_create_wrapper)(self.surface)?;
            (client.wl_proxy_set_queue)(wrapper, self.queue);
            let marshal = client.wl_proxy_marshal_array_constructor;
            let callback = marshal(wrapper, FRAME, &mut 0, client.callback_interface);
            (client.wl_proxy_wrapper_destroy)(wrapper);
            callback
        }
    }

    /// Waits until the compositor wants a frame, or has been silent for too long.
    pub(super) fn wait(&mut self) {
        let Some((callback, since)) = self.pending else { return };
        let Self { client, display, queue, .. } = *self;
        // SAFETY: the window keeps its display alive, and each prepared read is done or cancelled.
        unsafe {
            // Preparing fails once the queue has an event, which can only be the callback's.
            while (client.wl_display_prepare_read_queue)(display, queue) == 0 {
                (client.wl_display_flush)(display);
                let (fd, readable) = ((client.wl_display_get_fd)(display), 1);
                let left = PATIENCE.saturating_sub(since.elapsed()).as_millis() as c_int;
                if poll(&mut PollFd { fd, events: readable, revents: 0 }, 1, left) <= 0 {
                    return (client.wl_display_cancel_read)(display);
                }
                // The driver reports a broken connection when it presents.
                if (client.wl_display_read_events)(display) < 0 || left == 0 {
                    return;
                }
            }
            (client.wl_display_dispatch_queue_pending)(display, queue);
            (client.wl_proxy_destroy)(callback);
        }
        self.pending = None;
    }
}

impl Drop for Pacer {
    fn drop(&mut self) {
        // SAFETY: both are this value's own, and the window still keeps their display alive.
        unsafe {
            if let Some((callback, _)) = self.pending {
                (self.client.wl_proxy_destroy)(callback);
            }
            (self.client.wl_event_queue_destroy)(self.queue);
        }
    }
}

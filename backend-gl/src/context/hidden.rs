//! A Win32 window that is never shown.
//!
//! A window dies with the thread that made it, can be destroyed only there, and stalls other
//! programs' broadcasts unless that thread reads its messages. So each has a thread to itself.

use std::io;
use std::num::NonZeroIsize;
use std::ptr::null;
use std::sync::mpsc;

use lockstride_core::Result;
use lockstride_core::driver::no_driver;
use raw_window_handle::{RawWindowHandle, Win32WindowHandle};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::w;

/// The message by which the owner lets go.
const DROPPED: u32 = WM_APP;

pub(super) struct HiddenWindow(Win32WindowHandle);

impl HiddenWindow {
    pub(super) fn new() -> Result<Self> {
        let failed = |error| no_driver(format_args!("cannot make a hidden window: {error}"));
        let (sender, made) = mpsc::channel();
        let thread = std::thread::Builder::new().name("lockstride window".into());
        // It is never joined: a thread cannot end while another runs thread-local destructors.
        thread.spawn(move || serve(&sender)).map_err(failed)?;
        made.recv().expect("the thread answers before it ends").map(Self).map_err(failed)
    }

    pub(super) fn handle(&self) -> RawWindowHandle {
        self.0.into()
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the window exists until it gets this message, which carries no pointer.
        unsafe { PostMessageW(self.0.hwnd.get(), DROPPED, 0, 0) };
    }
}

/// Makes the window, and handles its messages until its owner drops it.
fn serve(owner: &mpsc::Sender<io::Result<Win32WindowHandle>>) {
    let (class, style) = (w!("lockstride"), WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS);
    // SAFETY: each pointer is null, static or a local that outlives its call, both structures may
    // be all zeros, and the window is this thread's.
    unsafe {
        let program = GetModuleHandleW(null());
        // This fails harmlessly when the class is registered already.
        RegisterClassW(&WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(stay_open),
            hInstance: program,
            lpszClassName: class,
            ..std::mem::zeroed()
        });
        let window = CreateWindowExW(0, class, class, style, 0, 0, 1, 1, 0, 0, program, null());
        let Some(mut handle) = NonZeroIsize::new(window).map(Win32WindowHandle::new) else {
            return drop(owner.send(Err(io::Error::last_os_error())));
        };
        handle.hinstance = NonZeroIsize::new(program);
        let _ = owner.send(Ok(handle));
        let mut message: MSG = std::mem::zeroed();
        while GetMessageW(&mut message, 0, 0, 0) != -1 && message.message != DROPPED {
            DispatchMessageW(&message);
        }
        DestroyWindow(window);
    }
}

/// Other programs, such as `taskkill`, ask every window to close. This one is still in use then.
unsafe extern "system" fn stay_open(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // SAFETY: the arguments are those that Windows passed.
    if message == WM_CLOSE { 0 } else { unsafe { DefWindowProcW(window, message, w, l) } }
}

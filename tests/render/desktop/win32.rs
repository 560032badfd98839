//! Win32 windows, on the desktop that the tests were started on.

use std::num::NonZeroIsize;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use raw_window_handle::*;
use windows_sys::Win32::Graphics::Gdi::*;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::PCWSTR;

use crate::common::Result;
use crate::harness::Image;

const CLASS: PCWSTR = windows_sys::w!("lockstride test");

pub(crate) struct Server;

fn handle_messages() {
    // SAFETY: a message may be all zeros, and is this thread's.
    unsafe {
        let mut message = std::mem::zeroed();
        while PeekMessageW(&mut message, 0, 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
        }
    }
}

impl Server {
    pub(crate) fn start() -> Result<Arc<Self>> {
        // SAFETY: the class has a static name, and zeros elsewhere. Registering it again does nothing.
        unsafe {
            // Otherwise a scaled desktop would stretch each picture.
            SetProcessDPIAware();
            RegisterClassW(&WNDCLASSW {
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: GetModuleHandleW(null()),
                lpszClassName: CLASS,
                ..std::mem::zeroed()
            });
        }
        Ok(Arc::new(Self))
    }

    /// Opens a window at the top of the screen, `left` pixels in.
    pub(crate) fn window(self: &Arc<Self>, left: i16, size: [u32; 2]) -> Result<Arc<Window>> {
        let ([width, height], x) = (size.map(|side| side as i32), left.into());
        let (top, style) =
            (WS_EX_TOPMOST, WS_POPUP | WS_VISIBLE | WS_CLIPCHILDREN | WS_CLIPSIBLINGS);
        // SAFETY: the class is registered, and its name is static.
        let id = unsafe {
            let program = GetModuleHandleW(null());
            CreateWindowExW(top, CLASS, CLASS, style, x, 0, width, height, 0, 0, program, null())
        };
        let id = NonZeroIsize::new(id).ok_or_else(std::io::Error::last_os_error)?;
        handle_messages();
        Ok(Arc::new(Window { id, is_bare: false }))
    }
}

pub(crate) struct Window {
    id: NonZeroIsize,
    /// Whether its handle leaves out what it may.
    pub(crate) is_bare: bool,
}

impl Window {
    pub(crate) fn resize(&self, size: [u32; 2]) -> Result {
        let [width, height] = size.map(|side| side as i32);
        // SAFETY: the window exists.
        let done = unsafe {
            SetWindowPos(self.id.get(), 0, 0, 0, width, height, SWP_NOMOVE | SWP_NOZORDER)
        };
        if done == 0 {
            return Err(std::io::Error::last_os_error().into());
        }
        handle_messages();
        Ok(())
    }

    /// It handles no messages, as Wine would then paint the window black over a Vulkan frame.
    pub(super) fn screenshot(&self) -> Result<Image> {
        // SAFETY: the window exists, both structures may be all zeros, and the bitmap has four bytes
        // for each pixel until it is deleted.
        unsafe {
            let (mut at, mut info) = (std::mem::zeroed(), std::mem::zeroed::<BITMAPINFO>());
            GetWindowRect(self.id.get(), &mut at);
            let (width, height) = (at.right - at.left, at.bottom - at.top);
            let header = &mut info.bmiHeader;
            header.biSize = size_of::<BITMAPINFOHEADER>() as u32;
            // A negative height puts the top row first.
            (header.biWidth, header.biHeight) = (width, -height);
            (header.biPlanes, header.biBitCount) = (1, 32);
            let (screen, mut bits) = (GetDC(0), null_mut());
            let copy = CreateCompatibleDC(screen);
            let bitmap = CreateDIBSection(screen, &info, DIB_RGB_COLORS, &mut bits, 0, 0);
            assert_ne!(SelectObject(copy, bitmap), 0, "there is no bitmap");
            assert_ne!(BitBlt(copy, 0, 0, width, height, screen, at.left, at.top, SRCCOPY), 0);
            GdiFlush();
            let bgrx =
                std::slice::from_raw_parts(bits.cast::<[u8; 4]>(), (width * height) as usize);
            let pixels = bgrx.iter().map(|&[b, g, r, _]| [r, g, b, 255]).collect();
            DeleteDC(copy);
            DeleteObject(bitmap);
            ReleaseDC(0, screen);
            Ok(Image { size: [width as u32, height as u32], pixels })
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: the window exists until now.
        unsafe { DestroyWindow(self.id.get()) };
        handle_messages();
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> std::result::Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::windows())
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> std::result::Result<WindowHandle<'_>, HandleError> {
        let mut handle = Win32WindowHandle::new(self.id);
        // SAFETY: a null name means the program itself, and the window exists until `self` is dropped.
        unsafe {
            handle.hinstance =
                NonZeroIsize::new(GetModuleHandleW(null())).filter(|_| !self.is_bare);
            Ok(WindowHandle::borrow_raw(handle.into()))
        }
    }
}

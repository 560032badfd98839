//! A `VkSurfaceKHR`, and what it allows.

use std::sync::Arc;

use ash::{khr, vk};
use lockstride_core::driver::Window;
use lockstride_core::{Error, ErrorKind, Result};
use raw_window_handle::{RawDisplayHandle, RawWindowHandle, XcbDisplayHandle, XlibDisplayHandle};

use crate::convert::During;
use crate::instance::Instance;

pub(crate) struct Surface {
    pub(super) raw: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    _instance: Arc<Instance>,
    pub(crate) window: Window,
}

impl Surface {
    pub(crate) fn new(instance: &Arc<Instance>, window: Window) -> Result<Self> {
        let (display, handle) = handles(&window)?;
        // SAFETY: the surface keeps the window and the instance alive.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        }
        .during("creating a surface")?;
        let calls = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, calls, _instance: instance.clone(), window })
    }

    pub(crate) fn is_reached_from(&self, physical: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: both come from one instance.
        unsafe {
            self.calls.get_physical_device_surface_support(physical, family, self.raw) == Ok(true)
        }
    }

    pub(super) fn capabilities(
        &self,
        physical: vk::PhysicalDevice,
    ) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: both come from one instance.
        unsafe { self.calls.get_physical_device_surface_capabilities(physical, self.raw) }
            .during("querying the surface")
    }

    pub(super) fn formats(
        &self,
        physical: vk::PhysicalDevice,
    ) -> Result<Vec<vk::SurfaceFormatKHR>> {
        // SAFETY: both come from one instance.
        unsafe { self.calls.get_physical_device_surface_formats(physical, self.raw) }
            .during("listing surface formats")
    }

    pub(super) fn present_modes(
        &self,
        physical: vk::PhysicalDevice,
    ) -> Result<Vec<vk::PresentModeKHR>> {
        // SAFETY: both come from one instance.
        unsafe { self.calls.get_physical_device_surface_present_modes(physical, self.raw) }
            .during("listing present modes")
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: each swapchain keeps it alive, and is gone.
        unsafe { self.calls.destroy_surface(self.raw, None) }
    }
}

/// A window's handles, with the parts that are optional in them but not in Vulkan.
fn handles(window: &Window) -> Result<(RawDisplayHandle, RawWindowHandle)> {
    let lost = |error| Error::new(ErrorKind::SurfaceLost, error);
    let display = window.display_handle().map_err(lost)?.as_raw();
    if let RawDisplayHandle::Xlib(XlibDisplayHandle { display: None, .. })
    | RawDisplayHandle::Xcb(XcbDisplayHandle { connection: None, .. }) = display
    {
        let why = "the window's display handle has no connection to X, and Vulkan needs one";
        return Err(Error::new(ErrorKind::Unsupported, why));
    }
    match window.window_handle().map_err(lost)?.as_raw() {
        #[cfg(windows)]
        RawWindowHandle::Win32(mut handle) if handle.hinstance.is_none() => {
            use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
            use windows_sys::Win32::UI::WindowsAndMessaging::{GWLP_HINSTANCE, GetWindowLongPtrW};
            // SAFETY: `window` keeps the handle valid, and a null name means the program itself.
            let (own, program) = unsafe {
                let own = GetWindowLongPtrW(handle.hwnd.get(), GWLP_HINSTANCE);
                (own as isize, GetModuleHandleW(std::ptr::null()))
            };
            handle.hinstance = std::num::NonZero::new(if own == 0 { program } else { own });
            Ok((display, handle.into()))
        }
        handle => Ok((display, handle)),
    }
}

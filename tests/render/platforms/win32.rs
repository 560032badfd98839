//! What only Windows has.

use std::time::{Duration, Instant};

use lockstride::*;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use crate::fixtures::assert_usable;
use crate::harness::{self, Outcome};

/// The examples' shared code asks for the discrete GPU, and it is a part of this executable.
#[test]
#[cfg(target_arch = "x86_64")]
fn the_executable_exports_its_wish_for_the_discrete_gpu() {
    for name in [c"NvOptimusEnablement", c"AmdPowerXpressRequestHighPerformance"] {
        // SAFETY: a null name means the program itself, and each symbol is a `DWORD`.
        let value = unsafe {
            let symbol = GetProcAddress(GetModuleHandleW(std::ptr::null()), name.as_ptr().cast());
            symbol.map(|address| *(address as *const u32))
        };
        assert_eq!(value, Some(1), "{name:?}");
    }
}

/// This process's windows of lockstride's class.
fn hidden_windows() -> Vec<isize> {
    // SAFETY: the name is static, and a handle that has gone stale only ends the search.
    unsafe {
        let class = windows_sys::w!("lockstride");
        let next = |&after: &isize| Some(FindWindowExW(0, after, class, std::ptr::null()));
        let all = std::iter::successors(Some(0), next).skip(1).take_while(|&window| window != 0);
        Vec::from_iter(all.filter(|&window| {
            let mut process = 0;
            GetWindowThreadProcessId(window, &mut process);
            process == std::process::id()
        }))
    }
}

#[test]
fn hidden_windows_last_exactly_as_long_as_their_device() -> Outcome {
    harness::with_env(&[], || {
        let device = harness::open(Backend::Gl, &DeviceDesc::default());
        let windows = hidden_windows();
        assert!(!windows.is_empty());
        for window in windows {
            // SAFETY: neither call takes a pointer.
            unsafe {
                assert_eq!(IsWindowVisible(window), 0);
                SendMessageW(window, WM_CLOSE, 0, 0);
            }
        }
        assert!(!hidden_windows().is_empty(), "a request to close is ignored");
        assert_usable(&device)?;

        drop(device);
        let dropped = Instant::now();
        while !hidden_windows().is_empty() {
            assert!(dropped.elapsed() < Duration::from_secs(10), "a window leaked");
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    })
}

//! Surfaces on Wayland, judged by what a compositor is sent. It takes only software drivers' buffers.

mod compositor;

use std::ptr::NonNull;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lockstride::*;
use raw_window_handle::*;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};

use self::compositor::Screen;
use crate::common::Result;
use crate::desktop::{SIZE, acquire, picture, record, show};
use crate::harness::{BACKENDS, DriverErrors, Image, Outcome};

struct Window {
    surface: WlSurface,
    connection: Connection,
    screen: Arc<Mutex<Screen>>,
}

struct Deaf;

delegate_noop!(Deaf: WlCompositor);
delegate_noop!(Deaf: ignore WlSurface);

impl Dispatch<WlRegistry, GlobalListContents> for Deaf {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Window {
    fn open() -> Result<Arc<Self>> {
        let screen = Arc::new(Mutex::new(Screen::default()));
        let connection = Connection::from_socket(compositor::start(&screen)?)?;
        let (globals, queue) = registry_queue_init::<Deaf>(&connection)?;
        let compositor: WlCompositor = globals.bind(&queue.handle(), 4..=4, ())?;
        let surface = compositor.create_surface(&queue.handle(), ());
        Ok(Arc::new(Self { surface, connection, screen }))
    }

    fn set_refresh(&self, milliseconds: Option<u64>) {
        self.screen.lock().unwrap().refresh = milliseconds.map(Duration::from_millis);
    }

    /// The frames that were presented since the last call.
    fn frames(&self) -> Result<Vec<Image>> {
        self.connection.roundtrip()?;
        Ok(std::mem::take(&mut self.screen.lock().unwrap().frames))
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> std::result::Result<DisplayHandle<'_>, HandleError> {
        let display = NonNull::new(self.connection.backend().display_ptr().cast());
        let handle = WaylandDisplayHandle::new(display.ok_or(HandleError::Unavailable)?);
        // SAFETY: `self` keeps the connection open.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> std::result::Result<WindowHandle<'_>, HandleError> {
        let surface = NonNull::new(self.surface.id().as_ptr().cast());
        let handle = WaylandWindowHandle::new(surface.ok_or(HandleError::Unavailable)?);
        // SAFETY: the surface lasts as long as the connection.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}

/// Runs `body` with a hidden window on each backend, and fails if it stalls.
fn on_wayland(body: fn(&Window, &Device, &mut Surface) -> Outcome) -> Outcome {
    for backend in BACKENDS {
        let (running, progress) = channel();
        let thread = std::thread::spawn(move || {
            let (window, errors) = (Window::open().unwrap(), DriverErrors::default());
            let (desc, size) = (errors.watch(DeviceDesc::default()), SurfaceDesc::new(SIZE));
            let (device, mut surface) =
                Device::windowed(backend, &desc, window.clone(), &size).unwrap();
            running.send(()).unwrap();
            body(&window, &device, &mut surface)
                .unwrap_or_else(|error| panic!("on {backend}: {error}"));
            drop((surface, device));
            errors.assert_none();
        });
        let _ = progress.recv();
        let ended = progress.recv_timeout(Duration::from_secs(60));
        assert_eq!(ended, Err(RecvTimeoutError::Disconnected), "{backend} stalled");
        thread.join().map_err(|_| format!("it failed on {backend}"))?;
    }
    Ok(())
}

#[test]
fn a_hidden_window_does_not_stall_its_thread() -> Outcome {
    on_wayland(|window, device, surface| {
        for refresh in [None, Some(1), None] {
            window.set_refresh(refresh);
            (0..8).try_for_each(|_| show(device, surface, 1.0))?;
            let frames = window.frames()?;
            assert_eq!(frames.len(), 8);
            frames[7].assert_close(&picture(SIZE, 188, 255));
        }
        Ok(())
    })
}

#[test]
fn vsync_follows_the_compositor() -> Outcome {
    on_wayland(|window, device, surface| {
        // The shortest of many tries, since a busy machine only ever adds to a wait.
        let mut shortest = |refresh, vsync, frames| -> Result<u128> {
            window.set_refresh(refresh);
            surface.set_vsync(vsync);
            let mut time = || -> Result<u128> {
                let start = Instant::now();
                (0..frames)
                    .try_for_each(|_| -> Result { Ok(acquire(device, surface)?.present()?) })?;
                Ok(start.elapsed().as_millis())
            };
            (0..8).try_fold(u128::MAX, |least, _| -> Result<_> { Ok(least.min(time()?)) })
        };
        assert!(shortest(Some(20), true, 4)? >= 2 * 20, "frames wait for the display");
        assert!(shortest(Some(1), true, 2)? < 45, "the callback ends the wait");
        assert!(shortest(None, true, 2)? >= 45, "a hidden window does not spin");
        assert!(shortest(None, false, 2)? < 45, "nothing waits without vsync");
        Ok(())
    })
}

#[test]
fn the_first_frame_after_a_resize_has_the_new_size() -> Outcome {
    on_wayland(|window, device, surface| {
        window.set_refresh(Some(1));
        let offscreen = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [8, 8]))?;
        for (round, size) in
            [SIZE, [200, 100], [32, 48], [64, 64], [10, 20]].into_iter().enumerate()
        {
            // Work between frames can make the driver take a back buffer of the old size.
            if round % 2 == 0 {
                device.submit(record(device, &offscreen, 0.0)?)?;
            }
            surface.resize(size);
            show(device, surface, 1.0)?;
            let [frame] = &window.frames()?[..] else { panic!("one frame was presented") };
            frame.assert_close(&picture(size, 188, 255));
        }
        Ok(())
    })
}

//! A Wayland compositor with one window, which a test can hide, and whose frames it can see.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use wayland_server::backend::ClientData;
use wayland_server::protocol::wl_buffer::WlBuffer;
use wayland_server::protocol::wl_callback::WlCallback;
use wayland_server::protocol::wl_compositor::{self, WlCompositor};
use wayland_server::protocol::wl_shm::{self, WlShm};
use wayland_server::protocol::wl_shm_pool::{self, WlShmPool};
use wayland_server::protocol::wl_surface::{self, WlSurface};
use wayland_server::{
    Client, DataInit, Dispatch, Display, DisplayHandle, GlobalDispatch, New, Resource,
};

use crate::common::Result;
use crate::harness::Image;

/// What a test shares with the compositor's thread, which runs until it is dropped.
#[derive(Default)]
pub(super) struct Screen {
    /// The time between frame callbacks. A hidden window gets none.
    pub(super) refresh: Option<Duration>,
    /// Every frame that was committed.
    pub(super) frames: Vec<Image>,
}

struct Compositor {
    screen: Weak<Mutex<Screen>>,
    attached: Option<WlBuffer>,
    /// Frame callbacks count from the commit that follows them.
    requested: Vec<WlCallback>,
    committed: Vec<WlCallback>,
}

struct Pixels {
    file: Arc<File>,
    offset: u64,
    stride: usize,
    size: [u32; 2],
}

struct Anyone;

impl ClientData for Anyone {}

/// Starts a compositor, and returns the client's end of the connection.
pub(super) fn start(screen: &Arc<Mutex<Screen>>) -> Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut display = Display::<Compositor>::new()?;
    display.handle().create_global::<Compositor, WlCompositor, _>(4, ());
    display.handle().create_global::<Compositor, WlShm, _>(1, ());
    display.handle().insert_client(ours, Arc::new(Anyone))?;
    let (attached, requested, committed) = Default::default();
    let mut state = Compositor { screen: Arc::downgrade(screen), attached, requested, committed };
    std::thread::spawn(move || {
        let mut refreshed = Instant::now();
        while let Some(screen) = state.screen.upgrade() {
            display.dispatch_clients(&mut state).expect("the socket is ours");
            if screen.lock().unwrap().refresh.is_some_and(|period| refreshed.elapsed() >= period) {
                refreshed = Instant::now();
                state.committed.drain(..).for_each(|callback| callback.done(0));
            }
            display.flush_clients().expect("the socket is ours");
            std::thread::sleep(Duration::from_micros(500));
        }
    });
    Ok(theirs)
}

impl Compositor {
    fn commit(&mut self) {
        self.committed.append(&mut self.requested);
        let Some((buffer, screen)) = self.attached.take().zip(self.screen.upgrade()) else {
            return;
        };
        let Pixels { file, offset, stride, size } = buffer.data().expect("it is from a pool");
        let mut bytes = vec![0; stride * size[1] as usize];
        file.read_exact_at(&mut bytes, *offset).expect("the buffer is inside its pool");
        screen.lock().unwrap().frames.push(Image::from_fn(*size, |x, y| {
            let bgrx = &bytes[y as usize * stride + x as usize * 4..];
            [bgrx[2], bgrx[1], bgrx[0], 255]
        }));
        buffer.release();
    }
}

/// Handles the requests of each interface with a `match` of `request`.
macro_rules! requests {
    ($($interface:ident($data:ty) |$state:tt, $object:tt, $init:tt| { $($arms:tt)* })*) => {$(
        impl Dispatch<$interface, $data> for Compositor {
            fn request(
                $state: &mut Self,
                _: &Client,
                _: &$interface,
                request: <$interface as Resource>::Request,
                $object: &$data,
                _: &DisplayHandle,
                $init: &mut DataInit<'_, Self>,
            ) {
                #[allow(clippy::single_match, clippy::match_single_binding, reason = "for some it is")]
                match request {
                    $($arms)*
                    _ => {}
                }
            }
        }
    )*};
}

requests! {
    WlCompositor(()) |_, _, init| {
        wl_compositor::Request::CreateSurface { id } => drop(init.init(id, ())),
    }
    WlSurface(()) |state, _, init| {
        wl_surface::Request::Attach { buffer, .. } => state.attached = buffer,
        wl_surface::Request::Frame { callback } => state.requested.push(init.init(callback, ())),
        wl_surface::Request::Commit => state.commit(),
    }
    WlShm(()) |_, _, init| {
        wl_shm::Request::CreatePool { id, fd, .. } => drop(init.init(id, Arc::new(File::from(fd)))),
    }
    WlShmPool(Arc<File>) |_, file, init| {
        wl_shm_pool::Request::CreateBuffer { id, offset, width, height, stride, .. } => {
            let (file, size) = (file.clone(), [width, height].map(|side| side as u32));
            init.init(id, Pixels { file, offset: offset as u64, stride: stride as usize, size });
        }
    }
    WlBuffer(Pixels) |_, _, _| {}
    WlCallback(()) |_, _, _| {}
}

impl GlobalDispatch<WlCompositor, ()> for Compositor {
    fn bind(
        _: &mut Self,
        _: &DisplayHandle,
        _: &Client,
        new: New<WlCompositor>,
        _: &(),
        init: &mut DataInit<'_, Self>,
    ) {
        init.init(new, ());
    }
}

impl GlobalDispatch<WlShm, ()> for Compositor {
    fn bind(
        _: &mut Self,
        _: &DisplayHandle,
        _: &Client,
        new: New<WlShm>,
        _: &(),
        init: &mut DataInit<'_, Self>,
    ) {
        let shm = init.init(new, ());
        shm.format(wl_shm::Format::Argb8888);
        shm.format(wl_shm::Format::Xrgb8888);
    }
}

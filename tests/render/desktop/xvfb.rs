//! An X server of a test's own, with windows to draw to and take screenshots of.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::num::NonZero;
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use raw_window_handle::*;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, ImageFormat, WindowClass};
use x11rb::xcb_ffi::XCBConnection;

use crate::common::Result;
use crate::harness::Image;

pub(crate) struct Server {
    connection: XCBConnection,
    _process: Process,
}

/// It was started with `-terminate`, so it cleans up and exits once the connection has closed.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        for _ in 0..100 {
            if !matches!(self.0.try_wait(), Ok(None)) {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Server {
    pub(crate) fn start() -> Result<Arc<Self>> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp"]);
        // The server is the system's, whichever drivers the tests are loading.
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        let child = command.arg("-terminate").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let missing = |error| format!("cannot run Xvfb, which `./dev test` installs: {error}");
        let mut process = Process(child.map_err(missing)?);
        let mut number = String::new();
        BufReader::new(process.0.stdout.as_mut().expect("it is piped")).read_line(&mut number)?;
        let number: u32 = number.trim().parse().map_err(|_| "Xvfb stopped before it was ready")?;
        let (connection, _) = XCBConnection::connect(Some(&CString::new(format!(":{number}"))?))?;
        Ok(Arc::new(Self { connection, _process: process }))
    }

    /// Opens a window at the top of the screen, `left` pixels in.
    pub(crate) fn window(self: &Arc<Self>, left: i16, size: [u32; 2]) -> Result<Arc<Window>> {
        let (x, [width, height]) = (&self.connection, size.map(|side| side as u16));
        let (id, screen, class) =
            (x.generate_id()?, &x.setup().roots[0], WindowClass::INPUT_OUTPUT);
        let (root, visual, rest) = (screen.root, screen.root_visual, Default::default());
        x.create_window(24, id, root, left, 0, width, height, 0, class, visual, &rest)?.check()?;
        x.map_window(id)?.check()?;
        Ok(Arc::new(Window { server: self.clone(), id, visual, is_bare: false }))
    }
}

pub(crate) struct Window {
    server: Arc<Server>,
    id: u32,
    visual: u32,
    /// Whether its handle leaves out what it may.
    pub(crate) is_bare: bool,
}

impl Window {
    pub(crate) fn resize(&self, [width, height]: [u32; 2]) -> Result {
        let size = ConfigureWindowAux::new().width(width).height(height);
        Ok(self.server.connection.configure_window(self.id, &size)?.check()?)
    }

    pub(super) fn screenshot(&self) -> Result<Image> {
        let x = &self.server.connection;
        let shape = x.get_geometry(self.id)?.reply()?;
        let (width, height) = (shape.width, shape.height);
        let bgrx = x.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, width, height, !0)?.reply()?;
        let pixels = bgrx.data.as_chunks().0.iter().map(|&[b, g, r, _]| [r, g, b, 255]).collect();
        Ok(Image { size: [width.into(), height.into()], pixels })
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.server.connection.destroy_window(self.id).map(|request| request.check());
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> std::result::Result<DisplayHandle<'_>, HandleError> {
        let connection = NonNull::new(self.server.connection.get_raw_xcb_connection());
        // SAFETY: `self` keeps the connection open.
        Ok(unsafe { DisplayHandle::borrow_raw(XcbDisplayHandle::new(connection, 0).into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> std::result::Result<WindowHandle<'_>, HandleError> {
        let mut handle = XcbWindowHandle::new(NonZero::new(self.id).expect("zero is no window"));
        handle.visual_id = NonZero::new(self.visual).filter(|_| !self.is_bare);
        // SAFETY: the window exists until `self` is dropped.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}

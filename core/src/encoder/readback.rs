//! Results that come back from the GPU: data and times.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytemuck::AnyBitPattern;

use super::{Encoder, Recording};
use crate::buffer::element_size;
use crate::device::{Chunk, Shared};
use crate::driver::{BufferRange, Direction, Op, Work};
use crate::error::ensure;
use crate::program::Invariant;
use crate::{Buffer, Capabilities, Data, Device, Region, Result, Texture};

/// Mapped memory that an encoder fills. It is recycled once both encoder and reader let go.
#[derive(Debug)]
pub(crate) struct Download {
    shared: Arc<Shared>,
    chunk: Option<Chunk>,
    range: BufferRange,
    /// The submission that fills it, or zero.
    serial: AtomicU64,
}

impl Download {
    pub(super) fn submitted_as(&self, serial: u64) {
        self.serial.store(serial, Relaxed);
    }

    fn serial(&self, device: &Device) -> Result<u64> {
        ensure!(
            self.shared.id == device.shared.id,
            Foreign,
            "the readback belongs to another device"
        );
        let serial = self.serial.load(Relaxed);
        ensure!(serial != 0, NotSubmitted, "the encoder of this readback has not been submitted");
        Ok(serial)
    }

    fn is_ready(&self, device: &Device) -> Result<bool> {
        let serial = self.serial(device)?;
        device.poll()?;
        Ok(device.timeline().completed >= serial)
    }

    fn wait<'a>(&'a self, device: &'a Device) -> Result<&'a [u8]> {
        let serial = self.serial(device)?;
        device.timeline().finish(&self.shared, serial)?;
        let object = &self.chunk.as_ref().expect("only `drop` takes it").object;
        // SAFETY: the GPU has written the range, and `self` keeps anyone from using it again.
        self.shared.with_factory(|factory| unsafe {
            Ok(std::slice::from_raw_parts(
                factory.mapping(object)?.as_ptr(),
                self.range.size as usize,
            ))
        })
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        if let Some(chunk) = self.chunk.take() {
            self.shared.chunks().give(chunk);
        }
    }
}

/// Elements that arrive once their encoder has been submitted and has run.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// let buffer = device.buffer(&[7_u32])?;
/// let mut encoder = device.encoder();
/// let readback = encoder.read_buffer(&buffer)?;
/// assert_eq!(readback.wait(&device).unwrap_err().kind(), ErrorKind::NotSubmitted);
/// device.submit(encoder)?;
/// assert_eq!(readback.wait(&device)?, [7]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Readback<T>(Arc<Download>, Invariant<T>);

impl<T: AnyBitPattern> Readback<T> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self, device: &Device) -> Result<bool> {
        self.0.is_ready(device)
    }

    /// Waits for the elements, and copies them out.
    pub fn wait(&self, device: &Device) -> Result<Vec<T>> {
        let bytes = self.0.wait(device)?;
        let len = bytes.len() / size_of::<T>();
        let mut elements = Vec::<T>::new();
        let room = elements.try_reserve_exact(len).is_ok();
        ensure!(room, OutOfMemory, "there is no memory for a copy of {} bytes", bytes.len());
        // SAFETY: there is room for `len` elements, and any bytes make valid ones.
        unsafe {
            std::ptr::copy_nonoverlapping(
                bytes.as_ptr(),
                elements.as_mut_ptr().cast(),
                bytes.len(),
            );
            elements.set_len(len);
        }
        Ok(elements)
    }

    /// Waits for the elements, and lends their bytes where the GPU put them.
    pub fn wait_bytes<'a>(&'a self, device: &'a Device) -> Result<&'a [u8]> {
        self.0.wait(device)
    }
}

/// A running GPU timer: see [`Encoder::start_timer`].
#[derive(Debug)]
#[must_use]
pub struct Timer {
    download: Arc<Download>,
    encoder: u64,
}

/// How long the GPU took, known once the encoder has been submitted and has run.
#[derive(Debug)]
#[must_use]
pub struct Timing(Arc<Download>);

impl Timing {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self, device: &Device) -> Result<bool> {
        self.0.is_ready(device)
    }

    /// Waits for the time.
    pub fn wait(&self, device: &Device) -> Result<Duration> {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(self.0.wait(device)?);
        Ok(Duration::from_nanos(device.timeline().driver.nanoseconds(start, end)))
    }
}

impl Encoder {
    /// Reads `buffer` as it is at this point.
    pub fn read_buffer<T: AnyBitPattern>(&mut self, buffer: &Buffer<T>) -> Result<Readback<T>> {
        let (recording, from) = (self.recording(), buffer.as_slice());
        from.check_owner(recording.device, recording.id)?;
        let download = recording.download(from.range.size)?;
        recording.copy_bytes(from.range, download.range, true);
        Ok(Readback(download, PhantomData))
    }

    /// Reads all layers of the first mip as tightly packed texels, top row first.
    pub fn read_texture<T: AnyBitPattern>(&mut self, texture: &Texture) -> Result<Readback<T>> {
        self.read_region(texture, texture.region(0))
    }

    /// Reads a region as tightly packed texels, top row first.
    pub fn read_region<T: AnyBitPattern>(
        &mut self,
        texture: &Texture,
        region: Region,
    ) -> Result<Readback<T>> {
        let recording = self.recording();
        recording.shared.check_owns(&texture.0.owned)?;
        let (size, name) = (texture.check_region(region)?, std::any::type_name::<T>());
        let whole = u64::from(size).is_multiple_of(element_size::<T>()?);
        ensure!(whole, Size, "{size} bytes of {} are no whole number of `{name}`", texture.label());
        let download = recording.download(size)?;
        recording.copy_from_texture(texture, region, download.range);
        Ok(Readback(download, PhantomData))
    }

    /// Starts timing the work recorded from here on.
    pub fn start_timer(&mut self) -> Result<Timer> {
        let recording = self.recording();
        recording.shared.info.require(Capabilities::TIMERS, "a timer")?;
        let download = recording.download(16)?;
        recording.timestamp(&download, 0);
        Ok(Timer { download, encoder: recording.id })
    }

    /// Stops a timer that this encoder started.
    pub fn stop_timer(&mut self, timer: Timer) -> Result<Timing> {
        let recording = self.recording();
        ensure!(timer.encoder == recording.id, Foreign, "another encoder started this timer");
        recording.timestamp(&timer.download, 8);
        Ok(Timing(timer.download))
    }
}

impl Recording {
    fn download(&mut self, size: u32) -> Result<Arc<Download>> {
        let shared = self.shared.clone();
        let chunk = shared.with_factory(|f| shared.chunk(f, Direction::Download, size.max(1)))?;
        let range = BufferRange { buffer: chunk.object.handle, offset: 0, size };
        let download = Arc::new(Download { shared, chunk: Some(chunk), range, serial: 0.into() });
        self.list.mapped.push(range.buffer);
        self.downloads.push(download.clone());
        Ok(download)
    }

    fn timestamp(&mut self, download: &Download, offset: u32) {
        self.barrier(Work::Copy);
        self.list.ops.push(Op::Timestamp { to: download.range.buffer, offset });
    }
}

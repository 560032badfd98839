//! Results that come back from the GPU: data and times.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::AnyBitPattern;
use lockstride_types::Result;

use super::copy::{copy_bytes, copy_from_texture};
use super::open::Encoder;
use super::recording::Recording;
use crate::desc::{Capabilities, Region};
use crate::driver::{Op, Work};
use crate::error::ensure;
use crate::invariant::Invariant;
use crate::resource::{Buffer, Data, Texture, element_size};
use crate::work::Download;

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

impl<T> Readback<T> {
    pub(crate) fn download(&self) -> &Download {
        &self.0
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
    pub(crate) fn download(&self) -> &Download {
        &self.0
    }
}

impl Encoder {
    /// Reads `buffer` as it is at this point.
    pub fn read_buffer<T: AnyBitPattern>(&mut self, buffer: &Buffer<T>) -> Result<Readback<T>> {
        let (recording, from) = (self.recording(), buffer.as_slice());
        recording.check_slice(from)?;
        let download = recording.download(from.range().size)?;
        copy_bytes(recording, from.range(), download.range(), true);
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
        recording.check_owns(texture.owned())?;
        let (size, name) = (texture.check_region(region)?, std::any::type_name::<T>());
        let whole = u64::from(size).is_multiple_of(element_size::<T>()?);
        ensure!(whole, Size, "{size} bytes of {} are no whole number of `{name}`", texture.label());
        let download = recording.download(size)?;
        copy_from_texture(recording, texture, region, download.range());
        Ok(Readback(download, PhantomData))
    }

    /// Starts timing the work recorded from here on.
    pub fn start_timer(&mut self) -> Result<Timer> {
        let recording = self.recording();
        recording.shared().info().require(Capabilities::TIMERS, "a timer")?;
        let download = recording.download(16)?;
        timestamp(recording, &download, 0);
        Ok(Timer { download, encoder: recording.id() })
    }

    /// Stops a timer that this encoder started.
    pub fn stop_timer(&mut self, timer: Timer) -> Result<Timing> {
        let recording = self.recording();
        ensure!(timer.encoder == recording.id(), Foreign, "another encoder started this timer");
        timestamp(recording, &timer.download, 8);
        Ok(Timing(timer.download))
    }
}

fn timestamp(recording: &mut Recording, download: &Download, offset: u32) {
    recording.step(Work::Copy, Op::Timestamp { to: download.range().buffer, offset });
}

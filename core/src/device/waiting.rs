//! Polling and waiting for submitted work, and for what it gives back.

use std::time::Duration;

use bytemuck::AnyBitPattern;
use lockstride_types::Result;

use super::open::Device;
use super::timeline::Submission;
use crate::encoder::{Readback, Timing};
use crate::error::ensure;
use crate::work::Download;

fn is_complete(device: &Device, serial: u64) -> Result<bool> {
    device.poll()?;
    Ok(device.timeline().completed() >= serial)
}

fn downloaded<'a>(device: &'a Device, download: &'a Download) -> Result<&'a [u8]> {
    device.timeline().finish(download.serial(device.shared().id())?)?;
    // SAFETY: it has completed, and the result borrows the device.
    unsafe { download.bytes() }
}

impl Submission {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self, device: &Device) -> Result<bool> {
        is_complete(device, self.serial(device.shared().id())?)
    }

    /// Waits until the GPU has finished it, and all that was submitted before.
    pub fn wait(&self, device: &Device) -> Result<()> {
        device.timeline().finish(self.serial(device.shared().id())?)
    }
}

impl<T: AnyBitPattern> Readback<T> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self, device: &Device) -> Result<bool> {
        is_complete(device, self.download().serial(device.shared().id())?)
    }

    /// Waits for the elements, and copies them out.
    pub fn wait(&self, device: &Device) -> Result<Vec<T>> {
        let bytes = downloaded(device, self.download())?;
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
        downloaded(device, self.download())
    }
}

impl Timing {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self, device: &Device) -> Result<bool> {
        is_complete(device, self.download().serial(device.shared().id())?)
    }

    /// Waits for the time.
    pub fn wait(&self, device: &Device) -> Result<Duration> {
        let [start, end]: [u64; 2] =
            bytemuck::pod_read_unaligned(downloaded(device, self.download())?);
        Ok(Duration::from_nanos(device.timeline().driver().nanoseconds(start, end)))
    }
}

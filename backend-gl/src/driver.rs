//! Running work on the context.

use std::collections::{HashSet, VecDeque};
use std::num::NonZeroU32;
use std::sync::Arc;

use glow::HasContext;
use lockstride_core::driver::{self, DeviceInfo, List, Queue, Surfaces, Window};
use lockstride_core::{Adapter, ErrorKind, IndexType, Result};

use crate::adapter;
use crate::backlog::Backlog;
use crate::buffer::Buffer;
use crate::cache::Cache;
use crate::error::lost;
use crate::factory::Factory;
use crate::gpu::Gpu;
use crate::replay::ops::Replayer;
use crate::surface::Swapchain;
use crate::trash::Kind;

pub(crate) struct Driver {
    pub(crate) gpu: Arc<Gpu>,
    backlog: Arc<Backlog>,
    replayer: Replayer,
    info: DeviceInfo,
    fences: VecDeque<(u64, glow::Fence)>,
    completed: u64,
    /// What is about to be deleted.
    dropped: Vec<(Kind, NonZeroU32)>,
}

impl Driver {
    /// # Safety
    ///
    /// The context is current.
    pub(crate) unsafe fn new(gpu: Arc<Gpu>, adapter: Adapter) -> Self {
        Self {
            // SAFETY: the caller's contract.
            info: unsafe { adapter::info(&gpu, adapter, gpu.polygon_offset_clamp.is_some()) },
            backlog: Arc::new(Backlog::new(&gpu)),
            gpu,
            replayer: Replayer::new(),
            fences: VecDeque::new(),
            completed: 0,
            dropped: Vec::new(),
        }
    }

    /// The context, current and with every object made, for calls that may change any state.
    pub(crate) fn lend(&mut self) -> Result<&glow::Context> {
        self.backlog.catch_up()?;
        self.replayer.forget_state();
        Ok(&self.gpu)
    }
}

// SAFETY: it and its parts follow the OpenGL specification for checked input.
unsafe impl driver::Driver for Driver {
    fn info(&self) -> DeviceInfo {
        self.info.clone()
    }

    unsafe fn factory(&self, cache: Option<&[u8]>) -> Box<dyn driver::Factory> {
        Box::new(Factory::new(&self.gpu, &self.backlog, cache.map(Cache::new)))
    }
}

// SAFETY: the swapchain stays on the device's thread, and keeps its window and context alive.
unsafe impl Surfaces for Driver {
    fn create_swapchain(&mut self, window: Window) -> Result<Box<dyn driver::Swapchain>> {
        Ok(Box::new(Swapchain::new(&self.gpu, window)?))
    }
}

// SAFETY: OpenGL has all three.
unsafe impl driver::Indices for Driver {
    fn reads_indices(&self, _: IndexType) -> bool {
        true
    }
}

// SAFETY: the context runs everything in order, and a fence follows each submission.
unsafe impl Queue for Driver {
    unsafe fn submit(
        &mut self,
        serial: u64,
        list: &List,
        _: Option<&mut dyn driver::Recorder>,
    ) -> Result<()> {
        let gpu = &self.gpu;
        self.backlog.catch_up()?;
        if gpu.is_adopted() {
            self.replayer.forget_state();
        }
        // SAFETY: the context is current. The core has finished writing the list's mapped buffers.
        unsafe {
            list.mapped.iter().try_for_each(|buffer| buffer.get::<Buffer>().map())?;
            self.replayer.replay(gpu, list)?;
            match gpu.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) {
                Ok(fence) if !fence.0.is_null() => self.fences.push_back((serial, fence)),
                // Unless the context is lost, the work has been given, and must count as submitted.
                _ => {
                    gpu.finish();
                    gpu.check_reset()?;
                    self.completed = serial;
                }
            }
            gpu.flush();
        }
        Ok(())
    }

    unsafe fn wait(&mut self, serial: u64) -> Result<u64> {
        let (gpu, waiting) = (&self.gpu, self.fences.len());
        // A view from another thread has no upload that would bring on a submit.
        if waiting > 0 || self.backlog.has_deferred() {
            gpu.enter()?;
            // What gets no memory is for a submit to report. Waiting may be what frees some.
            if let Err(error) = self.backlog.catch_up()
                && error.kind() == ErrorKind::DeviceLost
            {
                return Err(error);
            }
        }
        // SAFETY: the context is current if there are fences, and they have been flushed.
        unsafe {
            while let Some(&(next, fence)) = self.fences.front() {
                let needed = next <= serial;
                match gpu.client_wait_sync(fence, 0, if needed { i32::MAX } else { 0 }) {
                    glow::TIMEOUT_EXPIRED if needed => continue,
                    glow::TIMEOUT_EXPIRED => break,
                    glow::WAIT_FAILED => return Err(lost()),
                    _ => gpu.delete_sync(fence),
                }
                self.fences.pop_front();
                self.completed = self.completed.max(next);
            }
            // After a reset, every fence reads as signalled.
            if self.fences.len() < waiting {
                gpu.check_reset()?;
            }
        }
        Ok(self.completed)
    }

    fn collect(&mut self) {
        let (gpu, mut batch) = (&self.gpu, self.backlog.batch());
        gpu.trash.empty_into(&mut self.dropped);
        if self.dropped.is_empty() && batch.is_empty() || gpu.enter().is_err() {
            return;
        }
        // SAFETY: the context is current, and nothing names the dropped objects any more.
        unsafe {
            if batch.store(gpu).is_err() {
                let deleted = HashSet::<_>::from_iter(self.dropped.iter().copied());
                batch.forget(|name| deleted.contains(&(Kind::Buffer, name)));
            }
            if !self.dropped.is_empty() {
                self.replayer.forget(gpu, &self.dropped);
                self.dropped.drain(..).for_each(|(kind, name)| kind.delete(gpu, name));
                gpu.sweep_worker(false);
            }
        }
    }

    fn nanoseconds(&self, start: u64, end: u64) -> u64 {
        end.saturating_sub(start)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let spare_names = self.backlog.batch().take_spare_names();
        self.dropped.extend(spare_names.map(|name| (Kind::Buffer, name)));
        self.collect();
        let gpu = &self.gpu;
        // SAFETY: the context is current when this runs, and these are its objects.
        gpu.close(|| unsafe {
            gpu.finish();
            self.fences.drain(..).for_each(|(_, fence)| gpu.delete_sync(fence));
            self.replayer.close(gpu);
        });
    }
}

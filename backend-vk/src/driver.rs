//! Running work on the queue.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use lockstride_core::driver::{self, DeviceInfo, Display, List, Queue, Surfaces, Window};
use lockstride_core::{IndexType, Result};

use crate::cache::Cache;
use crate::convert::During;
use crate::factory::Factory;
use crate::gpu::{Gpu, Owner};
use crate::helpers::Helpers;
use crate::recorder::ops::Recorder;
use crate::surface::swapchain::Swapchain;

pub(crate) struct Driver {
    pub(crate) gpu: Arc<Gpu>,
    helpers: Arc<Helpers>,
    /// Whose windows it can present to.
    display: Option<Display>,
    /// Counts completed submissions.
    timeline: Owner<vk::Semaphore>,
    timestamp_bits: u32,
}

impl Driver {
    pub(crate) fn new(gpu: Arc<Gpu>, display: Option<Display>) -> Result<Self> {
        let mut ty =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: the device has timeline semaphores, and comes from this instance.
        let (timeline, families) = unsafe {
            let timeline =
                gpu.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut ty), None);
            (
                timeline,
                gpu.instance.raw.get_physical_device_queue_family_properties(gpu.physical.raw),
            )
        };
        let timeline = Owner::new(&gpu, timeline.during("vkCreateSemaphore")?);
        let helpers = Arc::new(Helpers::new(&gpu)?);
        let timestamp_bits = families[gpu.family as usize].timestamp_valid_bits;
        Ok(Self { gpu, helpers, display, timeline, timestamp_bits })
    }
}

// SAFETY: it and its parts follow the Vulkan specification for checked input.
unsafe impl driver::Driver for Driver {
    fn info(&self) -> DeviceInfo {
        self.gpu.physical.info(&self.gpu.instance.raw, self.timestamp_bits > 0)
    }

    unsafe fn factory(&self, cache: Option<&[u8]>) -> Box<dyn driver::Factory> {
        // SAFETY: the core's contract.
        let cache = cache.map(|saved| unsafe { Cache::new(&self.gpu, saved) });
        Box::new(Factory::new(&self.gpu, &self.helpers, cache))
    }
}

// SAFETY: the swapchain stays on the device's thread, and takes the queue's lock to use it.
unsafe impl Surfaces for Driver {
    fn create_swapchain(&mut self, window: Window) -> Result<Box<dyn driver::Swapchain>> {
        self.display.ok_or_else(driver::headless)?.check(&window)?;
        Ok(Box::new(Swapchain::new(&self.gpu, window)?))
    }
}

// SAFETY: `u8` is claimed only with its extension on.
unsafe impl driver::Indices for Driver {
    fn reads_indices(&self, ty: IndexType) -> bool {
        ty != IndexType::U8 || self.gpu.physical.features.u8_indices
    }
}

// SAFETY: one queue runs everything in order, and signals each serial when it is done.
unsafe impl Queue for Driver {
    unsafe fn submit(
        &mut self,
        serial: u64,
        _: &List,
        recorder: Option<&mut dyn driver::Recorder>,
    ) -> Result<()> {
        let recorder =
            recorder.and_then(|recorder| (recorder as &mut dyn Any).downcast_mut::<Recorder>());
        let commands = recorder.expect("the core submits this backend's recorders").finish()?;
        let signal = [vk::SemaphoreSubmitInfo::default()
            .semaphore(self.timeline.raw)
            .value(serial)
            .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
        let info = vk::SubmitInfo2::default()
            .command_buffer_infos(commands)
            .signal_semaphore_infos(&signal);
        // SAFETY: the lock guards the queue, and serials grow.
        unsafe { self.gpu.queue_submit2(*self.gpu.queue.lock(), &[info], vk::Fence::null()) }
            .during("vkQueueSubmit2")
    }

    unsafe fn wait(&mut self, serial: u64) -> Result<u64> {
        let (semaphores, values) = ([self.timeline.raw], [serial]);
        // SAFETY: the value has been submitted, so the wait ends.
        unsafe {
            if serial > 0 {
                let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
                self.gpu.wait_semaphores(&info, u64::MAX).during("vkWaitSemaphores")?;
            }
            self.gpu
                .get_semaphore_counter_value(self.timeline.raw)
                .during("vkGetSemaphoreCounterValue")
        }
    }

    fn nanoseconds(&self, start: u64, end: u64) -> u64 {
        let ticks = end.wrapping_sub(start) & u64::MAX.unbounded_shr(64 - self.timestamp_bits);
        (ticks as f64 * f64::from(self.gpu.physical.limits.timestamp_period)) as u64
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: the lock guards the queue. If the wait fails, nothing runs any more.
        let _ = unsafe { self.gpu.queue_wait_idle(*self.gpu.queue.lock()) };
    }
}

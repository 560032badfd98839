//! Running work on the queue.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;
use lockstride_core::driver::{self, DeviceInfo, Display, List, Queue};
use lockstride_core::{IndexType, Result};

use crate::buffer::Buffer;
use crate::convert::During;
use crate::gpu::{Gpu, Owner, lock};
use crate::group::Layout;
use crate::recorder::Recorder;
use crate::upload::Uploader;
use crate::widen::Widen;

pub(crate) struct Driver {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) helpers: Arc<Helpers>,
    /// Whose windows it can present to.
    pub(crate) display: Option<Display>,
    /// Counts completed submissions.
    timeline: Owner<vk::Semaphore>,
    timestamp_bits: u32,
}

/// Objects that the backend makes for its own use.
pub(crate) struct Helpers {
    /// For `push` data too large for push constants.
    pub(crate) push_layout: Arc<Layout>,
    pub(crate) widen: OnceLock<Widen>,
    /// For compressed textures that start empty.
    pub(crate) zeros: OnceLock<Buffer>,
}

pub(crate) struct Factory {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) helpers: Arc<Helpers>,
    /// Idle ones, kept to be used again.
    pub(crate) uploaders: Mutex<Vec<Uploader>>,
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
        let push_layout = Layout::new(&gpu, vec![(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1)])?;
        let helpers =
            Arc::new(Helpers { push_layout, widen: OnceLock::new(), zeros: OnceLock::new() });
        let timestamp_bits = families[gpu.family as usize].timestamp_valid_bits;
        Ok(Self { gpu, helpers, display, timeline, timestamp_bits })
    }
}

// SAFETY: it and its parts follow the Vulkan specification for checked input.
unsafe impl driver::Driver for Driver {
    fn info(&self) -> DeviceInfo {
        self.gpu.physical.info(&self.gpu.instance.raw, self.timestamp_bits > 0)
    }

    fn factory(&self) -> Box<dyn driver::Factory> {
        let (gpu, helpers) = (self.gpu.clone(), self.helpers.clone());
        Box::new(Factory { gpu, helpers, uploaders: Mutex::default() })
    }
}

// SAFETY: Vulkan makes objects on any thread, and each recorder has a command pool of its own.
unsafe impl driver::Factory for Factory {
    fn create_recorder(&self) -> Result<Option<Box<dyn driver::Recorder>>> {
        Ok(Some(Box::new(Recorder::new(&self.gpu, &self.helpers)?)))
    }

    unsafe fn upload(&self, list: &List) -> Result<bool> {
        // SAFETY: the core's contract.
        unsafe { self.run_now(list) }
    }

    fn trim(&self) {
        let uploaders = std::mem::take(&mut *lock(&self.uploaders));
        drop(uploaders);
        Layout::trim_all(&self.gpu);
        self.gpu.allocator.trim();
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

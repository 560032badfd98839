//! Objects that the backend makes for its own use.

use std::sync::{Arc, OnceLock};

use ash::vk;
use lockstride_core::Result;
use lockstride_core::driver::Direction;

use crate::buffer::Buffer;
use crate::gpu::Gpu;
use crate::group::{Layout, Layouts};
use crate::widen::Widen;

/// Larger would save few regions, and it stays for the device's life.
const ZERO_BYTES: u32 = 2 << 20;

pub(crate) struct Helpers {
    gpu: Arc<Gpu>,
    layouts: Arc<Layouts>,
    push_layout: Arc<Layout>,
    widen: OnceLock<Widen>,
    zeros: OnceLock<Buffer>,
}

impl Helpers {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (layouts, widen, zeros): (Arc<Layouts>, _, _) = Default::default();
        let window = vec![(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1)];
        let push_layout = layouts.create(gpu, window)?;
        Ok(Self { gpu: gpu.clone(), layouts, push_layout, widen, zeros })
    }

    pub(crate) fn layouts(&self) -> &Arc<Layouts> {
        &self.layouts
    }

    /// For `push` data too large for push constants.
    pub(crate) fn push_layout(&self) -> &Arc<Layout> {
        &self.push_layout
    }

    pub(crate) fn widen(&self) -> Result<&Widen> {
        get_or_make(&self.widen, || Widen::new(&self.gpu, &self.layouts))
    }

    /// A buffer of zeros and its size, for compressed textures that start empty.
    pub(crate) fn zeros(&self) -> Result<(vk::Buffer, u32)> {
        let zeros = get_or_make(&self.zeros, || {
            let buffer = Buffer::new(&self.gpu, ZERO_BYTES, Some(Direction::Upload))?;
            // SAFETY: the mapping has that size, and nothing else knows of it yet.
            unsafe { buffer.mapping()?.write_bytes(0, ZERO_BYTES as usize) };
            Ok(buffer)
        });
        Ok((zeros?.raw, ZERO_BYTES))
    }
}

/// If another thread gets there first, what it made will do.
fn get_or_make<T>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    slot.get().map_or_else(|| make().map(|made| slot.get_or_init(|| made)), Ok)
}

//! Widening `u8` indices on a device that cannot read them.

use std::sync::Arc;

use ash::vk;
use lockstride_core::Result;
use lockstride_core::driver::{BufferRange, Entry};
use lockstride_core::shader::Stages;

use crate::gpu::Gpu;
use crate::group::{Layouts, Set};
use crate::pipeline::Pipeline;
use crate::step::Step;

/// The largest alignment that a device may ask of a storage binding.
const ALIGN: u32 = 256;

/// The pipeline of `widen.comp`.
pub(crate) struct Widen(Pipeline);

impl Widen {
    pub(crate) fn new(gpu: &Arc<Gpu>, layouts: &Arc<Layouts>) -> Result<Self> {
        let layout = layouts.create(gpu, vec![(vk::DescriptorType::STORAGE_BUFFER, 1); 2])?;
        let words = include_bytes!("widen.spv").as_chunks().0.iter().copied();
        let code = [(vk::ShaderStageFlags::COMPUTE, words.map(u32::from_le_bytes).collect())];
        Pipeline::new(gpu, vk::PipelineCache::null(), vec![layout], &code, Stages::NONE, &[], None)
            .map(Self)
    }

    /// Returns the set that the dispatch reads, which must be kept until it has run.
    ///
    /// # Safety
    ///
    /// The step is outside a render pass, and the core checked the ranges.
    pub(crate) unsafe fn record(
        &self,
        Step { gpu, raw }: Step<'_>,
        from: BufferRange,
        to: BufferRange,
        restart: bool,
    ) -> Result<Set> {
        let Self(pipeline) = self;
        // Buffers are padded to whole words.
        let first = from.offset % ALIGN;
        let words = BufferRange {
            offset: from.offset - first,
            size: (first + from.size).next_multiple_of(4),
            ..from
        };
        let range = [first, from.size, if restart { 0xFFFF } else { 0xFF }].map(u32::to_ne_bytes);
        // SAFETY: the caller's contract, and the shader stays inside both ranges.
        unsafe {
            let (set, layout) = (
                pipeline.sets[0].set(&[Entry::Storage(words), Entry::Storage(to)])?,
                pipeline.layout.raw,
            );
            gpu.cmd_bind_pipeline(raw, pipeline.point, pipeline.owner.raw);
            gpu.cmd_bind_descriptor_sets(raw, pipeline.point, layout, 0, &[set.raw], &[]);
            gpu.cmd_push_constants(raw, layout, pipeline.push_stages, 0, range.as_flattened());
            gpu.cmd_dispatch(raw, from.size.div_ceil(128).min(65535), 1, 1);
            Ok(set)
        }
    }
}

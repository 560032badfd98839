//! A recording, which hands each step of a list to what translates it.

use std::sync::Arc;

use ash::vk;
use lockstride_core::driver::{self, BufferRange, List, Op};
use lockstride_core::{Aspect, Result};

use super::chain::Chain;
use super::commands::Binder;
use super::queries::Queries;
use crate::buffer::{self, Buffer};
use crate::gpu::Gpu;
use crate::helpers::Helpers;
use crate::step::Step;
use crate::texture::Texture;

pub(crate) struct Recorder {
    gpu: Arc<Gpu>,
    helpers: Arc<Helpers>,
    chain: Chain,
    binder: Binder,
    queries: Queries,
    /// Buffers that copies pass through.
    scratch: Vec<Buffer>,
}

/// What raw calls are given.
pub(crate) struct RawCommands(pub(crate) Arc<Gpu>, pub(crate) vk::CommandBuffer);

impl Recorder {
    pub(crate) fn new(gpu: &Arc<Gpu>, helpers: &Arc<Helpers>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            helpers: helpers.clone(),
            chain: Chain::new(gpu)?,
            binder: Binder::new(gpu, helpers.push_layout()),
            queries: Queries::default(),
            scratch: Vec::new(),
        })
    }

    pub(crate) fn finish(&mut self) -> Result<&[vk::CommandBufferSubmitInfo<'_>]> {
        // SAFETY: the core submits a recording once, and every pass has ended.
        unsafe { self.chain.finish(&self.gpu) }
    }
}

// SAFETY: it records only what the core checked, with the barriers that the core asks for.
unsafe impl driver::Recorder for Recorder {
    unsafe fn record(&mut self, list: &List) -> Result<()> {
        let Self { gpu, helpers, chain, binder, queries, scratch } = self;
        // SAFETY: the core's contract covers each step, and the command buffer is recording.
        unsafe {
            for op in &list.ops {
                let step = Step { gpu, raw: chain.step(gpu)? };
                match *op {
                    Op::Barrier { before, after } => step.barrier(before, after),
                    Op::Render { ref targets, ref commands, size, layers } => {
                        let draw = || binder.record(step, list, &list.commands[commands.clone()]);
                        step.render(&list.targets[targets.clone()], size, layers, draw)?;
                    }
                    Op::Commands(ref commands) => {
                        binder.record(step, list, &list.commands[commands.clone()])?
                    }
                    Op::CopyBuffer { from, to, offset } => step.copy_buffer(from, to, offset),
                    Op::ZeroBuffer(BufferRange { buffer, offset, size }) => {
                        let buffer = buffer::raw(buffer);
                        gpu.cmd_fill_buffer(step.raw, buffer, offset.into(), size.into(), 0);
                    }
                    Op::WidenIndices { from, to, restart } => {
                        binder.keep(helpers.widen()?.record(step, from, to, restart)?)
                    }
                    Op::InitTexture { texture, zero } => match Texture::get(texture) {
                        texture if zero && texture.image.desc.format.is_compressed() => {
                            step.zero_compressed(texture, helpers.zeros()?)
                        }
                        texture => step.init_texture(texture, zero),
                    },
                    Op::CopyToTexture { from, to, region } => {
                        step.copy_texels(from, Texture::get(to), region, Aspect::Color, true)
                    }
                    Op::CopyFromTexture { from, region, to } => {
                        let from = Texture::get(from);
                        step.copy_texels(to, from, region, from.view.aspect, false)
                    }
                    Op::CopyTexture { from, region, to, to_region, aspect } => {
                        let (from, to) = (Texture::get(from), Texture::get(to));
                        step.copy_texture(from, region, to, to_region, aspect, scratch)?;
                    }
                    Op::GenerateMips(texture) => step.generate_mips(Texture::get(texture)),
                    Op::Timestamp { to, offset } => queries.timestamp(step, to, offset)?,
                    Op::Native(ref calls) => calls.run(&RawCommands(gpu.clone(), step.raw)),
                }
            }
        }
        Ok(())
    }

    unsafe fn reset(&mut self) -> Result<()> {
        // SAFETY: the GPU is not running it.
        unsafe { self.chain.reset(&self.gpu) }?;
        self.binder.reset();
        self.queries.reset();
        self.scratch.clear();
        Ok(())
    }
}

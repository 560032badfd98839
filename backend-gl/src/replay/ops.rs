//! Replaying a list: each step goes to what translates it.
//!
//! Every `unsafe fn` here needs the context to be current, and a list that the core checked.

use std::num::NonZeroU32;
use std::sync::Arc;

use glow::{HasContext, NativeQuery};
use lockstride_core::driver::{List, Op, Work};
use lockstride_core::{Error, Result};

use super::commands::Binder;
use crate::buffer;
use crate::framebuffer::Framebuffers;
use crate::gpu::Gpu;
use crate::texture::Texture;
use crate::transfer::{blit, copy};
use crate::trash::Kind;

/// What lasts from one list to the next.
pub(crate) struct Replayer {
    binder: Binder,
    framebuffers: Framebuffers,
    query: Option<NativeQuery>,
}

/// What raw calls are given.
pub(crate) struct RawContext(pub(crate) Arc<Gpu>);

fn left_out(cause: Error) -> Error {
    Error::new(cause.kind(), format_args!("{cause}, and left out some work of this submission"))
}

impl Replayer {
    pub(crate) fn new() -> Self {
        Self { binder: Binder::new(), framebuffers: Framebuffers::default(), query: None }
    }

    /// Other code may have changed any of the context's state.
    pub(crate) fn forget_state(&mut self) {
        self.binder.forget_state();
    }

    /// Forgets objects that are about to be deleted, as their names may come back for others.
    pub(crate) unsafe fn forget(&mut self, gpu: &Gpu, dropped: &[(Kind, NonZeroU32)]) {
        for &(kind, name) in dropped {
            match kind {
                // SAFETY: the context is current.
                Kind::Texture | Kind::BorrowedTexture => unsafe {
                    self.framebuffers.forget(gpu, name)
                },
                Kind::Sampler => self.binder.forget_samplers(),
                _ => {}
            }
        }
    }

    /// Deletes what it made for itself.
    pub(crate) unsafe fn close(&mut self, gpu: &Gpu) {
        // SAFETY: the context is current.
        self.query.take().into_iter().for_each(|query| unsafe { gpu.delete_query(query) });
    }

    /// After an error, nothing of the list is still running.
    pub(crate) unsafe fn replay(&mut self, gpu: &Arc<Gpu>, list: &List) -> Result<()> {
        // SAFETY: the context is current, and `prepare` comes before any pass.
        unsafe {
            self.framebuffers.prepare(gpu, list)?;
            let ran = self.run(gpu, list);
            self.binder.release_arrays(gpu);
            // Any call may have run out of memory. Asking waits for a threaded driver, but so does
            // the fence that follows.
            let checked = ran.and_then(|()| gpu.check_allocations().map_err(left_out));
            // The core reuses a failed list's memory at once.
            checked.inspect_err(|_| gpu.finish())
        }
    }

    unsafe fn run(&mut self, gpu: &Arc<Gpu>, list: &List) -> Result<()> {
        // OpenGL orders everything itself, except what shaders store. Raw calls may store too.
        let stores = |work| matches!(work, Work::Compute | Work::DrawAndStore | Work::Any);
        // SAFETY: the context is current, and the core checked each step.
        unsafe {
            self.binder.shadow().restore(gpu);
            // The barrier at the end of the last list could not know what would follow it.
            if list.first_work().is_some_and(stores) {
                self.binder.shadow().barrier(gpu);
            }
            for (position, op) in list.ops.iter().enumerate() {
                // Zink 25.0 can hang in its tracking of render passes if many steps go unflushed.
                if gpu.is_zink && position % 32 == 31 {
                    gpu.flush();
                }
                match *op {
                    Op::Barrier { before, after } => {
                        let is_last = position + 1 == list.ops.len();
                        if stores(before) || (stores(after) && !is_last) {
                            self.binder.shadow().barrier(gpu);
                        }
                        // Zink moves copies ahead of work that they must follow, such as a read into
                        // a pixel buffer, and lets one cancel a pending clear of another layer.
                        if gpu.is_zink && after == Work::Copy {
                            gpu.flush();
                        }
                        continue;
                    }
                    Op::Render { ref targets, ref commands, size, .. } => {
                        let targets = &list.targets[targets.clone()];
                        self.framebuffers.begin(gpu, self.binder.shadow(), targets, size);
                        self.binder.commands(gpu, list, &list.commands[commands.clone()]);
                        self.framebuffers.end(gpu, targets, size);
                    }
                    Op::Commands(ref commands) => {
                        self.binder.commands(gpu, list, &list.commands[commands.clone()])
                    }
                    Op::CopyBuffer { from, to, offset } => copy::copy_buffer(gpu, from, to, offset),
                    Op::ZeroBuffer(range) => copy::zero_buffer(gpu, range),
                    Op::WidenIndices { .. } => unreachable!("OpenGL reads every index type"),
                    Op::InitTexture { texture, zero: true } => {
                        copy::zero_texture(gpu, Texture::get(texture))?
                    }
                    Op::InitTexture { zero: false, .. } => {}
                    Op::CopyToTexture { from, to, region } => {
                        copy::upload(gpu, from, Texture::get(to), region)
                    }
                    Op::CopyFromTexture { from, region, to } => {
                        copy::download(gpu, Texture::get(from), region, to)?
                    }
                    Op::CopyTexture { from, region, to, to_region, aspect } => {
                        copy::copy_texture(
                            gpu,
                            Texture::get(from),
                            region,
                            Texture::get(to),
                            to_region,
                            aspect,
                        )?;
                    }
                    Op::GenerateMips(texture) => blit::generate_mips(gpu, Texture::get(texture))?,
                    Op::Timestamp { to, offset } => {
                        self.timestamp(gpu, buffer::name(to).raw(), offset)
                    }
                    Op::Native(ref calls) => {
                        calls.run(&RawContext(gpu.clone()));
                        self.forget_state();
                        self.binder.shadow().restore(gpu);
                    }
                }
                self.binder.shadow().note_work();
            }
        }
        Ok(())
    }

    unsafe fn timestamp(&mut self, gpu: &Gpu, buffer: u32, offset: u32) {
        // SAFETY: the caller's contract.
        unsafe {
            if self.query.is_none() {
                let mut name = 0;
                (gpu.calls.create_queries)(glow::TIMESTAMP, 1, &mut name);
                self.query = NonZeroU32::new(name).map(NativeQuery);
            }
            if let Some(query) = self.query {
                gpu.query_counter(query, glow::TIMESTAMP);
                (gpu.calls.get_query_buffer_object_u64)(
                    query.0.get(),
                    buffer,
                    glow::QUERY_RESULT,
                    offset as isize,
                );
            }
        }
    }
}

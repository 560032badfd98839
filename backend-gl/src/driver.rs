//! Running work on the context.

use std::collections::{HashSet, VecDeque};
use std::num::NonZeroU32;
use std::sync::Arc;

use glow::HasContext;
use lockstride_core::driver::{self, DeviceInfo, List, Op, Queue};
use lockstride_core::{ErrorKind, IndexType, Result};

use crate::adapter;
use crate::buffer::{self, Buffer};
use crate::gpu::{Gpu, Host, Kind, lock, lost};
use crate::replay::Replayer;
use crate::state::Shadow;
use crate::texture::Texture;

pub(crate) struct Driver {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) replayer: Replayer,
    pub(crate) info: DeviceInfo,
    fences: VecDeque<(u64, glow::Fence)>,
    completed: u64,
    /// Kept for their capacity.
    trash: Vec<(Kind, NonZeroU32)>,
    textures: Vec<NonZeroU32>,
}

pub(crate) struct Factory(pub(crate) Arc<Gpu>);

impl Driver {
    /// # Safety
    ///
    /// The context is current.
    pub(crate) unsafe fn new(gpu: Arc<Gpu>) -> Self {
        // SAFETY: the caller's contract.
        let info = unsafe { adapter::info(&gpu, adapter::adapter(&gpu)) };
        let (fences, trash, textures) = Default::default();
        Self { gpu, replayer: Replayer::new(), info, fences, completed: 0, trash, textures }
    }
}

// SAFETY: it and its parts follow the OpenGL specification for checked input.
unsafe impl driver::Driver for Driver {
    fn info(&self) -> DeviceInfo {
        self.info.clone()
    }

    fn factory(&self) -> Box<dyn driver::Factory> {
        Box::new(Factory(self.gpu.clone()))
    }
}

// SAFETY: other threads make no call themselves, but leave it to the worker or the next submit.
unsafe impl driver::Factory for Factory {
    fn create_recorder(&self) -> Result<Option<Box<dyn driver::Recorder>>> {
        Ok(None)
    }

    unsafe fn upload(&self, list: &List) -> Result<bool> {
        struct Lent<'a>(&'a List);
        // SAFETY: this thread waits while the worker has the list.
        unsafe impl Send for Lent<'_> {}

        let (gpu, lent) = (&self.0, Lent(list));
        // SAFETY: the list names live objects. Each call has its context current.
        unsafe {
            let is_deferred = |op: &Op| match *op {
                Op::CopyBuffer { to, .. } => buffer::name(to).is_deferred(),
                Op::CopyToTexture { to, .. } => Texture::get(to).name.is_deferred(),
                _ => false,
            };
            if matches!(gpu.host, Host::Adopted(_)) || list.ops.iter().any(is_deferred) {
                return Ok(false);
            }
            if gpu.is_here() {
                // The worker sees only finished changes. It leaves this context's state alone.
                gpu.enter()?;
                gpu.finish();
            }
            gpu.on_worker(|| {
                let lent = lent;
                Replayer::new().replay(gpu, lent.0)
            })
        }
    }

    fn trim(&self) {
        let gpu = &self.0;
        // SAFETY: a context is current when this runs.
        let delete = || unsafe {
            gpu.delete_mapped();
            gpu.finish();
            Ok(())
        };
        if gpu.now(delete).is_ok() {
            gpu.sweep_worker(true);
        }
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
        gpu.catch_up()?;
        if matches!(gpu.host, Host::Adopted(_)) {
            self.replayer.shadow = Shadow::UNKNOWN;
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
        if waiting > 0 || gpu.has_deferred() {
            gpu.enter()?;
            // What gets no memory is for a submit to report. Waiting may be what frees some.
            if let Err(error) = gpu.catch_up()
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
        let gpu = &self.gpu;
        self.trash.append(&mut lock(&gpu.trash));
        if self.trash.is_empty() && gpu.batch.borrow().is_empty() || gpu.enter().is_err() {
            return;
        }
        let mut batch = gpu.batch.borrow_mut();
        // SAFETY: the context is current.
        if unsafe { batch.store(gpu) }.is_err() {
            let deleted = HashSet::<_>::from_iter(self.trash.iter().copied());
            batch.forget(|name| deleted.contains(&(Kind::Buffer, name)));
        }
        let frees_memory = !self.trash.is_empty();
        let textures = self
            .trash
            .iter()
            .filter(|(kind, _)| matches!(kind, Kind::Texture | Kind::BorrowedTexture));
        self.textures.extend(textures.map(|&(_, name)| name));
        // SAFETY: the context is current, and nothing names these objects any more.
        unsafe {
            if !self.textures.is_empty() {
                self.replayer.framebuffers.forget(gpu, &self.textures);
                self.textures.clear();
            }
            for (kind, name) in self.trash.drain(..) {
                match kind {
                    Kind::Buffer | Kind::MappedBuffer => {
                        gpu.delete_buffer(glow::NativeBuffer(name))
                    }
                    Kind::Texture => gpu.delete_texture(glow::NativeTexture(name)),
                    Kind::BorrowedTexture => {}
                    Kind::Program => gpu.delete_program(glow::NativeProgram(name)),
                    Kind::VertexArray => gpu.delete_vertex_array(glow::NativeVertexArray(name)),
                    Kind::Sampler => {
                        gpu.delete_sampler(glow::NativeSampler(name));
                        // Its name may come back as another sampler.
                        self.replayer.shadow.samplers = Shadow::UNKNOWN.samplers;
                    }
                }
            }
        }
        if frees_memory {
            gpu.sweep_worker(false);
        }
    }

    fn nanoseconds(&self, start: u64, end: u64) -> u64 {
        end.saturating_sub(start)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let spare_names = std::mem::take(&mut self.gpu.batch.borrow_mut().spare_names);
        self.trash.extend(
            spare_names.into_iter().filter_map(|name| Some((Kind::Buffer, NonZeroU32::new(name)?))),
        );
        self.collect();
        let gpu = &self.gpu;
        gpu.stop_worker();
        if gpu.enter().is_ok() {
            // SAFETY: the context is current, and these are its objects.
            unsafe {
                gpu.finish();
                self.fences.drain(..).for_each(|(_, fence)| gpu.delete_sync(fence));
                self.replayer.query.into_iter().for_each(|query| gpu.delete_query(query));
            }
        }
        match &gpu.host {
            Host::Own(context) => context.release(),
            Host::Adopted(enter) => drop(enter.take()),
        }
    }
}

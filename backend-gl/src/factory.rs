//! What any thread may ask of the backend.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use glow::HasContext;
use lockstride_core::driver::{
    self, Buffers, Class, Direction, Entry, Handle, List, Object, Op, PipelineInfo, Pipelines,
    Textures, View,
};
use lockstride_core::{Result, SamplerDesc, TextureDesc, VertexFormat};

use crate::backlog::Backlog;
use crate::batch;
use crate::buffer::{self, Buffer};
use crate::cache::Cache;
use crate::gpu::Gpu;
use crate::group::{self, Group, Layout};
use crate::pipeline::Pipeline;
use crate::replay::ops::Replayer;
use crate::texture::{Texture, rough_bytes};
use crate::transfer::copy;
use crate::warm_up::warm_up;

pub(crate) struct Factory {
    gpu: Arc<Gpu>,
    backlog: Arc<Backlog>,
    cache: Option<Cache>,
}

impl Factory {
    pub(crate) fn new(gpu: &Arc<Gpu>, backlog: &Arc<Backlog>, cache: Option<Cache>) -> Self {
        Self { gpu: gpu.clone(), backlog: backlog.clone(), cache }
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

        let (gpu, lent) = (&self.gpu, Lent(list));
        // SAFETY: the list names live objects. Each call has its context current.
        unsafe {
            let is_deferred = |op: &Op| match *op {
                Op::CopyBuffer { to, .. } => buffer::name(to).is_deferred(),
                Op::CopyToTexture { to, .. } => Texture::get(to).name.is_deferred(),
                _ => false,
            };
            if gpu.is_adopted() || list.ops.iter().any(is_deferred) {
                return Ok(false);
            }
            if gpu.is_here() {
                // The worker sees only finished changes. It leaves this context's state alone.
                gpu.enter()?;
                gpu.finish();
            }
            gpu.load(|| {
                let lent = lent;
                Replayer::new().replay(gpu, lent.0)
            })
        }
    }

    fn trim(&self) {
        let gpu = &self.gpu;
        // SAFETY: a context is current when this runs.
        let delete = || unsafe {
            gpu.trash.delete_mapped(gpu);
            gpu.finish();
            Ok(())
        };
        if gpu.now(delete).is_ok() {
            gpu.sweep_worker(true);
        }
    }
}

// SAFETY: a mapping lasts as long as its buffer, which keeps the context alive.
unsafe impl Buffers for Factory {
    unsafe fn create_buffer(
        &self,
        size: u32,
        contents: &[u8],
        label: &str,
    ) -> Result<(Object, bool)> {
        let (gpu, size) = (&self.gpu, size as usize);
        let buffer = Arc::new(Buffer::new(gpu));
        if size <= batch::LARGEST && label.is_empty() && gpu.is_here() {
            buffer.name.set(self.backlog.batch().add(gpu, size, contents)?);
            return Ok((Object::new(buffer), true));
        }
        // SAFETY: a context is current when this runs, and the contents are whole.
        let fill = || unsafe { buffer.store(size, contents.as_ptr(), 0, label) };
        let filled =
            contents.len() == size && !self.backlog.defers(size as u64) && gpu.now(fill)?;
        if !filled {
            let label = label.to_owned();
            // SAFETY: a context is current when this runs.
            let make = move |buffer: &Buffer| unsafe { buffer.store(size, ptr::null(), 0, &label) };
            self.backlog.now_or_later(size as u64, &buffer, make)?;
        }
        Ok((Object::new(buffer), filled))
    }

    unsafe fn create_mapped(&self, size: u32, direction: Direction) -> Result<Object> {
        Ok(Object::new(Arc::new(Buffer::mapped(&self.gpu, size, direction)?)))
    }

    unsafe fn mapping(&self, buffer: &Object) -> Result<NonNull<u8>> {
        // SAFETY: the core passes a live buffer.
        Ok(unsafe { buffer.handle.get::<Buffer>() }.memory())
    }
}

// SAFETY: what other threads ask for is made, in order, before any command names it.
unsafe impl Textures for Factory {
    unsafe fn create_texture(&self, desc: &TextureDesc<'_>, zero: bool) -> Result<Object> {
        let (texture, label) = (Arc::new(Texture::new(&self.gpu, desc)), desc.label.to_owned());
        let zero = zero && desc.format.is_compressed();
        // SAFETY: a context is current when this runs, and the core checked the description.
        let make = move |texture: &Texture| unsafe {
            let stored = texture.store(&label);
            let made =
                stored.and_then(|()| if zero { copy::zero_compressed(texture) } else { Ok(()) });
            made.inspect_err(|_| texture.name.discard())
        };
        self.backlog.now_or_later(rough_bytes(desc), &texture, make)?;
        Ok(Object::new(texture))
    }

    unsafe fn create_view(&self, texture: &Object, view: &View) -> Result<Object> {
        // SAFETY: the core passes a live texture.
        let texture = Arc::new(Texture::view_of(unsafe { texture.handle.share() }, view));
        // SAFETY: the context is current when this runs, after what was asked for earlier.
        let make = |view: &Texture| unsafe { view.make_view() };
        if self.gpu.is_here() {
            self.backlog.catch_up().and_then(|()| make(&texture))?;
        } else {
            // The worker's context may not see a texture that the device's has just made.
            self.backlog.later(0, &texture, make);
        }
        Ok(Object::new(texture))
    }
}

// SAFETY: programs and samplers are finished before another context has their names.
unsafe impl Pipelines for Factory {
    fn push_constant_bytes(&self) -> u32 {
        0
    }

    fn reads_vertex_format(&self, _: VertexFormat) -> bool {
        true
    }

    unsafe fn create_pipeline(&self, info: &PipelineInfo<'_>) -> Result<Object> {
        let (gpu, is_elsewhere) = (&self.gpu, !self.gpu.is_here());
        // SAFETY: a context is current when this runs, and is a worker's if this thread has none.
        gpu.compile(|| unsafe {
            let pipeline = Pipeline::new(gpu, self.cache.as_ref(), info)?;
            // The device's thread would pay either way, and a driver may compile while it goes on.
            if is_elsewhere {
                warm_up(gpu, &pipeline, info);
            }
            Ok(Object::new(Arc::new(pipeline)))
        })
    }

    unsafe fn create_layout(&self, bindings: &[(Class, u32)]) -> Result<Object> {
        Ok(Object::new(Arc::new(Layout::from(bindings))))
    }

    /// OpenGL has no object for a group, and so nothing to label.
    unsafe fn create_group(&self, layout: Handle, entries: &[Entry], _: &str) -> Result<Object> {
        // SAFETY: the core passes a live layout.
        let _layout = unsafe { layout.share() };
        Ok(Object::new(Arc::new(Group { entries: entries.into(), _layout })))
    }

    unsafe fn create_sampler(&self, desc: &SamplerDesc, label: &str) -> Result<Object> {
        // SAFETY: a context is current when this runs, and the core checked the description.
        self.gpu.at_once(|| unsafe { group::sampler(&self.gpu, desc, label) })
    }

    fn save_cache(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.cache.as_ref().map(Cache::save))
    }
}

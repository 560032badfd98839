//! What any thread may ask of the backend.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{self, Handle as _};
use lockstride_core::driver::{
    self, Buffers, Class, Direction, Entry, Handle, List, Object, PipelineInfo, Pipelines, Textures,
};
use lockstride_core::shader::{MAX_PUSH_BYTES, PUSH_CONSTANT_BYTES};
use lockstride_core::{Result, SamplerDesc, TextureDesc, VertexFormat};

use crate::buffer::Buffer;
use crate::cache::Cache;
use crate::convert::{self, During};
use crate::gpu::{Gpu, Owner};
use crate::group::Layout;
use crate::helpers::Helpers;
use crate::pipeline::Pipeline;
use crate::recorder::ops::Recorder;
use crate::texture::{Image, Texture};
use crate::upload::Uploaders;

pub(crate) struct Factory {
    gpu: Arc<Gpu>,
    helpers: Arc<Helpers>,
    uploaders: Uploaders,
    cache: Option<Cache>,
}

impl Factory {
    pub(crate) fn new(gpu: &Arc<Gpu>, helpers: &Arc<Helpers>, cache: Option<Cache>) -> Self {
        Self { gpu: gpu.clone(), helpers: helpers.clone(), uploaders: Uploaders::default(), cache }
    }
}

// SAFETY: Vulkan makes objects on any thread, and each recorder has a command pool of its own.
unsafe impl driver::Factory for Factory {
    fn create_recorder(&self) -> Result<Option<Box<dyn driver::Recorder>>> {
        Ok(Some(Box::new(Recorder::new(&self.gpu, &self.helpers)?)))
    }

    unsafe fn upload(&self, list: &List) -> Result<bool> {
        // SAFETY: the core's contract.
        unsafe { self.uploaders.run(&self.gpu, &self.helpers, list) }
    }

    fn trim(&self) {
        self.uploaders.trim();
        self.helpers.layouts().trim();
        self.gpu.allocator.trim();
    }
}

// SAFETY: a mapping lasts as long as its buffer, which keeps the device alive.
unsafe impl Buffers for Factory {
    unsafe fn create_buffer(&self, size: u32, _: &[u8], label: &str) -> Result<(Object, bool)> {
        let buffer = Buffer::new(&self.gpu, size, None)?;
        self.gpu.name(buffer.raw, label);
        Ok((buffer.into_object(), false))
    }

    unsafe fn create_mapped(&self, size: u32, direction: Direction) -> Result<Object> {
        // Large `push` data is bound as a window of fixed size, which may start near the end.
        let margin = if direction == Direction::Stream { MAX_PUSH_BYTES } else { 0 };
        Ok(Buffer::new(&self.gpu, size + margin, Some(direction))?.into_object())
    }

    unsafe fn mapping(&self, buffer: &Object) -> Result<NonNull<u8>> {
        buffer.owner.downcast_ref::<Buffer>().expect("the core passes a buffer").mapping()
    }
}

// SAFETY: a view keeps its image alive, and an image its memory.
unsafe impl Textures for Factory {
    unsafe fn create_texture(&self, desc: &TextureDesc<'_>, zero: bool) -> Result<Object> {
        if zero && desc.format.is_compressed() {
            // A lack of memory for them is this call's error, and not a later submit's.
            self.helpers.zeros()?;
        }
        // SAFETY: the core checked the description.
        unsafe { Image::create(&self.gpu, desc) }?.into_object()
    }

    unsafe fn create_view(&self, texture: &Object, view: &driver::View) -> Result<Object> {
        // SAFETY: the core passes a live texture.
        Texture::object(unsafe { Texture::get(texture.handle) }.image.clone(), view.clone())
    }
}

// SAFETY: pipelines keep their layouts alive, and use only features that are on.
unsafe impl Pipelines for Factory {
    fn push_constant_bytes(&self) -> u32 {
        PUSH_CONSTANT_BYTES
    }

    fn reads_vertex_format(&self, format: VertexFormat) -> bool {
        let (gpu, format) = (&self.gpu, vk::Format::from_raw(format.vk()));
        // SAFETY: the physical device comes from this instance.
        let properties = unsafe {
            gpu.instance.raw.get_physical_device_format_properties(gpu.physical.raw, format)
        };
        properties.buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
    }

    unsafe fn create_pipeline(&self, info: &PipelineInfo<'_>) -> Result<Object> {
        let cache = self.cache.as_ref().map(Cache::for_pipeline).transpose()?;
        let raw = cache.as_ref().map_or(vk::PipelineCache::null(), |cache| cache.raw);
        // SAFETY: the core checked it, and `cache` keeps its handle alive.
        let made =
            unsafe { Pipeline::of_program(&self.gpu, raw, self.helpers.push_layout(), info) };
        Ok(Object::new(Arc::new(made?)))
    }

    unsafe fn create_layout(&self, bindings: &[(Class, u32)]) -> Result<Object> {
        let bindings =
            bindings.iter().map(|&(class, count)| (convert::descriptor_type(class), count));
        Ok(Object::new(self.helpers.layouts().create(&self.gpu, bindings.collect())?))
    }

    unsafe fn create_group(
        &self,
        layout: Handle,
        entries: &[Entry],
        label: &str,
    ) -> Result<Object> {
        // SAFETY: the core passes a live layout, and entries that fit it.
        let set = unsafe { layout.share::<Layout>().set(entries) }?;
        self.gpu.name(set.raw, label);
        Ok(set.into_object())
    }

    unsafe fn create_sampler(&self, desc: &SamplerDesc, label: &str) -> Result<Object> {
        // SAFETY: the core checked the description.
        let raw = unsafe { self.gpu.create_sampler(&convert::sampler(desc), None) }
            .during("vkCreateSampler")?;
        self.gpu.name(raw, label);
        Ok(Object { handle: Handle(raw.as_raw()), owner: Arc::new(Owner::new(&self.gpu, raw)) })
    }

    fn save_cache(&self) -> Result<Option<Vec<u8>>> {
        self.cache.as_ref().map(Cache::save).transpose()
    }
}

//! Images and their views.
//!
//! Each image rests in one layout, which its usage decides. Work that needs another moves the mips
//! and layers that it touches there and back, so nothing is tracked.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use lockstride_core::driver::{self, Handle, Object};
use lockstride_core::{Dimension, Error, ErrorKind, Format, Region, Result, TextureDesc, Usage};

use crate::convert::{self, During};
use crate::gpu::{Gpu, Owner};
use crate::memory::allocator::{Allocation, Purpose};

pub(crate) struct Image {
    gpu: Arc<Gpu>,
    pub(crate) raw: vk::Image,
    pub(crate) desc: TextureDesc<'static>,
    pub(crate) resting: vk::ImageLayout,
    memory: Memory,
}

pub(crate) enum Memory {
    /// `None` until it has memory.
    Own(Option<Allocation>),
    /// Someone else destroys the image. This keeps them from doing so too early.
    Borrowed(#[expect(dead_code, reason = "held for its destructor")] Arc<dyn Any + Send + Sync>),
}

/// What a texture handle points to.
pub(crate) struct Texture {
    /// Of one aspect.
    pub(crate) sampled: Owner<vk::ImageView>,
    /// Of both aspects, if the format has two.
    both: Option<Owner<vk::ImageView>>,
    pub(crate) view: driver::View,
    pub(crate) image: Arc<Image>,
}

pub(crate) fn attachment_layout(format: Format) -> vk::ImageLayout {
    match format.is_color() {
        true => vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        false => vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    }
}

pub(crate) fn resting_layout(desc: &TextureDesc<'_>) -> vk::ImageLayout {
    match desc.usage {
        usage if usage.contains(Usage::STORAGE) => vk::ImageLayout::GENERAL,
        usage if usage.contains(Usage::SAMPLED) => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        _ => attachment_layout(desc.format),
    }
}

impl Image {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        raw: vk::Image,
        desc: &TextureDesc<'_>,
        memory: Memory,
    ) -> Self {
        Self { gpu: gpu.clone(), raw, desc: desc.label(""), resting: resting_layout(desc), memory }
    }

    /// An image with memory of its own.
    ///
    /// # Safety
    ///
    /// The core has checked the description.
    pub(crate) unsafe fn create(gpu: &Arc<Gpu>, desc: &TextureDesc<'_>) -> Result<Self> {
        let [width, height, third] = desc.size;
        let (ty, depth, flags) = match desc.dimension {
            Dimension::D3 => (vk::ImageType::TYPE_3D, third, vk::ImageCreateFlags::empty()),
            Dimension::D2 | Dimension::D2Array => {
                (vk::ImageType::TYPE_2D, 1, vk::ImageCreateFlags::empty())
            }
            Dimension::Cube | Dimension::CubeArray => {
                (vk::ImageType::TYPE_2D, 1, vk::ImageCreateFlags::CUBE_COMPATIBLE)
            }
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(ty)
            .format(convert::format(desc.format))
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(desc.mips)
            .array_layers(desc.layers())
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(convert::image_usage(desc.usage, desc.format));
        // SAFETY: the image is made only if the device allows this very combination.
        unsafe {
            let (instance, physical) = (&gpu.instance.raw, gpu.physical.raw);
            let allowed = instance.get_physical_device_image_format_properties(
                physical,
                info.format,
                ty,
                info.tiling,
                info.usage,
                flags,
            );
            let fits = allowed.is_ok_and(|most| {
                let vk::Extent3D { width: w, height: h, depth: d } = most.max_extent;
                width <= w
                    && height <= h
                    && depth <= d
                    && info.array_layers <= most.max_array_layers
                    && desc.mips <= most.max_mip_levels
                    && most.sample_counts.contains(info.samples)
            });
            if !fits {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    format_args!("this device cannot make {desc:?}"),
                ));
            }
            let raw = gpu.create_image(&info, None).during("vkCreateImage")?;
            let mut image = Image::new(gpu, raw, desc, Memory::Own(None));
            let mut dedicated = vk::MemoryDedicatedRequirements::default();
            let mut needs = vk::MemoryRequirements2::default().push_next(&mut dedicated);
            let query = vk::ImageMemoryRequirementsInfo2::default().image(raw);
            gpu.get_image_memory_requirements2(&query, &mut needs);
            // Only external images can require it, so a preference is all that there is.
            let needs = needs.memory_requirements;
            let prefers_own_memory = dedicated.prefers_dedicated_allocation != 0;
            let allocation =
                gpu.allocator.allocate(needs, Purpose::Image { raw, prefers_own_memory })?;
            let (memory, offset) = (allocation.memory(), allocation.offset());
            image.memory = Memory::Own(Some(allocation));
            gpu.bind_image_memory(raw, memory, offset).during("vkBindImageMemory")?;
            gpu.name(raw, desc.label);
            Ok(image)
        }
    }

    /// The texture that views all of it.
    pub(crate) fn into_object(self) -> Result<Object> {
        let view = self.desc.view();
        Texture::object(Arc::new(self), view)
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if let Memory::Own(allocation) = &mut self.memory {
            // SAFETY: the core drops objects only once the GPU has finished with them.
            unsafe {
                self.gpu.destroy_image(self.raw, None);
                if let Some(allocation) = allocation.take() {
                    self.gpu.allocator.free(allocation);
                }
            }
        }
    }
}

impl Texture {
    pub(crate) fn object(image: Arc<Image>, view: driver::View) -> Result<Object> {
        let (gpu, format) = (&image.gpu, image.desc.format);
        let create = |aspect_mask| {
            let info = vk::ImageViewCreateInfo::default()
                .image(image.raw)
                .view_type(convert::view_type(view.dimension))
                .format(convert::format(format))
                .subresource_range(vk::ImageSubresourceRange {
                    aspect_mask,
                    ..range(&view, format)
                });
            // SAFETY: the core checked the view against the image.
            let raw = unsafe { gpu.create_image_view(&info, None) }.during("vkCreateImageView")?;
            Ok(Owner::new(gpu, raw))
        };
        let (one, all) = (convert::aspect(view.aspect), convert::aspects(format));
        let (sampled, both) = (create(one)?, (one != all).then(|| create(all)).transpose()?);
        Ok(Object::new(Arc::new(Self { sampled, both, view, image })))
    }

    /// # Safety
    ///
    /// `handle` names a texture that lives for `'a`.
    pub(crate) unsafe fn get<'a>(handle: Handle) -> &'a Self {
        // SAFETY: the caller's contract.
        unsafe { handle.get() }
    }

    pub(crate) fn attached(&self) -> vk::ImageView {
        self.both.as_ref().unwrap_or(&self.sampled).raw
    }

    /// All of the view, in every aspect.
    pub(crate) fn range(&self) -> vk::ImageSubresourceRange {
        range(&self.view, self.image.desc.format)
    }

    /// Where a region lies in the image.
    pub(crate) fn locate(
        &self,
        region: Region,
    ) -> (vk::ImageSubresourceLayers, vk::Offset3D, vk::Extent3D) {
        let ([x, y, z], [width, height, depth]) = (region.origin, region.size);
        let ((layer, layer_count), (z, depth)) = match self.view.dimension {
            Dimension::D3 => ((0, 1), (z, depth)),
            _ => ((z, depth), (0, 1)),
        };
        let layers = vk::ImageSubresourceLayers {
            aspect_mask: convert::aspect(self.view.aspect),
            mip_level: self.view.mips.start + region.mip,
            base_array_layer: self.view.layers.start + layer,
            layer_count,
        };
        (
            layers,
            vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 },
            vk::Extent3D { width, height, depth },
        )
    }
}

fn range(view: &driver::View, format: Format) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: convert::aspects(format),
        base_mip_level: view.mips.start,
        level_count: view.mips.len() as u32,
        base_array_layer: view.layers.start,
        layer_count: view.layers.len() as u32,
    }
}

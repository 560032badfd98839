//! The least of Vulkan that draws one picture with no window: what an engine already has.

use std::{ptr, slice};

use ash::vk::{self, AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};

use crate::raw_scene::Result;

pub(crate) const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

const COLOUR: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

type Destructor = Box<dyn FnOnce(&ash::Device)>;

pub(crate) struct Gpu {
    pub(crate) device: ash::Device,
    family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    destructors: Vec<Destructor>,
    instance: ash::Instance,
    _library: ash::Entry,
}

impl Gpu {
    pub(crate) fn new() -> Result<Self> {
        // SAFETY: the loader outlives the instance, and Vulkan 1.3 guarantees both features.
        unsafe {
            let library = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = library.create_instance(&info, None)?;
            let usable = |physical| {
                let version = instance.get_physical_device_properties(physical).api_version;
                let families = instance.get_physical_device_queue_family_properties(physical);
                let family = families
                    .iter()
                    .position(|f| f.queue_flags.contains(vk::QueueFlags::GRAPHICS))?;
                (version >= vk::API_VERSION_1_3).then_some((physical, family as u32))
            };
            let found = instance.enumerate_physical_devices()?.into_iter().find_map(usable);
            let (physical, family) = found.ok_or("no device offers Vulkan 1.3")?;

            let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
            let queues = [queue.queue_priorities(&[1.0])];
            let mut features = vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .synchronization2(true);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            let memory = instance.get_physical_device_memory_properties(physical);
            Ok(Self {
                device,
                family,
                memory,
                destructors: Vec::new(),
                instance,
                _library: library,
            })
        }
    }

    /// Runs `destroy` once the device is idle, before those given earlier.
    pub(crate) fn on_drop(&mut self, destroy: impl FnOnce(&ash::Device) + 'static) {
        self.destructors.push(Box::new(destroy));
    }

    /// A mapped buffer that holds `bytes`, and its address.
    pub(crate) fn buffer(&mut self, bytes: &[u8]) -> Result<(vk::Buffer, *mut u8)> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        let mapped = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory meets the buffer's needs, so it is at least as long as `bytes`.
        unsafe {
            let buffer = self.device.create_buffer(&info, None)?;
            self.on_drop(move |device| device.destroy_buffer(buffer, None));
            let memory =
                self.allocate(self.device.get_buffer_memory_requirements(buffer), mapped)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let address = self.device.map_memory(memory, 0, info.size, Default::default())?.cast();
            ptr::copy_nonoverlapping(bytes.as_ptr(), address, bytes.len());
            Ok((buffer, address))
        }
    }

    /// Calls `draw` inside a pass over a black target, and reads the target back.
    ///
    /// # Safety
    ///
    /// `draw` records commands that are valid there.
    pub(crate) unsafe fn render(
        &mut self,
        extent: vk::Extent2D,
        draw: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<Vec<u8>> {
        let len = (extent.width * extent.height * 4) as usize;
        let (readback, address) = self.buffer(&vec![0; len])?;
        let (image, view) = self.target(extent)?;
        let commands = self.commands()?;
        let device = &self.device;

        let black = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } };
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(ImageLayout::GENERAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(black)];
        let pass = vk::RenderingInfo::default().render_area(extent.into()).layer_count(1);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(COLOUR.aspect_mask);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers.layer_count(1))
            .image_extent(extent.into());
        let prepare = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .dst_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .new_layout(ImageLayout::GENERAL)
            .image(image)
            .subresource_range(COLOUR)];
        let publish = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::TRANSFER | Stage::HOST)
            .dst_access_mask(Access::TRANSFER_READ | Access::HOST_READ)];
        let prepare = vk::DependencyInfo::default().image_memory_barriers(&prepare);
        let publish = vk::DependencyInfo::default().memory_barriers(&publish);

        // SAFETY: barriers order the pass, the copy and the read, which follows the wait.
        unsafe {
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_pipeline_barrier2(commands, &prepare);
            device.cmd_begin_rendering(commands, &pass.color_attachments(&attachments));
            draw(device, commands);
            device.cmd_end_rendering(commands);
            device.cmd_pipeline_barrier2(commands, &publish);
            let layout = ImageLayout::GENERAL;
            device.cmd_copy_image_to_buffer(commands, image, layout, readback, &[region]);
            device.cmd_pipeline_barrier2(commands, &publish);
            device.end_command_buffer(commands)?;

            let queue = device.get_device_queue(self.family, 0);
            let submit = vk::SubmitInfo::default().command_buffers(slice::from_ref(&commands));
            device.queue_submit(queue, &[submit], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
            Ok(slice::from_raw_parts(address, len).to_vec())
        }
    }

    fn target(&mut self, extent: vk::Extent2D) -> Result<(vk::Image, vk::ImageView)> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        // SAFETY: every device can draw to this format, and the memory meets the image's needs.
        unsafe {
            let image = self.device.create_image(&info, None)?;
            self.on_drop(move |device| device.destroy_image(image, None));
            let needs = self.device.get_image_memory_requirements(image);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(image, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(FORMAT)
                .subresource_range(COLOUR);
            let view = self.device.create_image_view(&info, None)?;
            self.on_drop(move |device| device.destroy_image_view(view, None));
            Ok((image, view))
        }
    }

    fn commands(&mut self) -> Result<vk::CommandBuffer> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        // SAFETY: the device has a queue of this family.
        unsafe {
            let pool = self.device.create_command_pool(&info, None)?;
            self.on_drop(move |device| device.destroy_command_pool(pool, None));
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            Ok(self.device.allocate_command_buffers(&info.command_buffer_count(1))?[0])
        }
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        wanted: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let found = (0..).zip(self.memory.memory_types_as_slice()).find(|(index, kind)| {
            needs.memory_type_bits & (1 << index) != 0 && kind.property_flags.contains(wanted)
        });
        let (index, _) = found.ok_or("no suitable memory type")?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type is one of the device's.
        unsafe {
            let memory = self.device.allocate_memory(&info, None)?;
            self.on_drop(move |device| device.free_memory(memory, None));
            Ok(memory)
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: nothing is in use once the device is idle or lost, and children go first.
        unsafe {
            _ = self.device.device_wait_idle();
            self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

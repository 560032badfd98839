//! The device, and its buffers and images.

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

#[derive(Clone, Copy)]
pub struct Image {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub side: u32,
}

pub struct Device {
    pub instance: ash::Instance,
    pub raw: ash::Device,
    pub queue: vk::Queue,
    pub family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    _entry: ash::Entry,
}

impl Device {
    /// Opens the first device, with robust buffer access.
    pub unsafe fn open(multi_draw: bool) -> Self {
        let entry = ash::Entry::load().expect("the Vulkan loader is installed");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&info, None).unwrap();
        let physical = instance.enumerate_physical_devices().unwrap()[0];
        let families = instance.get_physical_device_queue_family_properties(physical);
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|f| f.queue_flags.contains(needed)).unwrap() as u32;
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
        let queues = [queue.queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default()
            .robust_buffer_access(true)
            .multi_draw_indirect(true)
            .draw_indirect_first_instance(true);
        let mut vulkan_13 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let mut multi = vk::PhysicalDeviceMultiDrawFeaturesEXT::default().multi_draw(true);
        let extensions = [ash::ext::multi_draw::NAME.as_ptr()];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .push_next(&mut vulkan_13);
        if multi_draw {
            info = info.enabled_extension_names(&extensions).push_next(&mut multi);
        }
        let raw = instance.create_device(physical, &info, None).unwrap();
        Self {
            queue: raw.get_device_queue(family, 0),
            memory: instance.get_physical_device_memory_properties(physical),
            instance,
            raw,
            family,
            _entry: entry,
        }
    }

    pub unsafe fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: Memory,
    ) -> vk::DeviceMemory {
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && self.memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index((0..self.memory.memory_type_count).find(fits).unwrap());
        self.raw.allocate_memory(&info, None).unwrap()
    }

    pub unsafe fn buffer(&self, len: usize, flags: Memory) -> (vk::Buffer, vk::DeviceMemory) {
        let usage = Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(len as u64).usage(usage);
        let buffer = self.raw.create_buffer(&info, None).unwrap();
        let memory = self.allocate(self.raw.get_buffer_memory_requirements(buffer), flags);
        self.raw.bind_buffer_memory(buffer, memory, 0).unwrap();
        (buffer, memory)
    }

    /// A mapped buffer for the host to write.
    pub unsafe fn mapped(&self, len: usize) -> (vk::Buffer, &'static mut [u8]) {
        self.map(len, Memory::empty())
    }

    /// A mapped buffer for the host to read.
    pub unsafe fn readable(&self, len: usize) -> (vk::Buffer, &'static mut [u8]) {
        self.map(len, Memory::HOST_CACHED)
    }

    unsafe fn map(&self, len: usize, flags: Memory) -> (vk::Buffer, &'static mut [u8]) {
        let (buffer, memory) =
            self.buffer(len, flags | Memory::HOST_VISIBLE | Memory::HOST_COHERENT);
        let bytes = self.raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
        (buffer, std::slice::from_raw_parts_mut(bytes.cast(), len))
    }

    pub unsafe fn filled(&self, data: &[u8]) -> vk::Buffer {
        let (buffer, bytes) = self.mapped(data.len());
        bytes.copy_from_slice(data);
        buffer
    }

    pub unsafe fn image(&self, side: u32, usage: vk::ImageUsageFlags) -> Image {
        let transfer = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(vk::Extent3D { width: side, height: side, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | transfer);
        let image = self.raw.create_image(&info, None).unwrap();
        let needs = self.raw.get_image_memory_requirements(image);
        self.raw.bind_image_memory(image, self.allocate(needs, Memory::DEVICE_LOCAL), 0).unwrap();
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT)
            .subresource_range(WHOLE_IMAGE);
        Image { image, view: self.raw.create_image_view(&info, None).unwrap(), side }
    }
}

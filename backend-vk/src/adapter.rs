//! Physical devices: which are usable, and opening one.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use lockstride_core::driver::no_driver;
use lockstride_core::*;

use crate::convert::During;
use crate::subset::Subset;

/// A physical device, with the features that lockstride uses on it.
pub(crate) struct Physical {
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) adapter: Adapter,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) features: Features,
    pub(crate) largest_allocation: u64,
    pub(crate) largest_set: u32,
    /// What it has of that which a conformant device must have. `None` if it is one.
    pub(crate) subset: Option<Subset>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    pub(crate) core: vk::PhysicalDeviceFeatures,
    pub(crate) draw_parameters: bool,
    pub(crate) output_layer: bool,
    pub(crate) robustness2: bool,
    pub(crate) bresenham_lines: bool,
    pub(crate) u8_indices: bool,
    /// The most draws in one multi-draw, or zero without the extension.
    pub(crate) multi_draws: u32,
}

impl Physical {
    /// Every device, in the order that `desc` asks for.
    pub(crate) fn all(instance: &ash::Instance, desc: &DeviceDesc) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.enumerate_physical_devices() }
            .during("vkEnumeratePhysicalDevices")?;
        let found = |raw| Self::new(instance, raw).map(|device| (device.adapter.clone(), device));
        let mut found: Vec<_> = devices.into_iter().map(found).collect::<Result<_>>()?;
        driver::sort_adapters(&mut found, desc);
        Ok(Vec::from_iter(found.into_iter().map(|(adapter, device)| Self { adapter, ..device })))
    }

    pub(crate) fn new(instance: &ash::Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: `raw` comes from `instance`. A structure is chained only if the device knows it.
        unsafe {
            let properties = instance.get_physical_device_properties(raw);
            let name = text(properties.device_name_as_c_str().ok());
            let mut adapter =
                Adapter::new(Api::Vulkan, name, kind(properties.device_type), String::new());
            let limits = properties.limits;
            if properties.api_version < vk::API_VERSION_1_3 {
                return Ok(Self {
                    raw,
                    adapter,
                    limits,
                    features: Features::default(),
                    largest_allocation: 0,
                    largest_set: 0,
                    subset: None,
                });
            }
            let extensions =
                instance.enumerate_device_extension_properties(raw).during("listing extensions")?;
            let has = |name| extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
            let mut chain = Chain::default();
            let mut query = chain.link([
                has(ext::robustness2::NAME),
                has(ext::line_rasterization::NAME),
                has(ext::index_type_uint8::NAME),
                has(ext::multi_draw::NAME),
            ]);
            instance.get_physical_device_features2(raw, &mut query);
            let core = query.features;

            let (mut v11, mut v12) = (
                vk::PhysicalDeviceVulkan11Properties::default(),
                vk::PhysicalDeviceVulkan12Properties::default(),
            );
            let mut v13 = vk::PhysicalDeviceVulkan13Properties::default();
            let mut multi = vk::PhysicalDeviceMultiDrawPropertiesEXT::default();
            let mut query = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut v11)
                .push_next(&mut v12)
                .push_next(&mut v13);
            if chain.multi_draw.multi_draw != 0 {
                query = query.push_next(&mut multi);
            }
            instance.get_physical_device_properties2(raw, &mut query);
            adapter.driver = format!(
                "{} {}",
                text(v12.driver_name_as_c_str().ok()),
                text(v12.driver_info_as_c_str().ok())
            );
            let features = Features {
                core,
                draw_parameters: chain.v11.shader_draw_parameters != 0,
                output_layer: chain.v12.shader_output_layer != 0,
                robustness2: chain.robustness2.robust_buffer_access2 != 0
                    && !breaks_with_robustness2(&properties, v12.driver_id),
                bresenham_lines: chain.lines.bresenham_lines != 0,
                u8_indices: chain.u8_indices.index_type_uint8 != 0,
                multi_draws: multi.max_multi_draw_count,
            };
            Ok(Self {
                raw,
                adapter,
                limits,
                features,
                largest_allocation: v11.max_memory_allocation_size.min(v13.max_buffer_size),
                largest_set: v11.max_per_set_descriptors,
                subset: has(khr::portability_subset::NAME).then(|| Subset::of(instance, raw)),
            })
        }
    }

    pub(crate) fn check_usable(&self) -> Result<()> {
        let (name, core) = (&self.adapter.name, &self.features.core);
        let needs = [
            (u32::from(self.largest_allocation > 0), "Vulkan 1.3"),
            (core.robust_buffer_access, "robustBufferAccess"),
            (core.full_draw_index_uint32, "fullDrawIndexUint32"),
            (core.independent_blend, "independentBlend"),
            (core.multi_draw_indirect, "multiDrawIndirect"),
            (core.draw_indirect_first_instance, "drawIndirectFirstInstance"),
            (core.fragment_stores_and_atomics, "fragmentStoresAndAtomics"),
            (core.vertex_pipeline_stores_and_atomics, "vertexPipelineStoresAndAtomics"),
        ];
        match needs.iter().find(|(has, _)| *has == 0) {
            Some((_, feature)) => Err(no_driver(format_args!("{name} lacks {feature}"))),
            None => Ok(()),
        }
    }

    pub(crate) fn create_device(
        &self,
        instance: &ash::Instance,
        family: u32,
        presents: bool,
    ) -> Result<ash::Device> {
        let Features { mut core, robustness2, bresenham_lines, u8_indices, .. } = self.features;
        // Drivers may slow down for these, and nothing here can use them.
        (core.sparse_binding, core.sparse_residency_buffer, core.sparse_residency_aliased) =
            (0, 0, 0);
        (core.sparse_residency_image2_d, core.sparse_residency_image3_d) = (0, 0);
        (core.sparse_residency2_samples, core.sparse_residency4_samples) = (0, 0);
        (core.sparse_residency8_samples, core.sparse_residency16_samples) = (0, 0);
        let wanted = [robustness2, bresenham_lines, u8_indices, self.features.multi_draws > 0];
        let mut chain = Chain::default();
        chain.v11.shader_draw_parameters = self.features.draw_parameters.into();
        chain.v12 =
            chain.v12.timeline_semaphore(true).shader_output_layer(self.features.output_layer);
        chain.v13 = (chain.v13.dynamic_rendering(true).synchronization2(true))
            .maintenance4(true)
            .robust_image_access(true)
            .shader_demote_to_helper_invocation(true)
            .shader_terminate_invocation(true);
        chain.robustness2.robust_buffer_access2 = vk::TRUE;
        chain.lines.bresenham_lines = vk::TRUE;
        chain.u8_indices.index_type_uint8 = vk::TRUE;
        chain.multi_draw.multi_draw = vk::TRUE;
        let mut features = chain.link(wanted).features(core);

        let mut subset = self.subset.map(|subset| subset.features());
        if let Some(subset) = &mut subset {
            features = features.push_next(subset);
        }

        let names = [
            ext::robustness2::NAME,
            ext::line_rasterization::NAME,
            ext::index_type_uint8::NAME,
            ext::multi_draw::NAME,
        ];
        let names = names.into_iter().zip(wanted).chain([
            (khr::swapchain::NAME, presents),
            (khr::portability_subset::NAME, self.subset.is_some()),
        ]);
        let names = Vec::from_iter(names.filter_map(|(name, on)| on.then_some(name.as_ptr())));
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        // SAFETY: the device has each feature: it said so, or Vulkan 1.3 requires it.
        unsafe { instance.create_device(self.raw, &info, None) }.during("vkCreateDevice")
    }
}

/// The feature structures, for asking and for enabling.
#[derive(Default)]
struct Chain<'a> {
    v11: vk::PhysicalDeviceVulkan11Features<'a>,
    v12: vk::PhysicalDeviceVulkan12Features<'a>,
    v13: vk::PhysicalDeviceVulkan13Features<'a>,
    robustness2: vk::PhysicalDeviceRobustness2FeaturesEXT<'a>,
    lines: vk::PhysicalDeviceLineRasterizationFeaturesEXT<'a>,
    u8_indices: vk::PhysicalDeviceIndexTypeUint8FeaturesEXT<'a>,
    multi_draw: vk::PhysicalDeviceMultiDrawFeaturesEXT<'a>,
}

impl Chain<'_> {
    /// Links the core structures, and those extensions (in the order of the fields) that are on.
    fn link(&mut self, on: [bool; 4]) -> vk::PhysicalDeviceFeatures2<'_> {
        let head = vk::PhysicalDeviceFeatures2::default();
        let head = head.push_next(&mut self.v11).push_next(&mut self.v12).push_next(&mut self.v13);
        let extensions: [&mut dyn vk::ExtendsPhysicalDeviceFeatures2; 4] =
            [&mut self.robustness2, &mut self.lines, &mut self.u8_indices, &mut self.multi_draw];
        let extensions = extensions.into_iter().zip(on).filter(|(_, on)| *on);
        extensions.fold(head, |head, (extension, _)| head.push_next(extension))
    }
}

/// Intel's Windows drivers for integrated GPUs are reported to draw wrongly with it on, until
/// 31.0.101.2115. They pack a version's last two numbers as 18 and 14 bits.
fn breaks_with_robustness2(device: &vk::PhysicalDeviceProperties, driver: vk::DriverId) -> bool {
    driver == vk::DriverId::INTEL_PROPRIETARY_WINDOWS
        && device.device_type == vk::PhysicalDeviceType::INTEGRATED_GPU
        && device.driver_version < (101 << 14 | 2115)
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into()
}

fn kind(ty: vk::PhysicalDeviceType) -> AdapterKind {
    match ty {
        vk::PhysicalDeviceType::DISCRETE_GPU => AdapterKind::Discrete,
        vk::PhysicalDeviceType::INTEGRATED_GPU => AdapterKind::Integrated,
        vk::PhysicalDeviceType::CPU => AdapterKind::Software,
        _ => AdapterKind::Other,
    }
}

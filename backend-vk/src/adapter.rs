//! Physical devices: which are usable, and what they can do.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use lockstride_core::driver::DeviceInfo;
use lockstride_core::*;

use crate::convert::{self, During};
use crate::instance::no_driver;
use crate::subset::Subset;

/// Without `robustBufferAccess2`, a vertex is out of bounds unless its whole stride is inside the
/// buffer. Buffers then get this much padding, the longest stride that every device has.
const PADDED_STRIDE: u32 = Limits::PORTABLE.max_vertex_stride;

/// A physical device, with the features that lockstride uses on it.
pub(crate) struct Physical {
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) adapter: Adapter,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) features: Features,
    pub(crate) largest_allocation: u64,
    largest_set: u32,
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

    pub(crate) fn info(&self, instance: &ash::Instance, has_timers: bool) -> DeviceInfo {
        let Features { core, draw_parameters, robustness2, .. } = self.features;
        let capabilities = [
            (core.geometry_shader != 0, Capabilities::GEOMETRY),
            (core.tessellation_shader != 0, Capabilities::TESSELLATION),
            (core.fill_mode_non_solid != 0, Capabilities::WIREFRAME),
            (core.wide_lines != 0, Capabilities::WIDE_LINES),
            (core.large_points != 0, Capabilities::LARGE_POINTS),
            (core.image_cube_array != 0, Capabilities::CUBE_ARRAYS),
            (core.depth_bias_clamp != 0, Capabilities::DEPTH_BIAS_CLAMP),
            (draw_parameters, Capabilities::DRAW_PARAMETERS),
            (robustness2, Capabilities::INDEXED_INDIRECT),
            (has_timers, Capabilities::TIMERS),
        ];
        DeviceInfo {
            adapter: self.adapter.clone(),
            capabilities: Subset::capabilities(self.subset) | set(capabilities),
            limits: self.limits(),
            formats: Format::ALL.iter().map(|&format| self.support(instance, format)).collect(),
            buffer_padding: if robustness2 { 0 } else { PADDED_STRIDE },
        }
    }

    fn limits(&self) -> Limits {
        let (vk, core, mut ours) = (&self.limits, &self.features.core, Limits::PORTABLE);
        let target = vk.max_framebuffer_width.min(vk.max_framebuffer_height);
        // This leaves room for the padding of buffers and mapped chunks.
        ours.max_resource_bytes =
            self.largest_allocation.saturating_sub(1 << 20).min(u32::MAX.into()) as u32;
        ours.max_uniform_bytes = vk.max_uniform_buffer_range & !15;
        ours.max_storage_bytes = vk.max_storage_buffer_range;
        ours.max_texture_size = vk.max_image_dimension2_d.min(target);
        ours.max_cube_size = vk.max_image_dimension_cube.min(target);
        ours.max_volume_size = vk.max_image_dimension3_d;
        ours.max_texture_layers = vk.max_image_array_layers.min(vk.max_framebuffer_layers);
        ours.max_color_targets = vk.max_color_attachments.min(vk.max_fragment_output_attachments);
        ours.max_vertex_attributes = vk.max_vertex_input_attributes;
        ours.max_vertex_stride = if self.features.robustness2 {
            vk.max_vertex_input_binding_stride
        } else {
            PADDED_STRIDE
        };
        ours.max_vertex_offset = vk.max_vertex_input_attribute_offset;
        // One location's worth goes to `gl_Position`.
        ours.max_varying_locations = [
            vk.max_vertex_output_components,
            vk.max_fragment_input_components,
            vk.max_geometry_input_components,
            vk.max_geometry_output_components,
            vk.max_tessellation_control_per_vertex_input_components,
            vk.max_tessellation_evaluation_input_components,
        ]
        .into_iter()
        .filter(|&components| components > 0)
        .min()
        .map_or(0, |components| components / 4 - 1);
        ours.max_groups = vk.max_bound_descriptor_sets;
        // A group serves every program, so each binding is visible to, and counts for, every stage.
        let [textures, uniforms, blocks, images] = self.descriptors();
        (ours.max_textures, ours.max_bound_textures) = (textures, textures);
        (ours.max_uniform_buffers, ours.max_bound_uniform_buffers) = (uniforms, uniforms);
        (ours.max_storage_buffers, ours.max_bound_storage_buffers) = (blocks, blocks);
        (ours.max_storage_images, ours.max_bound_storage_images) = (images, images);
        ours.max_samplers = vk.max_sampler_allocation_count;
        ours.max_anisotropy =
            if core.sampler_anisotropy != 0 { vk.max_sampler_anisotropy as u32 } else { 1 };
        ours.max_line_width = if core.wide_lines != 0 { vk.line_width_range[1] as u32 } else { 1 };
        ours.max_geometry_vertices = vk.max_geometry_output_vertices;
        ours.max_geometry_components = vk.max_geometry_total_output_components;
        ours.max_geometry_invocations = vk.max_geometry_shader_invocations;
        ours.max_patch_vertices = vk.max_tessellation_patch_size;
        ours.max_patch_components = vk.max_tessellation_control_per_patch_output_components;
        ours.max_tessellation_components = vk.max_tessellation_control_total_output_components;
        ours.max_workgroup_invocations = vk.max_compute_work_group_invocations;
        ours.max_shared_bytes = vk.max_compute_shared_memory_size;
        ours.max_indirect_draws = vk.max_draw_indirect_count;
        ours.max_workgroup_size = vk.max_compute_work_group_size;
        ours.max_workgroups = vk.max_compute_work_group_count;
        ours.uniform_alignment = vk.min_uniform_buffer_offset_alignment as u32;
        ours.storage_alignment = vk.min_storage_buffer_offset_alignment as u32;
        ours.vertex_stride_alignment = self.subset.map_or(1, |subset| subset.stride_alignment);
        ours
    }

    /// The most textures, uniform blocks, storage blocks and images in one pipeline layout.
    fn descriptors(&self) -> [u32; 4] {
        let vk = &self.limits;
        let samplers = vk.max_per_stage_descriptor_samplers.min(vk.max_descriptor_set_samplers);
        let sampled = vk.max_per_stage_descriptor_sampled_images.min(samplers);
        let each = [
            sampled.min(vk.max_descriptor_set_sampled_images),
            vk.max_per_stage_descriptor_uniform_buffers.min(vk.max_descriptor_set_uniform_buffers),
            vk.max_per_stage_descriptor_storage_buffers.min(vk.max_descriptor_set_storage_buffers),
            vk.max_per_stage_descriptor_storage_images.min(vk.max_descriptor_set_storage_images),
        ];
        // Colour targets are among a fragment stage's resources.
        let targets = vk.max_color_attachments.min(MAX_COLOR_TARGETS as u32);
        let together = vk.max_per_stage_resources.saturating_sub(targets).min(self.largest_set);
        let [textures, uniforms, blocks, images] = share(together, each);
        // One is for large `push` data.
        [textures, uniforms.saturating_sub(1), blocks, images]
    }

    fn support(&self, instance: &ash::Instance, format: Format) -> FormatSupport {
        use vk::FormatFeatureFlags as Vk;
        let raw = convert::format(format);
        // SAFETY: the device comes from `instance`.
        let features = unsafe { instance.get_physical_device_format_properties(self.raw, raw) }
            .optimal_tiling_features;
        let enabled = !format.is_compressed() || self.features.core.texture_compression_bc != 0;
        if !enabled || !features.contains(Vk::TRANSFER_SRC | Vk::TRANSFER_DST) {
            return FormatSupport::empty();
        }
        let linear = Vk::SAMPLED_IMAGE_FILTER_LINEAR;
        let support: FormatSupport = set([
            (features.contains(Vk::SAMPLED_IMAGE), FormatSupport::SAMPLED),
            (features.contains(linear), FormatSupport::FILTER),
            (
                features.intersects(Vk::COLOR_ATTACHMENT | Vk::DEPTH_STENCIL_ATTACHMENT),
                FormatSupport::TARGET,
            ),
            (features.contains(Vk::COLOR_ATTACHMENT_BLEND), FormatSupport::BLEND),
            (features.contains(Vk::STORAGE_IMAGE), FormatSupport::STORAGE),
            // Depth may have all three features, and still cannot be blitted with a filter.
            (
                format.is_color() && features.contains(Vk::BLIT_SRC | Vk::BLIT_DST | linear),
                FormatSupport::GENERATE_MIPS,
            ),
        ]);
        if !support.contains(FormatSupport::TARGET) {
            return support;
        }
        let sampled =
            if support.contains(FormatSupport::SAMPLED) { Usage::SAMPLED } else { Usage::empty() };
        let (ty, tiling, usage) = (
            vk::ImageType::TYPE_2D,
            vk::ImageTiling::OPTIMAL,
            convert::image_usage(Usage::TARGET | sampled, format),
        );
        // SAFETY: as above.
        let image = unsafe {
            instance.get_physical_device_image_format_properties(
                self.raw,
                raw,
                ty,
                tiling,
                usage,
                Default::default(),
            )
        };
        support
            | FormatSupport::from_sample_counts(
                image.map_or(0, |image| image.sample_counts.as_raw()),
            )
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

/// Lowers the largest of `wants`, and no further than it takes for their sum to fit in `total`.
fn share<const N: usize>(mut total: u32, mut wants: [u32; N]) -> [u32; N] {
    let mut smallest_first = wants.each_mut();
    smallest_first.sort();
    for (served, want) in smallest_first.into_iter().enumerate() {
        *want = (*want).min(total / (N - served) as u32);
        total -= *want;
    }
    wants
}

fn set<F, S: FromIterator<F>>(flags: impl IntoIterator<Item = (bool, F)>) -> S {
    flags.into_iter().filter_map(|(on, flag)| on.then_some(flag)).collect()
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

#[test]
fn only_the_largest_limits_give_way_to_their_sum() {
    assert_eq!(share(40, [16, 12, 4, 4]), [16, 12, 4, 4]);
    assert_eq!(share(120, [128, 15, 31, 8]), [66, 15, 31, 8]);
    assert_eq!(share(1000, [u32::MAX; 4]), [250; 4]);
}

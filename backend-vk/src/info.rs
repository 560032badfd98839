//! What a physical device can do, in lockstride's terms.

use ash::vk;
use lockstride_core::driver::DeviceInfo;
use lockstride_core::*;

use crate::adapter::{Features, Physical};
use crate::convert;
use crate::subset::Subset;

/// Without `robustBufferAccess2`, a vertex is out of bounds unless its whole stride is inside the
/// buffer. Buffers then get this much padding, the longest stride that every device has.
const PADDED_STRIDE: u32 = Limits::PORTABLE.max_vertex_stride;

impl Physical {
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

#[test]
fn only_the_largest_limits_give_way_to_their_sum() {
    assert_eq!(share(40, [16, 12, 4, 4]), [16, 12, 4, 4]);
    assert_eq!(share(120, [128, 15, 31, 8]), [66, 15, 31, 8]);
    assert_eq!(share(1000, [u32::MAX; 4]), [250; 4]);
}

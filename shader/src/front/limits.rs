//! The limits that glslang checks, and that shaders read as `gl_Max...` constants.

use glslang_sys::{glslang_limits_t, glslang_resource_t};

macro_rules! set {
    ($limits:ident, $($value:literal: $($field:ident)+;)+) => {
        $($($limits.$field = $value;)+)+
    };
}

/// The least that OpenGL 4.5 allows, except where a pipeline is checked against its device.
pub(super) fn limits() -> glslang_resource_t {
    // SAFETY: it holds only integers and `bool`s, for which zero is valid.
    let mut limits: glslang_resource_t = unsafe { std::mem::zeroed() };
    limits.limits = glslang_limits_t::default();
    limits.__bindgen_anon_1.max_dual_source_draw_buffers_ext = 1;
    set! { limits,
        -8: min_program_texel_offset;
        1: max_compute_atomic_counter_buffers max_fragment_atomic_counter_buffers
            max_combined_atomic_counter_buffers max_atomic_counter_bindings;
        4: max_transform_feedback_buffers max_samples;
        7: max_program_texel_offset;
        8: max_lights max_clip_planes max_texture_units max_texture_coords max_draw_buffers
            max_clip_distances max_cull_distances max_combined_clip_and_cull_distances
            max_image_units max_compute_image_uniforms max_fragment_image_uniforms
            max_combined_image_uniforms max_combined_image_units_and_fragment_outputs
            max_combined_shader_output_resources max_compute_atomic_counters
            max_fragment_atomic_counters max_combined_atomic_counters;
        15: max_varying_vectors max_fragment_input_vectors;
        16: max_texture_image_units max_vertex_texture_image_units max_compute_texture_image_units
            max_geometry_texture_image_units max_tess_control_texture_image_units
            max_tess_evaluation_texture_image_units max_vertex_output_vectors max_viewports;
        32: max_patch_vertices max_atomic_counter_buffer_size;
        60: max_varying_floats max_varying_components;
        64: max_vertex_output_components max_geometry_input_components max_tess_gen_level
            max_geometry_varying_components max_transform_feedback_interleaved_components;
        80: max_combined_texture_image_units;
        120: max_tess_patch_components;
        128: max_geometry_output_components max_fragment_input_components
            max_tess_control_input_components max_tess_control_output_components
            max_tess_evaluation_input_components max_tess_evaluation_output_components;
        256: max_vertex_uniform_vectors max_fragment_uniform_vectors;
        1024: max_vertex_uniform_components max_fragment_uniform_components
            max_compute_uniform_components max_geometry_uniform_components
            max_tess_control_uniform_components max_tess_evaluation_uniform_components
            max_geometry_total_output_components;
        4096: max_tess_control_total_output_components;
        65535: max_compute_work_group_count_x max_compute_work_group_count_y
            max_compute_work_group_count_z;
    }
    // The device decides these.
    set! { limits,
        64: max_vertex_attribs;
        65536: max_geometry_output_vertices max_compute_work_group_size_x
            max_compute_work_group_size_y max_compute_work_group_size_z;
    }
    limits
}

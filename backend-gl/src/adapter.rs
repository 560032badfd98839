//! What a context can do. Every `unsafe fn` here needs it to be current.

use glow::HasContext;
use lockstride_core::driver::{DeviceInfo, no_driver};
use lockstride_core::shader::Scalar;
use lockstride_core::*;

use crate::convert;

/// The most texture units that the backend uses.
pub(crate) const TEXTURE_UNITS: usize = 192;

pub(crate) unsafe fn check_usable(gl: &glow::Context) -> Result<()> {
    let version = gl.version();
    // SAFETY: the context is current.
    let name = unsafe { gl.get_parameter_string(glow::RENDERER) };
    if version.is_embedded || (version.major, version.minor) < (4, 5) {
        let (major, minor, es) =
            (version.major, version.minor, if version.is_embedded { " ES" } else { "" });
        return Err(no_driver(format_args!(
            "OpenGL 4.5 is needed, but {name} has OpenGL{es} {major}.{minor}"
        )));
    }
    // SAFETY: as above.
    if unsafe { gl.get_parameter_i32(glow::CONTEXT_FLAGS) } as u32
        & glow::CONTEXT_FLAG_ROBUST_ACCESS_BIT
        == 0
    {
        return Err(no_driver(format_args!(
            "the context on {name} was made without robust access"
        )));
    }
    // Without it, the instance index could not include the first instance.
    if !gl.supported_extensions().contains("GL_ARB_shader_draw_parameters") {
        return Err(no_driver(format_args!("{name} lacks GL_ARB_shader_draw_parameters")));
    }
    Ok(())
}

pub(crate) unsafe fn adapter(gl: &glow::Context) -> Adapter {
    // SAFETY: the context is current.
    let [name, driver] =
        [glow::RENDERER, glow::VERSION].map(|name| unsafe { gl.get_parameter_string(name) });
    let kind = kind(&name);
    Adapter::new(Api::Gl, name, kind, driver)
}

/// OpenGL tells nothing of a GPU but its name. Zink's and Direct3D's have that of the one beneath.
fn kind(renderer: &str) -> AdapterKind {
    let has = |words: &[&str]| words.iter().any(|word| renderer.contains(word));
    if has(&["llvmpipe", "softpipe", "SwiftShader", "Basic Render Driver"]) {
        AdapterKind::Software
    } else if has(&["radeonsi, navi", "radeonsi, polaris"]) {
        // Mesa calls a card that it has no name for "AMD Radeon Graphics".
        AdapterKind::Discrete
    } else if has(&["Intel", "Radeon"]) && has(&["Graphics"]) && !has(&["Arc"]) {
        AdapterKind::Integrated
    } else if has(&["/PCIe", "GeForce", "Quadro", "Radeon RX", "Radeon Pro"]) {
        AdapterKind::Discrete
    } else {
        AdapterKind::Other
    }
}

pub(crate) unsafe fn info(gl: &glow::Context, adapter: Adapter, clamps_bias: bool) -> DeviceInfo {
    // SAFETY: the context is current.
    unsafe {
        let (limits, mut capabilities) = (limits(gl), Capabilities::all());
        capabilities.set(Capabilities::WIDE_LINES, limits.max_line_width > 1);
        capabilities.set(Capabilities::DEPTH_BIAS_CLAMP, clamps_bias);
        let formats = Format::ALL.iter().map(|&format| support(gl, format)).collect();
        DeviceInfo { adapter, capabilities, limits, formats, buffer_padding: 0 }
    }
}

unsafe fn limits(gl: &glow::Context) -> Limits {
    // SAFETY: the context is current, and OpenGL 4.5 knows each name with this many values.
    let least = |names: &[u32]| unsafe {
        let values = names.iter().map(|&name| gl.get_parameter_i64(name));
        values.min().map_or(0, |value| u32::try_from(value).unwrap_or(u32::MAX))
    };
    // SAFETY: as above.
    let axes =
        |name| [0, 1, 2].map(|axis| unsafe { gl.get_parameter_indexed_i32(name, axis) } as u32);
    let mut ours = Limits::PORTABLE;
    ours.max_resource_bytes = u32::MAX;
    ours.max_uniform_bytes = least(&[glow::MAX_UNIFORM_BLOCK_SIZE]) & !15;
    ours.max_storage_bytes = least(&[glow::MAX_SHADER_STORAGE_BLOCK_SIZE]);
    ours.max_texture_size =
        least(&[glow::MAX_TEXTURE_SIZE, glow::MAX_FRAMEBUFFER_WIDTH, glow::MAX_FRAMEBUFFER_HEIGHT]);
    ours.max_cube_size = least(&[glow::MAX_CUBE_MAP_TEXTURE_SIZE]).min(ours.max_texture_size);
    ours.max_volume_size = least(&[glow::MAX_3D_TEXTURE_SIZE]);
    ours.max_texture_layers =
        least(&[glow::MAX_ARRAY_TEXTURE_LAYERS, glow::MAX_FRAMEBUFFER_LAYERS]);
    ours.max_color_targets = least(&[glow::MAX_COLOR_ATTACHMENTS, glow::MAX_DRAW_BUFFERS]);
    ours.max_vertex_attributes = least(&[glow::MAX_VERTEX_ATTRIBS]);
    ours.max_vertex_stride = least(&[glow::MAX_VERTEX_ATTRIB_STRIDE]);
    ours.max_vertex_offset = least(&[glow::MAX_VERTEX_ATTRIB_RELATIVE_OFFSET]);
    // One location's worth goes to `gl_Position`.
    ours.max_varying_locations = least(&[
        glow::MAX_VERTEX_OUTPUT_COMPONENTS,
        glow::MAX_GEOMETRY_INPUT_COMPONENTS,
        glow::MAX_GEOMETRY_OUTPUT_COMPONENTS,
        glow::MAX_FRAGMENT_INPUT_COMPONENTS,
    ]) / 4
        - 1;
    ours.max_groups = MAX_GROUPS as u32 + 1;
    // Each field of a group takes a binding point, used or not. One is for `push` data.
    ours.max_bound_textures =
        least(&[glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS]).min(TEXTURE_UNITS as u32);
    ours.max_bound_uniform_buffers = least(&[glow::MAX_UNIFORM_BUFFER_BINDINGS]) - 1;
    ours.max_bound_storage_buffers = least(&[glow::MAX_SHADER_STORAGE_BUFFER_BINDINGS]);
    ours.max_bound_storage_images = least(&[glow::MAX_IMAGE_UNITS]);
    ours.max_textures = ours.max_bound_textures.min(least(&[
        glow::MAX_VERTEX_TEXTURE_IMAGE_UNITS,
        glow::MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
        glow::MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS,
        glow::MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
        glow::MAX_TEXTURE_IMAGE_UNITS,
        glow::MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
    ]));
    ours.max_uniform_buffers = least(&[
        glow::MAX_UNIFORM_BUFFER_BINDINGS,
        glow::MAX_VERTEX_UNIFORM_BLOCKS,
        glow::MAX_TESS_CONTROL_UNIFORM_BLOCKS,
        glow::MAX_TESS_EVALUATION_UNIFORM_BLOCKS,
        glow::MAX_GEOMETRY_UNIFORM_BLOCKS,
        glow::MAX_FRAGMENT_UNIFORM_BLOCKS,
        glow::MAX_COMPUTE_UNIFORM_BLOCKS,
    ]) - 1;
    // OpenGL promises storage only to these two stages. Linking refuses what another lacks.
    ours.max_storage_buffers = least(&[
        glow::MAX_SHADER_STORAGE_BUFFER_BINDINGS,
        glow::MAX_FRAGMENT_SHADER_STORAGE_BLOCKS,
        glow::MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
    ]);
    ours.max_storage_images = least(&[
        glow::MAX_IMAGE_UNITS,
        glow::MAX_FRAGMENT_IMAGE_UNIFORMS,
        glow::MAX_COMPUTE_IMAGE_UNIFORMS,
    ]);
    ours.max_samplers = u32::MAX;
    ours.max_geometry_vertices = least(&[glow::MAX_GEOMETRY_OUTPUT_VERTICES]);
    ours.max_geometry_components = least(&[glow::MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS]);
    ours.max_geometry_invocations = least(&[glow::MAX_GEOMETRY_SHADER_INVOCATIONS]);
    ours.max_patch_vertices = least(&[glow::MAX_PATCH_VERTICES]);
    ours.max_patch_components = least(&[glow::MAX_TESS_PATCH_COMPONENTS]);
    ours.max_tessellation_components = least(&[glow::MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS]);
    ours.max_workgroup_invocations = least(&[glow::MAX_COMPUTE_WORK_GROUP_INVOCATIONS]);
    ours.max_shared_bytes = least(&[glow::MAX_COMPUTE_SHARED_MEMORY_SIZE]);
    ours.max_indirect_draws = i32::MAX as u32;
    ours.max_workgroup_size = axes(glow::MAX_COMPUTE_WORK_GROUP_SIZE);
    ours.max_workgroups = axes(glow::MAX_COMPUTE_WORK_GROUP_COUNT);
    ours.uniform_alignment = least(&[glow::UNIFORM_BUFFER_OFFSET_ALIGNMENT]);
    ours.storage_alignment = least(&[glow::SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT]);
    let has = |name: &str| gl.supported_extensions().contains(name);
    if has("GL_ARB_texture_filter_anisotropic") || has("GL_EXT_texture_filter_anisotropic") {
        ours.max_anisotropy = least(&[glow::MAX_TEXTURE_MAX_ANISOTROPY]);
    }
    // SAFETY: as above.
    unsafe {
        // A forward-compatible context refuses wide lines, whatever its range says.
        if gl.get_parameter_i32(glow::CONTEXT_FLAGS) as u32
            & glow::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT
            == 0
        {
            let mut range = [1.0; 2];
            gl.get_parameter_f32_slice(glow::ALIASED_LINE_WIDTH_RANGE, &mut range);
            ours.max_line_width = range[1] as u32;
        }
    }
    ours
}

unsafe fn support(gl: &glow::Context, format: Format) -> FormatSupport {
    let internal = convert::format(format).internal;
    // SAFETY: the context is current. These queries take any format.
    let ask = |target, name, values: &mut [i32]| unsafe {
        gl.get_internal_format_i32_slice(target, internal, name, values)
    };
    let has = |name| {
        let mut value = [0];
        ask(glow::TEXTURE_2D, name, &mut value);
        value != [0]
    };
    if !has(glow::INTERNALFORMAT_SUPPORTED) {
        return FormatSupport::empty();
    }
    let (float, plain) =
        (format.scalar() == Scalar::F32, format.is_color() && !format.is_compressed());
    let target = !format.is_compressed() && has(glow::FRAMEBUFFER_RENDERABLE);
    let mut support = FormatSupport::SAMPLED;
    support.set(FormatSupport::FILTER, float);
    support.set(FormatSupport::TARGET, target);
    support.set(FormatSupport::BLEND | FormatSupport::GENERATE_MIPS, target && plain && float);
    // It lies in memory as RGBA. The core rules out the formats that GLSL has no name for.
    support.set(FormatSupport::STORAGE, format != Format::Bgra8Unorm);
    if target {
        let mut counts = [0; 16];
        ask(glow::TEXTURE_2D_MULTISAMPLE, glow::SAMPLES, &mut counts);
        let counts =
            counts.into_iter().map(|count| count as u32).filter(|count| count.is_power_of_two());
        support |= FormatSupport::from_sample_counts(counts.fold(0, |all, count| all | count));
    }
    support
}

#[test]
fn a_renderer_is_judged_by_its_name() {
    use AdapterKind::*;
    for (renderer, expected) in [
        ("llvmpipe (LLVM 15.0.6, 256 bits)", Software),
        ("zink Vulkan 1.4(llvmpipe (LLVM 19.1.7, 256 bits) (MESA_LLVMPIPE))", Software),
        ("D3D12 (Microsoft Basic Render Driver)", Software),
        ("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", Integrated),
        ("AMD Radeon RX Vega 11 Graphics (radeonsi, raven)", Integrated),
        ("NVIDIA GeForce RTX 4060 Laptop GPU/PCIe/SSE2", Discrete),
        ("Tesla T4/PCIe/SSE2", Discrete),
        ("AMD Radeon RX 6800 (radeonsi, navi21)", Discrete),
        ("AMD Radeon Graphics (radeonsi, navi31)", Discrete),
        // Intel gives this brand to both kinds.
        ("Intel(R) Arc(TM) A770 Graphics", Other),
        ("virgl", Other),
    ] {
        assert_eq!(kind(renderer), expected, "{renderer}");
    }
}

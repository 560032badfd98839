//! Pipelines.

use std::sync::Arc;

use ash::vk;
use lockstride_core::driver::{Graphics, PipelineInfo};
use lockstride_core::matching::Slot;
use lockstride_core::shader::{PUSH_CONSTANT_BYTES, ResourceKind, Route, Stages};
use lockstride_core::*;

use crate::convert::{self, During};
use crate::gpu::{Gpu, Owner};
use crate::group::Layout;
use crate::needs;
use crate::vertex::{VertexInput, attribute_description, binding_description};

pub(crate) struct Pipeline {
    pub(crate) owner: Owner<vk::Pipeline>,
    pub(crate) layout: Owner<vk::PipelineLayout>,
    pub(crate) point: vk::PipelineBindPoint,
    pub(crate) push_stages: vk::ShaderStageFlags,
    /// The program's groups, then the set of large `push` data if it has any.
    pub(crate) sets: Vec<Arc<Layout>>,
    /// Whether its draws may join in one multi-draw.
    pub(crate) merges: bool,
}

impl Pipeline {
    /// # Safety
    ///
    /// The core has checked `info`, and `cache` is null or this device's.
    pub(crate) unsafe fn of_program(
        gpu: &Arc<Gpu>,
        cache: vk::PipelineCache,
        push_layout: &Arc<Layout>,
        info: &PipelineInfo<'_>,
    ) -> Result<Self> {
        let interface = &info.shader.interface;
        // SAFETY: the core passes live layouts.
        let mut sets = Vec::from_iter(info.layouts.iter().map(|layout| unsafe { layout.share() }));
        check_fragment_outputs(gpu, info)?;
        let push_slot = Slot { set: sets.len() as u32, binding: 0 };
        if interface.push.route == Route::Uniform {
            sets.push(push_layout.clone());
        }
        needs::check(interface.needs, &gpu.physical.features, info.label)?;
        let slot = |number| {
            let Slot { set, binding } = info.slots.get(number).copied().unwrap_or(push_slot);
            [set, binding]
        };
        let code = info.shader.stages.iter();
        let code = Vec::from_iter(code.map(|code| (convert::stage(code.stage), code.words(slot))));
        let (readers, graphics) = (interface.push.stages, info.graphics.as_ref());
        let mut pipeline = Self::new(gpu, cache, sets, &code, readers, info.constants, graphics)?;
        pipeline.merges = gpu.multi_draw.is_some() && interface.lets_draws_merge();
        gpu.name(pipeline.owner.raw, info.label);
        Ok(pipeline)
    }

    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        cache: vk::PipelineCache,
        sets: Vec<Arc<Layout>>,
        code: &[(vk::ShaderStageFlags, Vec<u32>)],
        push_readers: Stages,
        constants: &[(u32, Value)],
        graphics: Option<&Graphics<'_>>,
    ) -> Result<Self> {
        // A driver updates each stage that is named, so only those that read them are. The size is
        // the same everywhere, and the vertex stage always named, so most layouts stay compatible.
        let push_stages =
            push_readers.iter().fold(code[0].0, |all, stage| all | convert::stage(stage));
        let push =
            [vk::PushConstantRange::default().stage_flags(push_stages).size(PUSH_CONSTANT_BYTES)];
        let set_layouts = Vec::from_iter(sets.iter().map(|set| set.owner.raw));
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&push);
        // SAFETY: the counts are within the device's limits.
        let layout = Owner::new(
            gpu,
            unsafe { gpu.create_pipeline_layout(&info, None) }.during("vkCreatePipelineLayout")?,
        );

        let modules = code.iter().map(|(_, words)| {
            // SAFETY: the core vouches for the code.
            let module = unsafe {
                gpu.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
            };
            Ok(Owner::new(gpu, module.during("vkCreateShaderModule")?))
        });
        let modules: Vec<_> = modules.collect::<Result<_>>()?;
        let (entries, data) = specialization(constants);
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let stages = Vec::from_iter(code.iter().zip(&modules).map(|((stage, _), module)| {
            let info =
                vk::PipelineShaderStageCreateInfo::default().stage(*stage).module(module.raw);
            info.name(c"main").specialization_info(&specialization)
        }));

        let (point, made) = match graphics {
            Some(graphics) => (
                vk::PipelineBindPoint::GRAPHICS,
                create_graphics(gpu, cache, layout.raw, &stages, graphics),
            ),
            None => {
                let info =
                    vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout.raw);
                // SAFETY: the layout has every binding of the code.
                let made = unsafe { gpu.create_compute_pipelines(cache, &[info], None) };
                (vk::PipelineBindPoint::COMPUTE, made)
            }
        };
        let raw = made.map_err(|(_, code)| code).during("creating a pipeline")?[0];
        Ok(Self { owner: Owner::new(gpu, raw), layout, point, push_stages, sets, merges: false })
    }
}

/// Vulkan has one limit for all that a fragment stage can write to.
fn check_fragment_outputs(gpu: &Gpu, info: &PipelineInfo<'_>) -> Result<()> {
    let Some(graphics) = &info.graphics else { return Ok(()) };
    let resources = info.shader.interface.resources.iter();
    let storage = resources
        .filter(|r| matches!(r.kind, ResourceKind::Storage { .. } | ResourceKind::Image { .. }));
    let count = storage.map(|resource| resource.count).sum::<u32>()
        + graphics.formats.colors().count() as u32;
    let most = gpu.physical.limits.max_fragment_combined_output_resources;
    if count > most {
        let message = format_args!(
            "pipeline {:?} has {count} targets, storage blocks and images; this device allows {most}",
            info.label
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(())
}

fn specialization(constants: &[(u32, Value)]) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let (mut entries, mut data) = (Vec::new(), Vec::new());
    for &(constant_id, value) in constants {
        let offset = data.len();
        match value {
            Value::Bool(value) => data.extend(u32::from(value).to_ne_bytes()),
            Value::I32(value) => data.extend(value.to_ne_bytes()),
            Value::U32(value) => data.extend(value.to_ne_bytes()),
            Value::F32(value) => data.extend(value.to_ne_bytes()),
            Value::F64(value) => data.extend(value.to_ne_bytes()),
        }
        entries.push(vk::SpecializationMapEntry {
            constant_id,
            offset: offset as u32,
            size: data.len() - offset,
        });
    }
    (entries, data)
}

fn create_graphics(
    gpu: &Gpu,
    cache: vk::PipelineCache,
    layout: vk::PipelineLayout,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    &Graphics { streams, attributes, formats, state }: &Graphics<'_>,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    let input = VertexInput {
        bindings: Vec::from_iter((0..).zip(streams).map(|(binding, &(stride, step))| {
            binding_description(
                binding,
                &lockstride_core::Layout { name: "", stride, step, attributes: &[] },
            )
        })),
        attributes: Vec::from_iter(attributes.iter().map(|input| {
            attribute_description(
                input.stream,
                &Attribute::new("", input.offset, input.format).at(input.location),
            )
        })),
    };
    let input = input.state();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(convert::topology(state.topology))
        .primitive_restart_enable(state.primitive_restart);
    // OpenGL's origin. With Vulkan's default, tessellated triangles would wind the other way.
    let mut origin = vk::PipelineTessellationDomainOriginStateCreateInfo::default()
        .domain_origin(vk::TessellationDomainOrigin::LOWER_LEFT);
    let patch = if let Topology::Patches(vertices) = state.topology { vertices } else { 1 };
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(patch)
        .push_next(&mut origin);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);

    let mut lines = vk::PipelineRasterizationLineStateCreateInfoEXT::default()
        .line_rasterization_mode(vk::LineRasterizationModeEXT::BRESENHAM);
    let mut rasterization = rasterization(state);
    // As OpenGL draws them: Bresenham's lines, but rectangles when multisampled.
    if gpu.physical.features.bresenham_lines && formats.samples() == 1 {
        rasterization = rasterization.push_next(&mut lines);
    }
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(formats.samples()))
        .alpha_to_coverage_enable(state.alpha_to_coverage);
    let depth_stencil = depth_stencil(state);
    let mut colors = Vec::from_iter(formats.colors().map(convert::format));
    // After a pipeline with no colour attachment, lavapipe blends every target as the first, for the
    // rest of the command buffer. One that is unused draws the same, and avoids that.
    if colors.is_empty() && gpu.is_lavapipe() {
        colors.push(vk::Format::UNDEFINED);
    }
    let blends =
        Vec::from_iter((0..colors.len()).map(|i| blend(state.blend[i], state.write_mask[i])));
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = [
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::STENCIL_REFERENCE,
        vk::DynamicState::BLEND_CONSTANTS,
    ];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let depth_if = |has: fn(Format) -> bool| {
        formats.depth().filter(|&f| has(f)).map_or(vk::Format::UNDEFINED, convert::format)
    };
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&colors)
        .depth_attachment_format(depth_if(Format::has_depth))
        .stencil_attachment_format(depth_if(Format::has_stencil));

    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering);
    if matches!(state.topology, Topology::Patches(_)) {
        info = info.tessellation_state(&tessellation);
    }
    // SAFETY: the core checked the state against the code, the formats and the device.
    unsafe { gpu.create_graphics_pipelines(cache, &[info], None) }
}

fn rasterization(state: &PipelineState) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    vk::PipelineRasterizationStateCreateInfo::default()
        .polygon_mode(if state.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
        .cull_mode(match state.cull {
            Cull::None => vk::CullModeFlags::NONE,
            Cull::Front => vk::CullModeFlags::FRONT,
            Cull::Back => vk::CullModeFlags::BACK,
        })
        .front_face(match state.front {
            Winding::CounterClockwise => vk::FrontFace::COUNTER_CLOCKWISE,
            Winding::Clockwise => vk::FrontFace::CLOCKWISE,
        })
        .depth_bias_enable(state.depth_bias != DepthBias::default())
        .depth_bias_constant_factor(state.depth_bias.constant)
        .depth_bias_slope_factor(state.depth_bias.slope)
        .depth_bias_clamp(state.depth_bias.clamp)
        .line_width(state.line_width as f32)
}

fn depth_stencil(
    PipelineState { depth, stencil, .. }: &PipelineState,
) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let face = |face: StencilFace| vk::StencilOpState {
        fail_op: convert::stencil_op(face.fail),
        pass_op: convert::stencil_op(face.pass),
        depth_fail_op: convert::stencil_op(face.depth_fail),
        compare_op: convert::compare(face.compare),
        compare_mask: stencil.read_mask.into(),
        write_mask: stencil.write_mask.into(),
        reference: 0,
    };
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(*depth != Depth::OFF)
        .depth_write_enable(depth.write)
        .depth_compare_op(convert::compare(depth.compare))
        .stencil_test_enable(*stencil != Stencil::OFF)
        .front(face(stencil.front))
        .back(face(stencil.back))
}

fn blend(blend: Option<Blend>, mask: Channels) -> vk::PipelineColorBlendAttachmentState {
    let mask = vk::ColorComponentFlags::from_raw(mask.bits().into());
    let state = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let Some(Blend { color, alpha }) = blend else { return state };
    state
        .blend_enable(true)
        .src_color_blend_factor(convert::factor(color.src))
        .dst_color_blend_factor(convert::factor(color.dst))
        .color_blend_op(convert::blend_op(color.op))
        .src_alpha_blend_factor(convert::factor(alpha.src))
        .dst_alpha_blend_factor(convert::factor(alpha.dst))
        .alpha_blend_op(convert::blend_op(alpha.op))
}

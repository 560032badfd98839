//! An engine on raw ash takes only the derive: `LAYOUT` becomes its pipeline's vertex input.
//!
//! Such an engine compiles its own shaders. The `.spv` files beside this one come from
//! `glslangValidator -V ../raw_scene/scene.vert ../raw_scene/scene.frag`.

mod gpu;
#[path = "../raw_scene/mod.rs"]
mod raw_scene;

use std::io::Cursor;
use std::process::ExitCode;

use ash::vk;
use bytemuck::cast_slice;
use gpu::{FORMAT, Gpu};
use lockstride::vk::VertexInput;
use raw_scene::{CORNERS, INSTANCES, Result, STREAMS, placements};

fn main() -> ExitCode {
    raw_scene::run(render)
}

fn render(size: [u32; 2]) -> Result<Vec<u8>> {
    let mut gpu = Gpu::new()?;
    let extent = vk::Extent2D { width: size[0], height: size[1] };
    let pipeline = pipeline(&mut gpu, extent)?;
    let (corners, _) = gpu.buffer(cast_slice(&CORNERS))?;
    let (placements, _) = gpu.buffer(cast_slice(&placements(size)))?;

    // SAFETY: the pipeline fits the target, and the draw stays inside the buffers.
    unsafe {
        gpu.render(extent, |device, commands| {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_bind_vertex_buffers(commands, 0, &[corners, placements], &[0, 0]);
            device.cmd_draw(commands, CORNERS.len() as u32, INSTANCES, 0, 0);
        })
    }
}

fn pipeline(gpu: &mut Gpu, extent: vk::Extent2D) -> Result<vk::Pipeline> {
    // These two lines are all that lockstride does here.
    let input = VertexInput::new(&STREAMS);
    let input = input.state();

    let stages = [
        stage(gpu, vk::ShaderStageFlags::VERTEX, include_bytes!("vert.spv"))?,
        stage(gpu, vk::ShaderStageFlags::FRAGMENT, include_bytes!("frag.spv"))?,
    ];
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    // A negative height makes +Y point up.
    let (width, height) = (extent.width as f32, extent.height as f32);
    let viewports = [vk::Viewport::default().y(height).width(width).height(-height).max_depth(1.0)];
    let scissors = [extent.into()];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let writes = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
    let mut targets =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);

    // SAFETY: the descriptions are complete and agree with the shaders.
    unsafe {
        let layout = gpu.device.create_pipeline_layout(&Default::default(), None)?;
        gpu.on_drop(move |device| device.destroy_pipeline_layout(layout, None));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut targets);
        let made = gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        let pipeline = made.map_err(|(_, error)| error)?[0];
        gpu.on_drop(move |device| device.destroy_pipeline(pipeline, None));
        Ok(pipeline)
    }
}

fn stage(
    gpu: &mut Gpu,
    stage: vk::ShaderStageFlags,
    spirv: &[u8],
) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
    let code = ash::util::read_spv(&mut Cursor::new(spirv))?;
    let info = vk::ShaderModuleCreateInfo::default().code(&code);
    // SAFETY: the code is glslang's output.
    unsafe {
        let module = gpu.device.create_shader_module(&info, None)?;
        gpu.on_drop(move |device| device.destroy_shader_module(module, None));
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }
}

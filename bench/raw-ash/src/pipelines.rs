//! Layouts, descriptor sets and pipelines.

use crate::device::{Device, FORMAT};
use ash::vk::{self, ShaderStageFlags as Stage};
use harness::{PerDraw, SIDE, Vertex};
use std::io::Cursor;

macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv"))
    };
}

pub const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: SIDE, height: SIDE },
};

/// Where a pipeline finds the per-draw data.
#[derive(Clone, Copy)]
pub enum Data {
    Pushed,
    Instanced,
}

/// A pipeline layout with one set, of one descriptor.
#[derive(Clone, Copy)]
pub struct Layout {
    pub pipeline: vk::PipelineLayout,
    pub set: vk::DescriptorSetLayout,
    pub descriptor: vk::DescriptorType,
}

impl Device {
    pub unsafe fn layout(
        &self,
        descriptor: vk::DescriptorType,
        stage: Stage,
        push: &[vk::PushConstantRange],
    ) -> Layout {
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(descriptor)
            .descriptor_count(1)
            .stage_flags(stage)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let sets = [self.raw.create_descriptor_set_layout(&info, None).unwrap()];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(push);
        let pipeline = self.raw.create_pipeline_layout(&info, None).unwrap();
        Layout { pipeline, set: sets[0], descriptor }
    }

    /// A pool, and all the unwritten sets that it holds.
    pub unsafe fn sets(
        &self,
        layout: Layout,
        count: usize,
    ) -> (vk::DescriptorPool, Vec<vk::DescriptorSet>) {
        let (layouts, count) = (vec![layout.set; count], count as u32);
        let sizes = [vk::DescriptorPoolSize { ty: layout.descriptor, descriptor_count: count }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        let pool = self.raw.create_descriptor_pool(&info, None).unwrap();
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        (pool, self.raw.allocate_descriptor_sets(&info).unwrap())
    }

    pub unsafe fn draw_pipeline(&self, layout: Layout, data: Data, tag: u8) -> vk::Pipeline {
        let (vertex, fragment, streams, locations): (&[u8], &[u8], _, _) = match data {
            Data::Pushed => (spirv!("draw.Vertex"), spirv!("draw.Fragment"), 1, 2),
            Data::Instanced => (spirv!("instanced.Vertex"), spirv!("instanced.Fragment"), 2, 6),
        };
        let tag = f32::from(tag).to_ne_bytes();
        let entries = [vk::SpecializationMapEntry::default().size(tag.len())];
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&tag);
        let stages = [
            self.stage(Stage::VERTEX, vertex),
            self.stage(Stage::FRAGMENT, fragment).specialization_info(&constants),
        ];
        let stream = |binding, stride, input_rate| vk::VertexInputBindingDescription {
            binding,
            stride: stride as u32,
            input_rate,
        };
        let bindings = [
            stream(0, size_of::<Vertex>(), vk::VertexInputRate::VERTEX),
            stream(1, size_of::<PerDraw>(), vk::VertexInputRate::INSTANCE),
        ];
        let attributes = [0, 1, 2, 3, 4, 5].map(|location| {
            let (binding, format, offset) = match location {
                0 | 1 => (0, vk::Format::R32G32_SFLOAT, location * 8),
                _ => (1, vk::Format::R32G32B32A32_SFLOAT, (location - 2) * 16),
            };
            vk::VertexInputAttributeDescription { location, binding, format, offset }
        });
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings[..streams])
            .vertex_attribute_descriptions(&attributes[..locations]);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports =
            [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let additive = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&additive);
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout.pipeline)
            .push_next(&mut rendering);
        self.raw.create_graphics_pipelines(Default::default(), &[info], None).unwrap()[0]
    }

    pub unsafe fn count_pipeline(&self, layout: Layout) -> vk::Pipeline {
        let stage = self.stage(Stage::COMPUTE, spirv!("count.Compute"));
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.pipeline);
        self.raw.create_compute_pipelines(Default::default(), &[info], None).unwrap()[0]
    }

    unsafe fn stage<'a>(
        &self,
        stage: Stage,
        spirv: &[u8],
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        let words = ash::util::read_spv(&mut Cursor::new(spirv)).unwrap();
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        let module = self.raw.create_shader_module(&info, None).unwrap();
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
    }
}

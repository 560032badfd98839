//! Vertex layouts as ash's descriptions.

use ash::vk;
use lockstride_core::vertex::join_streams;
use lockstride_core::{Attribute, Layout, Step};

/// Describes `stream` at `binding`.
pub const fn binding_description(
    binding: u32,
    stream: &Layout<'_>,
) -> vk::VertexInputBindingDescription {
    let input_rate = match stream.step {
        Step::Vertex => vk::VertexInputRate::VERTEX,
        Step::Instance => vk::VertexInputRate::INSTANCE,
    };
    vk::VertexInputBindingDescription { binding, stride: stream.stride, input_rate }
}

/// Describes `attribute` as read from `binding`.
pub const fn attribute_description(
    binding: u32,
    attribute: &Attribute<'_>,
) -> vk::VertexInputAttributeDescription {
    let Attribute { location, offset, format, .. } = *attribute;
    let format = vk::Format::from_raw(format.vk());
    vk::VertexInputAttributeDescription { location, binding, format, offset }
}

/// The vertex input of a Vulkan pipeline.
#[derive(Clone, Debug, Default)]
pub struct VertexInput {
    /// One for each stream.
    pub bindings: Vec<vk::VertexInputBindingDescription>,
    /// One for each attribute.
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
}

impl VertexInput {
    /// Describes `streams`, with stream `i` at binding `i`.
    pub fn new(streams: &[Layout<'_>]) -> Self {
        Self {
            bindings: (0..)
                .zip(streams)
                .map(|(i, stream)| binding_description(i, stream))
                .collect(),
            attributes: join_streams(streams).map(|(i, a)| attribute_description(i, &a)).collect(),
        }
    }

    /// What `vk::GraphicsPipelineCreateInfo::vertex_input_state` takes.
    pub fn state(&self) -> vk::PipelineVertexInputStateCreateInfo<'_> {
        vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.bindings)
            .vertex_attribute_descriptions(&self.attributes)
    }
}

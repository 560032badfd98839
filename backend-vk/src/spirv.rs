//! What is done to SPIR-V at run time: numbering its bindings, and finding what it needs.

use std::collections::HashMap;

use lockstride_core::matching::Slot;
use lockstride_core::{Error, ErrorKind, Result};

use crate::adapter::Features;

const HEADER_WORDS: usize = 5;
const OP_CAPABILITY: u32 = 17;
const OP_FUNCTION: u32 = 54;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const PUSH_CONSTANT: u32 = 9;
const BINDING: u32 = 33;
const DESCRIPTOR_SET: u32 = 34;

pub(crate) fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The opcode and first operand's position of each instruction before the first function.
fn declarations(words: &[u32]) -> impl Iterator<Item = (u32, usize)> {
    let next =
        |&at: &usize| Some(at + (words[at] >> 16).max(1) as usize).filter(|&at| at < words.len());
    std::iter::successors(Some(HEADER_WORDS), next)
        .map(|at| (words[at] & 0xFFFF, at + 1))
        .take_while(|&(opcode, _)| opcode != OP_FUNCTION)
}

/// Replaces placeholder number `i` with `slot(i)`.
pub(crate) fn bind(words: &mut [u32], slot: impl Fn(usize) -> Slot) {
    let decorations =
        Vec::from_iter(declarations(words).filter(|&(op, _)| op == OP_DECORATE).map(|(_, at)| at));
    let bindings = decorations.iter().filter(|&&at| words[at + 1] == BINDING);
    let slots: HashMap<_, _> =
        bindings.map(|&at| (words[at], slot(words[at + 2] as usize))).collect();
    for at in decorations {
        match (words[at + 1], slots.get(&words[at])) {
            (BINDING, Some(slot)) => words[at + 2] = slot.binding,
            (DESCRIPTOR_SET, Some(slot)) => words[at + 2] = slot.set,
            _ => {}
        }
    }
}

pub(crate) fn has_push_constants(words: &[u32]) -> bool {
    declarations(words).any(|(opcode, at)| opcode == OP_VARIABLE && words[at + 2] == PUSH_CONSTANT)
}

pub(crate) fn check_capabilities(words: &[u32], features: &Features, label: &str) -> Result<()> {
    let core = &features.core;
    for (_, at) in declarations(words).filter(|&(opcode, _)| opcode == OP_CAPABILITY) {
        let (has, feature) = match words[at] {
            // Matrix, Shader, ImageQuery, DerivativeControl and demotion are part of Vulkan 1.3.
            0 | 1 | 50 | 51 | 5379 => continue,
            2 => (core.geometry_shader, "geometryShader"),
            3 => (core.tessellation_shader, "tessellationShader"),
            10 => (core.shader_float64, "shaderFloat64"),
            11 => (core.shader_int64, "shaderInt64"),
            22 => (core.shader_int16, "shaderInt16"),
            23 | 24 => (
                core.shader_tessellation_and_geometry_point_size,
                "shaderTessellationAndGeometryPointSize",
            ),
            25 => (core.shader_image_gather_extended, "shaderImageGatherExtended"),
            28 => (
                core.shader_uniform_buffer_array_dynamic_indexing,
                "shaderUniformBufferArrayDynamicIndexing",
            ),
            29 => (
                core.shader_sampled_image_array_dynamic_indexing,
                "shaderSampledImageArrayDynamicIndexing",
            ),
            30 => (
                core.shader_storage_buffer_array_dynamic_indexing,
                "shaderStorageBufferArrayDynamicIndexing",
            ),
            31 => (
                core.shader_storage_image_array_dynamic_indexing,
                "shaderStorageImageArrayDynamicIndexing",
            ),
            32 => (core.shader_clip_distance, "shaderClipDistance"),
            33 => (core.shader_cull_distance, "shaderCullDistance"),
            34 | 45 => (core.image_cube_array, "imageCubeArray"),
            35 | 52 => (core.sample_rate_shading, "sampleRateShading"),
            49 => (core.shader_storage_image_extended_formats, "shaderStorageImageExtendedFormats"),
            55 => (
                core.shader_storage_image_read_without_format,
                "shaderStorageImageReadWithoutFormat",
            ),
            56 => (
                core.shader_storage_image_write_without_format,
                "shaderStorageImageWriteWithoutFormat",
            ),
            57 => (core.multi_viewport, "multiViewport"),
            69 => (features.output_layer.into(), "shaderOutputLayer"),
            4427 => (features.draw_parameters.into(), "shaderDrawParameters"),
            other => {
                let message = format_args!(
                    "pipeline {label:?} needs SPIR-V capability {other}, which lockstride does not enable"
                );
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        };
        if has == 0 {
            let message = format_args!(
                "pipeline {label:?} needs the feature {feature}, which this device lacks"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    }
    Ok(())
}

//! The device feature behind each need of a program's code.

use lockstride_core::shader::Need;
use lockstride_core::{Error, ErrorKind, Result};

use crate::adapter::Features;

pub(crate) fn check(needs: &[Need], features: &Features, label: &str) -> Result<()> {
    let mut wanted = needs.iter().map(|&need| feature(need, features));
    let Some((_, name)) = wanted.find(|&(has, _)| has == 0) else { return Ok(()) };
    let message =
        format_args!("pipeline {label:?} needs the feature {name}, which this device lacks");
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// Whether the device has the feature, and its name.
fn feature(need: Need, features: &Features) -> (u32, &'static str) {
    let core = &features.core;
    match need {
        Need::Geometry => (core.geometry_shader, "geometryShader"),
        Need::Tessellation | Need::Isolines | Need::PointMode => {
            (core.tessellation_shader, "tessellationShader")
        }
        Need::LatePointSize => (
            core.shader_tessellation_and_geometry_point_size,
            "shaderTessellationAndGeometryPointSize",
        ),
        Need::Float64 => (core.shader_float64, "shaderFloat64"),
        Need::GatherOffsets => (core.shader_image_gather_extended, "shaderImageGatherExtended"),
        Need::CubeArrays => (core.image_cube_array, "imageCubeArray"),
        Need::ExtendedImageFormats => {
            (core.shader_storage_image_extended_formats, "shaderStorageImageExtendedFormats")
        }
        Need::StoresWithoutFormat => {
            (core.shader_storage_image_write_without_format, "shaderStorageImageWriteWithoutFormat")
        }
        Need::ClipDistance => (core.shader_clip_distance, "shaderClipDistance"),
        Need::CullDistance => (core.shader_cull_distance, "shaderCullDistance"),
        Need::DrawParameters => (features.draw_parameters.into(), "shaderDrawParameters"),
        Need::ViewportIndex => (core.multi_viewport, "multiViewport"),
        Need::EarlyLayer => (features.output_layer.into(), "shaderOutputLayer"),
        Need::SampleShading | Need::InterpolationFunctions => {
            (core.sample_rate_shading, "sampleRateShading")
        }
    }
}

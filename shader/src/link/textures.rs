//! The kinds of samplers and storage images.

use lockstride_types::shader::ResourceKind;
use lockstride_types::{Dimension, Format};
use rspirv::spirv::{Dim, ImageFormat, Op};

use super::Unit;
use crate::spirv::Variable;

/// What a variable of an opaque type holds, or why it cannot be bound, to follow its name.
pub(super) fn kind(unit: &Unit, variable: Variable) -> Result<ResourceKind<'static>, String> {
    let module = &unit.module;
    let ty = module.innermost(variable.ty).0;
    let image = match module.op(ty) {
        Op::TypeSampledImage => module.operand(ty, 0),
        Op::TypeImage => ty,
        _ => return Err("has a type that needs a Vulkan-only feature".into()),
    };
    let operands = &module.global(image).operands;
    let [shadow, arrayed, multisampled, sampled] =
        [2, 3, 4, 5].map(|at| module.operand(image, at) == 1);
    let scalar = unit.scalar(module.operand(image, 0));
    let unsupported =
        |what, instead| Err(format!("is {what}, which is not supported: use {instead}"));
    let dimension = match (operands[1].unwrap_dim(), arrayed) {
        (Dim::Dim2D, false) => Dimension::D2,
        (Dim::Dim2D, true) => Dimension::D2Array,
        (Dim::DimCube, false) => Dimension::Cube,
        (Dim::DimCube, true) => Dimension::CubeArray,
        (Dim::Dim3D, _) => Dimension::D3,
        (Dim::Dim1D, _) => return unsupported("a 1D texture", "a 2D texture of one row"),
        (Dim::DimRect, _) => return unsupported("a rectangle texture", "a 2D texture"),
        (Dim::DimBuffer, _) => return unsupported("a texel buffer", "a storage block"),
        _ => {
            return Err("is an input attachment, which is a Vulkan-only feature: \
                        read a `sampler2D` with `texelFetch`"
                .into());
        }
    };
    match (sampled, image == ty) {
        (true, false) => Ok(ResourceKind::Sampled { dimension, scalar, shadow, multisampled }),
        (true, true) => {
            Err("is a texture apart from its sampler, which is a Vulkan-only feature: \
                             declare the two as one, such as a `sampler2D`"
                .into())
        }
        (false, _) if multisampled => {
            unsupported("a multisampled storage image", "a `sampler2DMS`")
        }
        (false, _) => Ok(ResourceKind::Image {
            dimension,
            scalar,
            format: format(operands[6].unwrap_image_format())?,
        }),
    }
}

fn format(format: ImageFormat) -> Result<Option<Format>, String> {
    use ImageFormat::*;
    Ok(Some(match format {
        Unknown => return Ok(None),
        R8 => Format::R8Unorm,
        R8Snorm => Format::R8Snorm,
        R8ui => Format::R8Uint,
        R8i => Format::R8Sint,
        Rg8 => Format::Rg8Unorm,
        Rg8Snorm => Format::Rg8Snorm,
        Rg8ui => Format::Rg8Uint,
        Rg8i => Format::Rg8Sint,
        Rgba8 => Format::Rgba8Unorm,
        Rgba8Snorm => Format::Rgba8Snorm,
        Rgba8ui => Format::Rgba8Uint,
        Rgba8i => Format::Rgba8Sint,
        R16 => Format::R16Unorm,
        R16ui => Format::R16Uint,
        R16i => Format::R16Sint,
        R16f => Format::R16Float,
        Rg16 => Format::Rg16Unorm,
        Rg16ui => Format::Rg16Uint,
        Rg16i => Format::Rg16Sint,
        Rg16f => Format::Rg16Float,
        Rgba16 => Format::Rgba16Unorm,
        Rgba16ui => Format::Rgba16Uint,
        Rgba16i => Format::Rgba16Sint,
        Rgba16f => Format::Rgba16Float,
        R32ui => Format::R32Uint,
        R32i => Format::R32Sint,
        R32f => Format::R32Float,
        Rg32ui => Format::Rg32Uint,
        Rg32i => Format::Rg32Sint,
        Rg32f => Format::Rg32Float,
        Rgba32ui => Format::Rgba32Uint,
        Rgba32i => Format::Rgba32Sint,
        Rgba32f => Format::Rgba32Float,
        Rgb10A2 => Format::Rgb10A2Unorm,
        R11fG11fB10f => Format::Rg11B10Float,
        _ => return Err(format!("has the format {format:?}, which no texture can have")),
    }))
}

//! lockstride's values as OpenGL's.

use lockstride_core::shader::Stage;
use lockstride_core::*;

/// How a format is stored, and how its texels travel.
pub(crate) struct GlFormat {
    pub(crate) internal: u32,
    pub(crate) channels: u32,
    pub(crate) ty: u32,
}

pub(crate) fn format(format: Format) -> GlFormat {
    use {Format::*, glow::*};
    let compressed = |internal| (internal, NONE, NONE);
    let (internal, channels, ty) = match format {
        R8Unorm => (R8, RED, UNSIGNED_BYTE),
        R8Snorm => (R8_SNORM, RED, BYTE),
        R8Uint => (R8UI, RED_INTEGER, UNSIGNED_BYTE),
        R8Sint => (R8I, RED_INTEGER, BYTE),
        Rg8Unorm => (RG8, RG, UNSIGNED_BYTE),
        Rg8Snorm => (RG8_SNORM, RG, BYTE),
        Rg8Uint => (RG8UI, RG_INTEGER, UNSIGNED_BYTE),
        Rg8Sint => (RG8I, RG_INTEGER, BYTE),
        Rgba8Unorm => (RGBA8, RGBA, UNSIGNED_BYTE),
        Rgba8Snorm => (RGBA8_SNORM, RGBA, BYTE),
        Rgba8Srgb => (SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE),
        Rgba8Uint => (RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE),
        Rgba8Sint => (RGBA8I, RGBA_INTEGER, BYTE),
        Bgra8Unorm => (RGBA8, BGRA, UNSIGNED_BYTE),
        Bgra8Srgb => (SRGB8_ALPHA8, BGRA, UNSIGNED_BYTE),
        R16Unorm => (R16, RED, UNSIGNED_SHORT),
        R16Uint => (R16UI, RED_INTEGER, UNSIGNED_SHORT),
        R16Sint => (R16I, RED_INTEGER, SHORT),
        R16Float => (R16F, RED, HALF_FLOAT),
        Rg16Unorm => (RG16, RG, UNSIGNED_SHORT),
        Rg16Uint => (RG16UI, RG_INTEGER, UNSIGNED_SHORT),
        Rg16Sint => (RG16I, RG_INTEGER, SHORT),
        Rg16Float => (RG16F, RG, HALF_FLOAT),
        Rgba16Unorm => (RGBA16, RGBA, UNSIGNED_SHORT),
        Rgba16Uint => (RGBA16UI, RGBA_INTEGER, UNSIGNED_SHORT),
        Rgba16Sint => (RGBA16I, RGBA_INTEGER, SHORT),
        Rgba16Float => (RGBA16F, RGBA, HALF_FLOAT),
        R32Uint => (R32UI, RED_INTEGER, UNSIGNED_INT),
        R32Sint => (R32I, RED_INTEGER, INT),
        R32Float => (R32F, RED, FLOAT),
        Rg32Uint => (RG32UI, RG_INTEGER, UNSIGNED_INT),
        Rg32Sint => (RG32I, RG_INTEGER, INT),
        Rg32Float => (RG32F, RG, FLOAT),
        Rgba32Uint => (RGBA32UI, RGBA_INTEGER, UNSIGNED_INT),
        Rgba32Sint => (RGBA32I, RGBA_INTEGER, INT),
        Rgba32Float => (RGBA32F, RGBA, FLOAT),
        Rgb10A2Unorm => (RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV),
        Rg11B10Float => (R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV),
        Depth16Unorm => (DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT),
        Depth32Float => (DEPTH_COMPONENT32F, DEPTH_COMPONENT, FLOAT),
        Depth32FloatStencil8 => (DEPTH32F_STENCIL8, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV),
        Stencil8 => (STENCIL_INDEX8, STENCIL_INDEX, UNSIGNED_BYTE),
        Bc1Unorm => compressed(COMPRESSED_RGBA_S3TC_DXT1_EXT),
        Bc1Srgb => compressed(COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT),
        Bc2Unorm => compressed(COMPRESSED_RGBA_S3TC_DXT3_EXT),
        Bc2Srgb => compressed(COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT),
        Bc3Unorm => compressed(COMPRESSED_RGBA_S3TC_DXT5_EXT),
        Bc3Srgb => compressed(COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT),
        Bc4Unorm => compressed(COMPRESSED_RED_RGTC1),
        Bc4Snorm => compressed(COMPRESSED_SIGNED_RED_RGTC1),
        Bc5Unorm => compressed(COMPRESSED_RG_RGTC2),
        Bc5Snorm => compressed(COMPRESSED_SIGNED_RG_RGTC2),
        Bc6hUfloat => compressed(COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT),
        Bc6hFloat => compressed(COMPRESSED_RGB_BPTC_SIGNED_FLOAT),
        Bc7Unorm => compressed(COMPRESSED_RGBA_BPTC_UNORM),
        Bc7Srgb => compressed(COMPRESSED_SRGB_ALPHA_BPTC_UNORM),
        _ => (NONE, NONE, NONE),
    };
    GlFormat { internal, channels, ty }
}

pub(crate) fn target(dimension: Dimension, samples: u32) -> u32 {
    match dimension {
        Dimension::D2 if samples > 1 => glow::TEXTURE_2D_MULTISAMPLE,
        Dimension::D2 => glow::TEXTURE_2D,
        Dimension::D2Array => glow::TEXTURE_2D_ARRAY,
        Dimension::Cube => glow::TEXTURE_CUBE_MAP,
        Dimension::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        Dimension::D3 => glow::TEXTURE_3D,
    }
}

pub(crate) fn stage(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex => glow::VERTEX_SHADER,
        Stage::TessControl => glow::TESS_CONTROL_SHADER,
        Stage::TessEval => glow::TESS_EVALUATION_SHADER,
        Stage::Geometry => glow::GEOMETRY_SHADER,
        Stage::Fragment => glow::FRAGMENT_SHADER,
        Stage::Compute => glow::COMPUTE_SHADER,
    }
}

#[inline]
pub(crate) fn index_type(ty: IndexType) -> u32 {
    match ty {
        IndexType::U8 => glow::UNSIGNED_BYTE,
        IndexType::U16 => glow::UNSIGNED_SHORT,
        IndexType::U32 => glow::UNSIGNED_INT,
    }
}

pub(crate) fn mode(topology: Topology) -> u32 {
    match topology {
        Topology::Points => glow::POINTS,
        Topology::Lines => glow::LINES,
        Topology::LineStrip | Topology::LineLoop => glow::LINE_STRIP,
        Topology::LinesAdjacency => glow::LINES_ADJACENCY,
        Topology::LineStripAdjacency => glow::LINE_STRIP_ADJACENCY,
        Topology::Triangles => glow::TRIANGLES,
        Topology::TriangleStrip => glow::TRIANGLE_STRIP,
        Topology::TriangleFan => glow::TRIANGLE_FAN,
        Topology::TrianglesAdjacency => glow::TRIANGLES_ADJACENCY,
        Topology::TriangleStripAdjacency => glow::TRIANGLE_STRIP_ADJACENCY,
        Topology::Patches(_) => glow::PATCHES,
    }
}

pub(crate) fn compare(compare: Compare) -> u32 {
    glow::NEVER + compare as u32
}

pub(crate) fn stencil_op(op: StencilOp) -> u32 {
    match op {
        StencilOp::Keep => glow::KEEP,
        StencilOp::Zero => glow::ZERO,
        StencilOp::Replace => glow::REPLACE,
        StencilOp::IncrementClamp => glow::INCR,
        StencilOp::DecrementClamp => glow::DECR,
        StencilOp::Invert => glow::INVERT,
        StencilOp::IncrementWrap => glow::INCR_WRAP,
        StencilOp::DecrementWrap => glow::DECR_WRAP,
    }
}

pub(crate) fn factor(factor: Factor) -> u32 {
    match factor {
        Factor::Zero => glow::ZERO,
        Factor::One => glow::ONE,
        Factor::Src => glow::SRC_COLOR,
        Factor::OneMinusSrc => glow::ONE_MINUS_SRC_COLOR,
        Factor::Dst => glow::DST_COLOR,
        Factor::OneMinusDst => glow::ONE_MINUS_DST_COLOR,
        Factor::SrcAlpha => glow::SRC_ALPHA,
        Factor::OneMinusSrcAlpha => glow::ONE_MINUS_SRC_ALPHA,
        Factor::DstAlpha => glow::DST_ALPHA,
        Factor::OneMinusDstAlpha => glow::ONE_MINUS_DST_ALPHA,
        Factor::Constant => glow::CONSTANT_COLOR,
        Factor::OneMinusConstant => glow::ONE_MINUS_CONSTANT_COLOR,
        Factor::SrcAlphaSaturated => glow::SRC_ALPHA_SATURATE,
    }
}

pub(crate) fn blend_op(op: BlendOp) -> u32 {
    match op {
        BlendOp::Add => glow::FUNC_ADD,
        BlendOp::Subtract => glow::FUNC_SUBTRACT,
        BlendOp::ReverseSubtract => glow::FUNC_REVERSE_SUBTRACT,
        BlendOp::Min => glow::MIN,
        BlendOp::Max => glow::MAX,
    }
}

/// The integer parameters of a sampler.
pub(crate) fn sampler(desc: &SamplerDesc) -> [(u32, u32); 7] {
    let [s, t, r] = desc.wrap.map(|wrap| match wrap {
        Wrap::Clamp => glow::CLAMP_TO_EDGE,
        Wrap::Repeat => glow::REPEAT,
        Wrap::Mirror => glow::MIRRORED_REPEAT,
        Wrap::Border => glow::CLAMP_TO_BORDER,
    });
    let minify = match (desc.minify, desc.mip) {
        (Filter::Nearest, Filter::Nearest) => glow::NEAREST_MIPMAP_NEAREST,
        (Filter::Nearest, Filter::Linear) => glow::NEAREST_MIPMAP_LINEAR,
        (Filter::Linear, Filter::Nearest) => glow::LINEAR_MIPMAP_NEAREST,
        (Filter::Linear, Filter::Linear) => glow::LINEAR_MIPMAP_LINEAR,
    };
    [
        (
            glow::TEXTURE_MAG_FILTER,
            if desc.magnify == Filter::Linear { glow::LINEAR } else { glow::NEAREST },
        ),
        (glow::TEXTURE_MIN_FILTER, minify),
        (glow::TEXTURE_WRAP_S, s),
        (glow::TEXTURE_WRAP_T, t),
        (glow::TEXTURE_WRAP_R, r),
        (
            glow::TEXTURE_COMPARE_MODE,
            desc.compare.map_or(glow::NONE, |_| glow::COMPARE_REF_TO_TEXTURE),
        ),
        (glow::TEXTURE_COMPARE_FUNC, compare(desc.compare.unwrap_or(Compare::Never))),
    ]
}

pub(crate) fn border(border: Border) -> [f32; 4] {
    match border {
        Border::Transparent => [0.0; 4],
        Border::Black => [0.0, 0.0, 0.0, 1.0],
        Border::White => [1.0; 4],
    }
}

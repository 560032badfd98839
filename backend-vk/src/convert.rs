//! lockstride's values as Vulkan's, and Vulkan's failures as lockstride's.

use std::ffi::CStr;

use ash::vk;
use lockstride_core::driver::Class;
use lockstride_core::shader::Stage;
use lockstride_core::*;

/// Names the call that gave a Vulkan result.
pub(crate) trait During<T> {
    fn during(self, call: &str) -> Result<T>;
}

impl<T> During<T> for Result<T, vk::Result> {
    #[inline]
    fn during(self, call: &str) -> Result<T> {
        use vk::Result as Code;
        self.map_err(|code| {
            let kind = match code {
                Code::ERROR_OUT_OF_HOST_MEMORY
                | Code::ERROR_OUT_OF_DEVICE_MEMORY
                | Code::ERROR_OUT_OF_POOL_MEMORY
                | Code::ERROR_TOO_MANY_OBJECTS => ErrorKind::OutOfMemory,
                Code::ERROR_DEVICE_LOST => ErrorKind::DeviceLost,
                Code::ERROR_SURFACE_LOST_KHR => ErrorKind::SurfaceLost,
                Code::ERROR_FORMAT_NOT_SUPPORTED => ErrorKind::Unsupported,
                _ => ErrorKind::Driver,
            };
            Error::new(kind, format_args!("{call} failed with {code:?}"))
        })
    }
}

/// Any text as C takes it, written to `room`.
pub(crate) fn c_str<'a>(text: &str, room: &'a mut String) -> &'a CStr {
    room.clear();
    room.extend(text.chars().map(|c| if c == '\0' { char::REPLACEMENT_CHARACTER } else { c }));
    room.push('\0');
    CStr::from_bytes_with_nul(room.as_bytes()).expect("the only NUL is at the end")
}

pub(crate) fn format(format: Format) -> vk::Format {
    use {Format::*, vk::Format as Vk};
    match format {
        R8Unorm => Vk::R8_UNORM,
        R8Snorm => Vk::R8_SNORM,
        R8Uint => Vk::R8_UINT,
        R8Sint => Vk::R8_SINT,
        Rg8Unorm => Vk::R8G8_UNORM,
        Rg8Snorm => Vk::R8G8_SNORM,
        Rg8Uint => Vk::R8G8_UINT,
        Rg8Sint => Vk::R8G8_SINT,
        Rgba8Unorm => Vk::R8G8B8A8_UNORM,
        Rgba8Snorm => Vk::R8G8B8A8_SNORM,
        Rgba8Srgb => Vk::R8G8B8A8_SRGB,
        Rgba8Uint => Vk::R8G8B8A8_UINT,
        Rgba8Sint => Vk::R8G8B8A8_SINT,
        Bgra8Unorm => Vk::B8G8R8A8_UNORM,
        Bgra8Srgb => Vk::B8G8R8A8_SRGB,
        R16Unorm => Vk::R16_UNORM,
        R16Uint => Vk::R16_UINT,
        R16Sint => Vk::R16_SINT,
        R16Float => Vk::R16_SFLOAT,
        Rg16Unorm => Vk::R16G16_UNORM,
        Rg16Uint => Vk::R16G16_UINT,
        Rg16Sint => Vk::R16G16_SINT,
        Rg16Float => Vk::R16G16_SFLOAT,
        Rgba16Unorm => Vk::R16G16B16A16_UNORM,
        Rgba16Uint => Vk::R16G16B16A16_UINT,
        Rgba16Sint => Vk::R16G16B16A16_SINT,
        Rgba16Float => Vk::R16G16B16A16_SFLOAT,
        R32Uint => Vk::R32_UINT,
        R32Sint => Vk::R32_SINT,
        R32Float => Vk::R32_SFLOAT,
        Rg32Uint => Vk::R32G32_UINT,
        Rg32Sint => Vk::R32G32_SINT,
        Rg32Float => Vk::R32G32_SFLOAT,
        Rgba32Uint => Vk::R32G32B32A32_UINT,
        Rgba32Sint => Vk::R32G32B32A32_SINT,
        Rgba32Float => Vk::R32G32B32A32_SFLOAT,
        Rgb10A2Unorm => Vk::A2B10G10R10_UNORM_PACK32,
        Rg11B10Float => Vk::B10G11R11_UFLOAT_PACK32,
        Depth16Unorm => Vk::D16_UNORM,
        Depth32Float => Vk::D32_SFLOAT,
        Depth32FloatStencil8 => Vk::D32_SFLOAT_S8_UINT,
        Stencil8 => Vk::S8_UINT,
        Bc1Unorm => Vk::BC1_RGBA_UNORM_BLOCK,
        Bc1Srgb => Vk::BC1_RGBA_SRGB_BLOCK,
        Bc2Unorm => Vk::BC2_UNORM_BLOCK,
        Bc2Srgb => Vk::BC2_SRGB_BLOCK,
        Bc3Unorm => Vk::BC3_UNORM_BLOCK,
        Bc3Srgb => Vk::BC3_SRGB_BLOCK,
        Bc4Unorm => Vk::BC4_UNORM_BLOCK,
        Bc4Snorm => Vk::BC4_SNORM_BLOCK,
        Bc5Unorm => Vk::BC5_UNORM_BLOCK,
        Bc5Snorm => Vk::BC5_SNORM_BLOCK,
        Bc6hUfloat => Vk::BC6H_UFLOAT_BLOCK,
        Bc6hFloat => Vk::BC6H_SFLOAT_BLOCK,
        Bc7Unorm => Vk::BC7_UNORM_BLOCK,
        Bc7Srgb => Vk::BC7_SRGB_BLOCK,
        _ => Vk::UNDEFINED,
    }
}

/// Every aspect that a format has.
pub(crate) fn aspects(format: Format) -> vk::ImageAspectFlags {
    use vk::ImageAspectFlags as Vk;
    match (format.has_depth(), format.has_stencil()) {
        (false, false) => Vk::COLOR,
        (true, false) => Vk::DEPTH,
        (false, true) => Vk::STENCIL,
        (true, true) => Vk::DEPTH | Vk::STENCIL,
    }
}

/// The one aspect that is sampled and read back.
pub(crate) fn aspect(aspect: Aspect) -> vk::ImageAspectFlags {
    match aspect {
        Aspect::Color => vk::ImageAspectFlags::COLOR,
        Aspect::Depth | Aspect::DepthStencil => vk::ImageAspectFlags::DEPTH,
        Aspect::Stencil => vk::ImageAspectFlags::STENCIL,
    }
}

pub(crate) fn image_usage(usage: Usage, format: Format) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Vk;
    let target =
        if format.is_color() { Vk::COLOR_ATTACHMENT } else { Vk::DEPTH_STENCIL_ATTACHMENT };
    [(Usage::SAMPLED, Vk::SAMPLED), (Usage::STORAGE, Vk::STORAGE), (Usage::TARGET, target)]
        .into_iter()
        .filter(|(ours, _)| usage.contains(*ours))
        .fold(Vk::TRANSFER_SRC | Vk::TRANSFER_DST, |all, (_, flag)| all | flag)
}

pub(crate) fn view_type(dimension: Dimension) -> vk::ImageViewType {
    match dimension {
        Dimension::D2 => vk::ImageViewType::TYPE_2D,
        Dimension::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
        Dimension::Cube => vk::ImageViewType::CUBE,
        Dimension::CubeArray => vk::ImageViewType::CUBE_ARRAY,
        Dimension::D3 => vk::ImageViewType::TYPE_3D,
    }
}

pub(crate) fn descriptor_type(class: Class) -> vk::DescriptorType {
    match class {
        Class::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        Class::Storage => vk::DescriptorType::STORAGE_BUFFER,
        Class::Sampled => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        Class::Image => vk::DescriptorType::STORAGE_IMAGE,
    }
}

pub(crate) fn stage(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessEval => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
    }
}

#[inline]
pub(crate) fn index_type(ty: IndexType) -> vk::IndexType {
    match ty {
        IndexType::U8 => vk::IndexType::UINT8_EXT,
        IndexType::U16 => vk::IndexType::UINT16,
        IndexType::U32 => vk::IndexType::UINT32,
    }
}

pub(crate) fn topology(topology: Topology) -> vk::PrimitiveTopology {
    use vk::PrimitiveTopology as Vk;
    match topology {
        Topology::Points => Vk::POINT_LIST,
        Topology::Lines => Vk::LINE_LIST,
        Topology::LineStrip | Topology::LineLoop => Vk::LINE_STRIP,
        Topology::LinesAdjacency => Vk::LINE_LIST_WITH_ADJACENCY,
        Topology::LineStripAdjacency => Vk::LINE_STRIP_WITH_ADJACENCY,
        Topology::Triangles => Vk::TRIANGLE_LIST,
        Topology::TriangleStrip => Vk::TRIANGLE_STRIP,
        Topology::TriangleFan => Vk::TRIANGLE_FAN,
        Topology::TrianglesAdjacency => Vk::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::TriangleStripAdjacency => Vk::TRIANGLE_STRIP_WITH_ADJACENCY,
        Topology::Patches(_) => Vk::PATCH_LIST,
    }
}

pub(crate) fn compare(compare: Compare) -> vk::CompareOp {
    vk::CompareOp::from_raw(compare as i32)
}

pub(crate) fn stencil_op(op: StencilOp) -> vk::StencilOp {
    match op {
        StencilOp::Keep => vk::StencilOp::KEEP,
        StencilOp::Zero => vk::StencilOp::ZERO,
        StencilOp::Replace => vk::StencilOp::REPLACE,
        StencilOp::IncrementClamp => vk::StencilOp::INCREMENT_AND_CLAMP,
        StencilOp::DecrementClamp => vk::StencilOp::DECREMENT_AND_CLAMP,
        StencilOp::Invert => vk::StencilOp::INVERT,
        StencilOp::IncrementWrap => vk::StencilOp::INCREMENT_AND_WRAP,
        StencilOp::DecrementWrap => vk::StencilOp::DECREMENT_AND_WRAP,
    }
}

pub(crate) fn factor(factor: Factor) -> vk::BlendFactor {
    use vk::BlendFactor as Vk;
    match factor {
        Factor::Zero => Vk::ZERO,
        Factor::One => Vk::ONE,
        Factor::Src => Vk::SRC_COLOR,
        Factor::OneMinusSrc => Vk::ONE_MINUS_SRC_COLOR,
        Factor::Dst => Vk::DST_COLOR,
        Factor::OneMinusDst => Vk::ONE_MINUS_DST_COLOR,
        Factor::SrcAlpha => Vk::SRC_ALPHA,
        Factor::OneMinusSrcAlpha => Vk::ONE_MINUS_SRC_ALPHA,
        Factor::DstAlpha => Vk::DST_ALPHA,
        Factor::OneMinusDstAlpha => Vk::ONE_MINUS_DST_ALPHA,
        Factor::Constant => Vk::CONSTANT_COLOR,
        Factor::OneMinusConstant => Vk::ONE_MINUS_CONSTANT_COLOR,
        Factor::SrcAlphaSaturated => Vk::SRC_ALPHA_SATURATE,
    }
}

pub(crate) fn blend_op(op: BlendOp) -> vk::BlendOp {
    match op {
        BlendOp::Add => vk::BlendOp::ADD,
        BlendOp::Subtract => vk::BlendOp::SUBTRACT,
        BlendOp::ReverseSubtract => vk::BlendOp::REVERSE_SUBTRACT,
        BlendOp::Min => vk::BlendOp::MIN,
        BlendOp::Max => vk::BlendOp::MAX,
    }
}

pub(crate) fn sampler(desc: &SamplerDesc) -> vk::SamplerCreateInfo<'static> {
    let filter =
        |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v, w] = desc.wrap.map(|wrap| match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    });
    vk::SamplerCreateInfo::default()
        .mag_filter(filter(desc.magnify))
        .min_filter(filter(desc.minify))
        .mipmap_mode(match desc.mip {
            Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
            Filter::Linear => vk::SamplerMipmapMode::LINEAR,
        })
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .border_color(match desc.border {
            Border::Transparent => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
            Border::Black => vk::BorderColor::FLOAT_OPAQUE_BLACK,
            Border::White => vk::BorderColor::FLOAT_OPAQUE_WHITE,
        })
        .anisotropy_enable(desc.anisotropy > 1)
        .max_anisotropy(desc.anisotropy as f32)
        .compare_enable(desc.compare.is_some())
        .compare_op(compare(desc.compare.unwrap_or(Compare::Never)))
        .min_lod(desc.lod[0])
        .max_lod(desc.lod[1])
}

pub(crate) fn load(load: Load) -> (vk::AttachmentLoadOp, vk::ClearValue) {
    let color = match load {
        Load::Keep => return (vk::AttachmentLoadOp::LOAD, vk::ClearValue::default()),
        Load::Discard => return (vk::AttachmentLoadOp::DONT_CARE, vk::ClearValue::default()),
        Load::DepthStencil(depth, stencil) => {
            let depth_stencil = vk::ClearDepthStencilValue { depth, stencil: stencil.into() };
            return (vk::AttachmentLoadOp::CLEAR, vk::ClearValue { depth_stencil });
        }
        Load::Color(float32) => vk::ClearColorValue { float32 },
        Load::Uint(uint32) => vk::ClearColorValue { uint32 },
        Load::Sint(int32) => vk::ClearColorValue { int32 },
    };
    (vk::AttachmentLoadOp::CLEAR, vk::ClearValue { color })
}

pub(crate) fn rect(Rect { origin: [x, y], size: [width, height] }: Rect) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: x as i32, y: y as i32 },
        extent: vk::Extent2D { width, height },
    }
}

/// A negative height puts +Y up.
pub(crate) fn viewport(rect: Rect) -> vk::Viewport {
    let ([x, y], [width, height]) = (rect.origin.map(|v| v as f32), rect.size.map(|v| v as f32));
    vk::Viewport { x, y: y + height, width, height: -height, min_depth: 0.0, max_depth: 1.0 }
}

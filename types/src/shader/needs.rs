//! What code may ask of a device, beyond what every device has.

/// A feature that a program's code uses. OpenGL 4.5 has each of them, in its core or as a common
/// extension, and a Vulkan device may lack any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    /// A geometry stage, or a built-in variable that comes with one.
    Geometry,
    /// Tessellation stages.
    Tessellation,
    /// Tessellated isolines.
    Isolines,
    /// Tessellation's `point_mode`.
    PointMode,
    /// `gl_PointSize` in a geometry or tessellation stage.
    LatePointSize,
    /// `double`.
    Float64,
    /// `textureGather` with offsets that are several, or not constant.
    GatherOffsets,
    /// Samplers or images of cube arrays.
    CubeArrays,
    /// Storage images of the less common formats.
    ExtendedImageFormats,
    /// Stores to an image that names no format.
    StoresWithoutFormat,
    /// `gl_ClipDistance`.
    ClipDistance,
    /// `gl_CullDistance`.
    CullDistance,
    /// `gl_DrawID`, `gl_BaseVertex` or `gl_BaseInstance`.
    DrawParameters,
    /// `gl_ViewportIndex`.
    ViewportIndex,
    /// `gl_Layer` before the geometry stage.
    EarlyLayer,
    /// Shading each sample.
    SampleShading,
    /// `interpolateAtCentroid`, `interpolateAtSample` or `interpolateAtOffset`.
    InterpolationFunctions,
}

impl Need {
    /// What the SPIR-V capability of this number needs. `None` if no program may have it.
    pub fn of_capability(number: u32) -> Option<&'static [Self]> {
        Some(match number {
            // Matrix, Shader, ImageQuery and DerivativeControl are part of Vulkan 1.3.
            0 | 1 | 50 | 51 => &[],
            2 => &[Self::Geometry],
            3 => &[Self::Tessellation],
            10 => &[Self::Float64],
            23 | 24 => &[Self::LatePointSize],
            25 => &[Self::GatherOffsets],
            32 => &[Self::ClipDistance],
            33 => &[Self::CullDistance],
            34 | 45 => &[Self::CubeArrays],
            35 => &[Self::SampleShading],
            49 => &[Self::ExtendedImageFormats],
            52 => &[Self::InterpolationFunctions],
            56 => &[Self::StoresWithoutFormat],
            57 => &[Self::ViewportIndex],
            69 => &[Self::EarlyLayer],
            4427 => &[Self::DrawParameters],
            _ => return None,
        })
    }
}

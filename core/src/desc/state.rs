//! The fixed stages of a graphics pipeline, as hashable values.

use lockstride_types::shader::Primitive;

use super::formats::MAX_COLOR_TARGETS;

/// Everything about a graphics pipeline but its code, inputs and formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PipelineState {
    /// How vertices form primitives.
    pub topology: Topology,
    /// Whether the largest index of its type starts a new strip or fan.
    pub primitive_restart: bool,
    /// Which triangles are dropped.
    pub cull: Cull,
    /// Which way the corners of a front face run.
    pub front: Winding,
    /// Whether triangles are drawn as their edges.
    pub wireframe: bool,
    /// The width of lines, in pixels.
    pub line_width: u32,
    /// The depth test, if there is a depth target.
    pub depth: Depth,
    /// What is added to the depth of triangles.
    pub depth_bias: DepthBias,
    /// The stencil test, if there is a stencil target.
    pub stencil: Stencil,
    /// Whether the first output's alpha decides how many samples are covered.
    pub alpha_to_coverage: bool,
    /// How each colour target is blended. `None` replaces it.
    pub blend: [Option<Blend>; MAX_COLOR_TARGETS],
    /// Which channels of each colour target are written.
    pub write_mask: [Channels; MAX_COLOR_TARGETS],
}

impl Default for PipelineState {
    /// Filled triangles, not culled or blended, nearest in front.
    fn default() -> Self {
        Self {
            topology: Topology::Triangles,
            primitive_restart: false,
            cull: Cull::None,
            front: Winding::CounterClockwise,
            wireframe: false,
            line_width: 1,
            depth: Depth::write(Compare::Less),
            depth_bias: DepthBias::default(),
            stencil: Stencil::OFF,
            alpha_to_coverage: false,
            blend: [None; MAX_COLOR_TARGETS],
            write_mask: [Channels::all(); MAX_COLOR_TARGETS],
        }
    }
}

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    /// One point for each vertex.
    Points,
    /// One line for each two.
    Lines,
    /// A line from each vertex to the next.
    LineStrip,
    /// A strip that returns to its first vertex. Direct draws without restart only.
    LineLoop,
    /// One line for each four: from the second to the third.
    LinesAdjacency,
    /// A strip with one more vertex at each end.
    LineStripAdjacency,
    /// One triangle for each three.
    Triangles,
    /// A triangle from each vertex and the two before it.
    TriangleStrip,
    /// A triangle from each vertex, the one before it and the first.
    TriangleFan,
    /// One triangle for each six: the even vertices.
    TrianglesAdjacency,
    /// A strip of the even vertices.
    TriangleStripAdjacency,
    /// Patches of this many vertices, for tessellation.
    Patches(u32),
}

impl Topology {
    /// What a geometry stage takes from it. `None` for patches.
    pub fn primitive(self) -> Option<Primitive> {
        Some(match self {
            Self::Points => Primitive::Points,
            Self::Lines | Self::LineStrip | Self::LineLoop => Primitive::Lines,
            Self::LinesAdjacency | Self::LineStripAdjacency => Primitive::LinesAdjacency,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => Primitive::Triangles,
            Self::TrianglesAdjacency | Self::TriangleStripAdjacency => {
                Primitive::TrianglesAdjacency
            }
            Self::Patches(_) => return None,
        })
    }
}

/// Which triangles are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cull {
    /// None.
    None,
    /// Those that face the viewer.
    Front,
    /// Those that face away.
    Back,
}

/// Which way corners run, as seen in the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Winding {
    CounterClockwise,
    Clockwise,
}

/// A test of a new value against a stored one.
// In the order of both APIs' enumerants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

/// A depth test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Depth {
    /// When a fragment passes.
    pub compare: Compare,
    /// Whether it then writes its depth.
    pub write: bool,
}

impl Depth {
    /// Every fragment passes, and none writes.
    pub const OFF: Self = Self::test(Compare::Always);

    /// Tests and writes.
    pub const fn write(compare: Compare) -> Self {
        Self { compare, write: true }
    }

    /// Tests only.
    pub const fn test(compare: Compare) -> Self {
        Self { compare, write: false }
    }
}

/// What is added to the depth of triangles. It compares and hashes by its bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct DepthBias {
    /// In units of the smallest step that the depth format resolves.
    pub constant: f32,
    /// Times the triangle's depth slope.
    pub slope: f32,
    /// The most that is added. Zero means no limit.
    pub clamp: f32,
}

impl DepthBias {
    fn key(&self) -> [u32; 3] {
        [self.constant, self.slope, self.clamp].map(f32::to_bits)
    }
}

by_key!(DepthBias);

/// A stencil test. Its reference value is set while drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// For front faces, lines and points.
    pub front: StencilFace,
    /// For back faces.
    pub back: StencilFace,
    /// The bits that are compared.
    pub read_mask: u8,
    /// The bits that are written.
    pub write_mask: u8,
}

impl Stencil {
    /// Every fragment passes, and none writes.
    pub const OFF: Self = Self::new(Compare::Always, StencilOp::Keep);

    /// Tests both faces with `compare`, and applies `pass` where both tests pass.
    pub const fn new(compare: Compare, pass: StencilOp) -> Self {
        let face =
            StencilFace { compare, pass, fail: StencilOp::Keep, depth_fail: StencilOp::Keep };
        Self { front: face, back: face, read_mask: 0xFF, write_mask: 0xFF }
    }
}

/// The stencil test of one side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// When the reference passes against the stored value.
    pub compare: Compare,
    /// What happens when this test and the depth test pass.
    pub pass: StencilOp,
    /// What happens when this test fails.
    pub fail: StencilOp,
    /// What happens when only the depth test fails.
    pub depth_fail: StencilOp,
}

/// What happens to a stencil value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in both specifications")]
pub enum StencilOp {
    Keep,
    Zero,
    Replace,
    IncrementClamp,
    DecrementClamp,
    Invert,
    IncrementWrap,
    DecrementWrap,
}

/// How a fragment is combined with a colour target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// For red, green and blue.
    pub color: Equation,
    /// For alpha.
    pub alpha: Equation,
}

impl Blend {
    /// Adds the fragment.
    pub const ADD: Self = Self::both(Equation::add(Factor::One, Factor::One));
    /// Lays a fragment with premultiplied alpha over the target.
    pub const PREMULTIPLIED: Self =
        Self::both(Equation::add(Factor::One, Factor::OneMinusSrcAlpha));
    /// Lays a fragment with straight alpha over the target.
    pub const ALPHA: Self = Self {
        color: Equation::add(Factor::SrcAlpha, Factor::OneMinusSrcAlpha),
        ..Self::PREMULTIPLIED
    };

    /// One equation for all four channels.
    pub const fn both(equation: Equation) -> Self {
        Self { color: equation, alpha: equation }
    }
}

/// `op(fragment * src, target * dst)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Equation {
    /// Scales the fragment.
    pub src: Factor,
    /// Scales the target.
    pub dst: Factor,
    /// Combines them.
    pub op: BlendOp,
}

impl Equation {
    /// `fragment * src + target * dst`.
    pub const fn add(src: Factor, dst: Factor) -> Self {
        Self { src, dst, op: BlendOp::Add }
    }
}

/// A blend factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in both specifications")]
pub enum Factor {
    Zero,
    One,
    Src,
    OneMinusSrc,
    Dst,
    OneMinusDst,
    SrcAlpha,
    OneMinusSrcAlpha,
    DstAlpha,
    OneMinusDstAlpha,
    Constant,
    OneMinusConstant,
    SrcAlphaSaturated,
}

/// How scaled colours are combined. `Min` and `Max` ignore the factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in both specifications")]
pub enum BlendOp {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

bitflags::bitflags! {
    /// Channels of a colour target.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Channels: u8 {
        /// Red.
        const R = 1;
        /// Green.
        const G = 2;
        /// Blue.
        const B = 4;
        /// Alpha.
        const A = 8;
    }
}

//! What a program reads and writes. Only what its code really uses is listed.

use super::{Member, Need, Origin, ResourceKind, Scalar, Sizes, Stages};

/// What a program reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct Interface<'a> {
    /// The inputs of the vertex stage.
    pub inputs: &'a [Input<'a>],
    /// The outputs of the fragment stage, one for each location.
    pub outputs: &'a [Output<'a>],
    /// Blocks, samplers and images, over all stages.
    pub resources: &'a [Resource<'a>],
    /// Push constants and loose uniforms, over all stages.
    pub push: Push<'a>,
    /// Specialization constants.
    pub constants: &'a [Constant<'a>],
    /// The sizes that those constants decide.
    pub sizes: Sizes<'a>,
    /// What the code asks of a device, in order and each once.
    pub needs: &'a [Need],
    /// The geometry stage, if any.
    pub geometry: Option<Geometry>,
    /// The tessellation stages, if any.
    pub tessellation: Option<Tessellation>,
    /// The compute stage, if any.
    pub workgroup: Option<Workgroup>,
    /// The most locations that any stage takes from, or passes to, another.
    pub varying_locations: u32,
    /// Whether the last stage before rasterisation writes `gl_PointSize`.
    pub writes_point_size: bool,
    /// The length of the `gl_ClipDistance` that it writes. OpenGL must enable that many.
    pub clip_distances: u32,
    /// Whether it reads `gl_DrawID`.
    pub reads_draw_id: bool,
    /// Whether any stage reads `gl_PrimitiveID` or `gl_PrimitiveIDIn`.
    pub reads_primitive_id: bool,
    /// Whether it reads `gl_BaseVertex`.
    pub reads_base_vertex: bool,
}

impl Interface<'_> {
    /// That of a program which reads and writes nothing.
    pub const NONE: Self = Self {
        inputs: &[],
        outputs: &[],
        resources: &[],
        push: Push::NONE,
        constants: &[],
        sizes: Sizes::NONE,
        needs: &[],
        geometry: None,
        tessellation: None,
        workgroup: None,
        varying_locations: 0,
        writes_point_size: false,
        clip_distances: 0,
        reads_draw_id: false,
        reads_primitive_id: false,
        reads_base_vertex: false,
    };

    /// Whether consecutive draws may become one multi-draw without the program noticing.
    pub fn lets_draws_merge(&self) -> bool {
        // The primitive count should start again in each draw, but Mesa's software drivers run on.
        !self.reads_draw_id && !self.reads_primitive_id
    }
}

/// An input of the vertex stage.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The variable's name.
    pub name: &'a str,
    /// Its first location in the compiled code.
    pub location: u32,
    /// Whether the source gave the location.
    pub located: bool,
    /// The type of a component.
    pub scalar: Scalar,
    /// The components of one column.
    pub components: u32,
    /// The columns of a matrix or the elements of an array; otherwise 1.
    pub columns: u32,
    /// Where it is declared.
    pub origin: Origin<'a>,
}

/// An output of the fragment stage.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    /// The variable's name.
    pub name: &'a str,
    /// The colour target that it goes to.
    pub location: u32,
    /// The type of a component.
    pub scalar: Scalar,
    /// 1 to 4.
    pub components: u32,
    /// Where it is declared.
    pub origin: Origin<'a>,
}

/// A block, sampler or image, or an array of one.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    /// The variable's name. Empty for a block without one.
    pub name: &'a str,
    /// The block's name. Empty for samplers and images.
    pub block_name: &'a str,
    /// What it holds.
    pub kind: ResourceKind<'a>,
    /// The length of an array; otherwise 1.
    pub count: u32,
    /// The stages whose code uses it.
    pub stages: Stages,
    /// Whether it is a storage block that the code stores to, or an image that is not `readonly`.
    pub writes: bool,
    /// Where it is declared.
    pub origin: Origin<'a>,
}

/// The one block, shared by all stages and both backends, that holds a program's `push` data.
#[derive(Clone, Copy, Debug)]
pub struct Push<'a> {
    /// A multiple of 16. Zero if the program has none.
    pub size: u32,
    /// Its members.
    pub members: &'a [Member<'a>],
    /// The members that have an initialiser, and so need no field.
    pub optional: &'a [&'a str],
    /// The block with those initialisers and zeros elsewhere. Empty if there are none.
    pub initial: &'a [u8],
    /// How the SPIR-V reads it.
    pub route: Route,
    /// The stages that read it.
    pub stages: Stages,
}

/// How SPIR-V reads `push` data. GLSL always reads a uniform block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The program has none.
    None,
    /// As push constants, which hold [`PUSH_CONSTANT_BYTES`](super::PUSH_CONSTANT_BYTES).
    Constants,
    /// As a uniform block, which takes one more set than the program has groups.
    Uniform,
}

impl Push<'_> {
    /// That of a program with no `push` data.
    pub const NONE: Self = Self {
        size: 0,
        members: &[],
        optional: &[],
        initial: &[],
        route: Route::None,
        stages: Stages::NONE,
    };
}

/// A specialization constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant<'a> {
    /// The constant's name.
    pub name: &'a str,
    /// Its `constant_id`.
    pub id: u32,
    /// Its type.
    pub scalar: Scalar,
}

/// What a topology or a stage hands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in GLSL")]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
}

/// The layout qualifiers of a geometry stage.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    /// What it takes.
    pub input: Primitive,
    /// What it emits: points, lines or triangles.
    pub output: Primitive,
    /// The most vertices that one invocation emits.
    pub max_vertices: u32,
    /// How often it runs for each primitive.
    pub invocations: u32,
    /// The components of one emitted vertex, built-in ones included.
    pub output_components: u32,
}

/// The layout qualifiers of the tessellation stages.
#[derive(Clone, Copy, Debug)]
pub struct Tessellation {
    /// The vertices of a patch after the control stage.
    pub patch_vertices: u32,
    /// What the tessellator makes: points, lines or triangles.
    pub output: Primitive,
    /// The 32-bit components of the control stage's `patch` outputs. As in both specifications, the
    /// tessellation levels are not counted.
    pub patch_components: u32,
    /// Those, and the components of every vertex that it writes.
    pub total_components: u32,
}

/// The layout qualifiers of a compute stage.
#[derive(Clone, Copy, Debug)]
pub struct Workgroup {
    /// `local_size_x`, `y` and `z`.
    pub size: [u32; 3],
    /// The specialization constant that replaces each size, if any.
    pub size_ids: [Option<u32>; 3],
    /// The size of its `shared` variables when no constant is set.
    pub shared_bytes: u32,
}

impl<'a> Resource<'a> {
    /// What it goes by: its variable's name, or its block's if there is no variable.
    pub const fn own_name(&self) -> &'a str {
        if self.name.is_empty() { self.block_name } else { self.name }
    }
}

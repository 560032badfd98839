//! What users may learn of a compiled program.

use crate::shader::{
    Constant, Input, Member, Output, OwnedShader, Primitive, Resource, Shader, Stage,
};

/// What a program reads and writes. Only what its code really uses is listed.
///
/// ```
/// # use lockstride::*;
/// program! {
///     struct Blur {
///         compute: inline r"#version 450
///             layout(local_size_x = 8, local_size_y = 4) in;
///             layout(r32f) writeonly uniform image2D result;
///             uniform float radius;
///             void main() { imageStore(result, ivec2(0), vec4(radius)); }",
///         push: dynamic,
///         bindings: dynamic,
///     }
/// }
///
/// let blur = Blur.reflect();
/// assert_eq!(blur.workgroup_size(), Some([8, 4, 1]));
/// assert_eq!((blur.resources()[0].name, blur.resources()[0].writes), ("result", true));
/// assert_eq!(format!("{} {}", blur.push()[0].ty, blur.push()[0].name), "float radius");
/// ```
#[derive(Clone, Debug)]
pub struct Reflection {
    /// Without its code.
    shader: OwnedShader,
    stages: Vec<Stage>,
}

impl Reflection {
    #[doc(hidden)]
    pub fn new(shader: &Shader<'_>) -> Self {
        let stages = shader.stages.iter().map(|code| code.stage).collect();
        Self { shader: OwnedShader::new(&Shader { stages: &[], ..*shader }), stages }
    }

    /// What messages call the program.
    pub fn name(&self) -> &str {
        self.shader.get().name
    }

    /// Its stages, in pipeline order.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The inputs of the vertex stage.
    pub fn inputs(&self) -> &[Input<'_>] {
        self.shader.get().interface.inputs
    }

    /// The outputs of the fragment stage, one for each location.
    pub fn outputs(&self) -> &[Output<'_>] {
        self.shader.get().interface.outputs
    }

    /// Its blocks, samplers and images.
    pub fn resources(&self) -> &[Resource<'_>] {
        self.shader.get().interface.resources
    }

    /// Its push constants and loose uniforms.
    pub fn push(&self) -> &[Member<'_>] {
        self.shader.get().interface.push.members
    }

    /// Its specialization constants.
    pub fn constants(&self) -> &[Constant<'_>] {
        self.shader.get().interface.constants
    }

    /// What its geometry stage takes, if it has one.
    pub fn geometry_input(&self) -> Option<Primitive> {
        self.shader.get().interface.geometry.map(|stage| stage.input)
    }

    /// The size of a compute program's workgroups, when no constant changes it.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        self.shader.get().interface.workgroup.map(|workgroup| workgroup.size)
    }
}

//! The programs, and the Rust types that they are checked against.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3, Vec4};
use lockstride::{Bindings, Block, Sampler2D, Shadow, Uniform, program};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block)]
pub(crate) struct Frame {
    pub(crate) world_to_clip: Mat4,
    pub(crate) clip_to_world: Mat4,
    pub(crate) world_to_light: Mat4,
    pub(crate) eye: Vec3,
    pub(crate) ground: f32,
    pub(crate) sun: Vec3,
    pub(crate) _pad: f32,
}

#[derive(Bindings)]
pub(crate) struct FrameBindings {
    pub(crate) frame: Uniform<Frame>,
    pub(crate) shadow_map: Sampler2D<Shadow>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block)]
pub(crate) struct Factors {
    pub(crate) base_color: Vec4,
    pub(crate) emissive: Vec3,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) alpha_cutoff: f32,
    /// One bit for each map that the material has.
    pub(crate) has_map: u32,
    /// One bit for each map that reads the second texture coordinates.
    pub(crate) second_uv: u32,
    pub(crate) blends: u32,
    pub(crate) _pad: u32,
}

#[derive(Bindings)]
pub(crate) struct MaterialBindings {
    pub(crate) material: Uniform<Factors>,
    pub(crate) base_color_map: Sampler2D,
    pub(crate) emissive_map: Sampler2D,
    pub(crate) metallic_roughness_map: Sampler2D,
    pub(crate) normal_map: Sampler2D,
    pub(crate) occlusion_map: Sampler2D,
}

#[derive(Block)]
pub(crate) struct Placement {
    pub(crate) model_to_world: Mat4,
    pub(crate) normal_to_world: Mat3,
    /// -1 if the transform mirrors, else 1.
    pub(crate) handedness: f32,
    pub(crate) triangles: bool,
}

#[derive(Block)]
pub(crate) struct CasterPlacement {
    pub(crate) model_to_light: Mat4,
}

#[derive(Bindings)]
pub(crate) struct ToneMapBindings {
    pub(crate) radiance: Sampler2D,
}

program! {
    pub(crate) struct Caster {
        vertex: "examples/viewer/shaders/caster.vert",
        fragment: "examples/viewer/shaders/caster.frag",
        input: dynamic,
        push: CasterPlacement,
        bindings: MaterialBindings,
    }
}

program! {
    pub(crate) struct Lit {
        vertex: "examples/viewer/shaders/lit.vert",
        fragment: "examples/viewer/shaders/lit.frag",
        input: dynamic,
        push: Placement,
        bindings: (FrameBindings, MaterialBindings),
    }
}

program! {
    pub(crate) struct Backdrop {
        vertex: "examples/common/screen.vert",
        fragment: "examples/viewer/shaders/backdrop.frag",
        bindings: FrameBindings,
    }
}

program! {
    pub(crate) struct ToneMap {
        vertex: "examples/common/screen.vert",
        fragment: "examples/viewer/shaders/tone_map.frag",
        bindings: ToneMapBindings,
    }
}

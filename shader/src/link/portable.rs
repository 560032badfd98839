//! Refusing what one of the two APIs cannot do.

use lockstride_types::shader::Need;
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::{Unit, resources, textures};
use crate::error::Mistakes;
use crate::spirv::Variable;

/// How a message on a feature that OpenGL lacks begins.
pub(crate) const VULKAN_ONLY: &str = "this needs a Vulkan-only feature, which OpenGL 4.5 lacks";

/// Extensions that OpenGL 4.5 lacks, and that may leave no capability in SPIR-V to tell by.
const UNMARKED: &[&str] = &[
    "GL_EXT_null_initializer",
    "GL_EXT_texture_offset_non_const",
    "GL_KHR_compute_shader_derivatives",
    "GL_NV_compute_shader_derivatives",
];

/// One GLSL feature can take many of SPIR-V's, so this reports resources or else one capability.
pub(super) fn check(unit: &Unit, mistakes: &mut Mistakes) {
    let variables = unit.variables(resources::CLASSES).into_iter();
    let mut refusals: Vec<String> =
        variables.filter_map(|variable| resource(unit, variable)).collect();
    if refusals.is_empty() {
        refusals.extend(feature(unit).map(|why| format!("{}: {why}", unit.file)));
    }
    refusals.into_iter().for_each(|text| mistakes.add(unit.stage, text));
}

fn resource(unit: &Unit, variable: Variable) -> Option<String> {
    let module = &unit.module;
    let (inner, dimensions) = module.innermost(variable.ty);
    let mut name = unit.block_name(variable).unwrap_or(module.name(variable.id));
    let mut place = unit.place(variable);
    let why = if name.starts_with("gl_AtomicCounter") {
        name = module.name((inner, 0));
        place = unit.place_of(unit.global(name));
        "is an `atomic_uint`, which Vulkan lacks: use `atomicAdd` on a storage block".into()
    } else if module.op(variable.ty) == Op::TypeRuntimeArray {
        "is an array with no length, which is a Vulkan-only feature".into()
    } else if dimensions > 1 {
        "is an array of arrays of resources, which Vulkan lacks".into()
    } else if variable.class != StorageClass::UniformConstant || module.op(inner) == Op::TypeSampler
    {
        // A lone sampler is of no use without a lone texture, and that is reported.
        return None;
    } else if !module.has(variable.id, Decoration::Binding) {
        // glslang makes up a variable when it cannot tell which sampler an expression means.
        return Some(format!(
            "{}: a sampler is picked from an array parameter, or from a struct by an index that \
             is not constant: declare a uniform array of samplers, and index that",
            unit.file
        ));
    } else {
        textures::kind(unit, variable).err()?
    };
    Some(format!("{place}: `{name}` {why}"))
}

fn feature(unit: &Unit) -> Option<String> {
    let module = &unit.module;
    if module.mode(ExecutionMode::PixelCenterInteger).is_some() {
        return Some("Vulkan has no `pixel_center_integer`: use `floor(gl_FragCoord.xy)`".into());
    }
    let is_refused = |&capability: &Capability| Need::of_capability(capability as u32).is_none();
    Some(match module.capabilities().find(is_refused) {
        Some(Capability::TransformFeedback | Capability::GeometryStreams) => {
            "transform feedback and vertex streams are not supported".into()
        }
        Some(capability) => format!("{VULKAN_ONLY}: the SPIR-V capability {capability:?}"),
        None => {
            let unmarked = module.source_extensions().filter(|name| UNMARKED.contains(name));
            format!("{VULKAN_ONLY}: the extension {}", module.extensions().chain(unmarked).next()?)
        }
    })
}

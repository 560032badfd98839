//! Refusing what one of the two APIs cannot do.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::{Unit, textures};
use crate::error::Mistakes;

/// Reports the first thing of each kind, since one GLSL feature can take many of SPIR-V's.
pub(super) fn check(unit: &Unit, mistakes: &mut Mistakes) {
    let module = &unit.module;
    let mut refused = false;
    for variable in unit.variables(&[
        StorageClass::UniformConstant,
        StorageClass::StorageBuffer,
        StorageClass::Uniform,
    ]) {
        let is_texture = variable.class == StorageClass::UniformConstant;
        let why = if unit
            .block_name(variable)
            .is_some_and(|name| name.starts_with("gl_AtomicCounter"))
        {
            let name = module.name((variable.ty, 0));
            let place = unit.place_of(unit.global(name));
            mistakes.add(unit.stage, format!(
                "{place}: `{name}` is an `atomic_uint`, which Vulkan lacks: use `atomicAdd` on a storage block"
            ));
            continue;
        } else if module.op(variable.ty) == Op::TypeRuntimeArray {
            "is an array with no length, which is a Vulkan-only feature".to_owned()
        } else if module.innermost(variable.ty).1 > 1 {
            "is an array of arrays of resources, which Vulkan lacks".to_owned()
        } else if is_texture && let Err(why) = textures::kind(unit, variable) {
            why
        } else {
            continue;
        };
        refused = true;
        // The texture that it goes with is reported.
        if module.op(module.innermost(variable.ty).0) != Op::TypeSampler {
            let name = unit.block_name(variable).unwrap_or(module.name(variable.id));
            mistakes.add(unit.stage, format!("{}: `{name}` {why}", unit.place(variable)));
        }
    }
    if !refused && let Some(why) = feature(unit).or_else(|| array_length(unit)) {
        mistakes.add(unit.stage, format!("{}: {why}", unit.file));
    }
}

fn feature(unit: &Unit) -> Option<String> {
    use Capability::*;
    let module = &unit.module;
    if module.mode(ExecutionMode::PixelCenterInteger).is_some() {
        return Some("Vulkan has no `pixel_center_integer`: use `floor(gl_FragCoord.xy)`".into());
    }
    let feature = match module.capabilities().find(|&capability| !is_portable(capability)) {
        Some(TransformFeedback | GeometryStreams) => {
            return Some("transform feedback and vertex streams are not supported".into());
        }
        Some(capability) => format!("capability {capability:?}"),
        None => format!("extension {}", module.extensions().next()?),
    };
    Some(format!("this needs a Vulkan-only feature, which OpenGL 4.5 lacks: the SPIR-V {feature}"))
}

fn is_portable(capability: Capability) -> bool {
    use Capability::*;
    let stages = [Shader, Matrix, Geometry, GeometryPointSize, Tessellation, TessellationPointSize];
    let images = [
        ImageGatherExtended,
        ImageQuery,
        ImageCubeArray,
        SampledCubeArray,
        StorageImageExtendedFormats,
        StorageImageWriteWithoutFormat,
    ];
    let built_ins = [
        ClipDistance,
        CullDistance,
        DrawParameters,
        MultiViewport,
        SampleRateShading,
        ShaderLayer,
        ShaderViewportIndex,
    ];
    let arithmetic = [DerivativeControl, Float64, InterpolationFunction];
    [&stages[..], &images, &built_ins, &arithmetic].iter().any(|group| group.contains(&capability))
}

/// Rust's side is checked against the lengths of buffer arrays, so they must be known.
fn array_length(unit: &Unit) -> Option<String> {
    let module = &unit.module;
    let mut arrays = module.globals().iter().filter(|global| global.class.opcode == Op::TypeArray);
    let unknown = arrays.any(|array| {
        array.result_id.is_some_and(|id| module.has(id, Decoration::ArrayStride))
            && Operand::id_ref_any(&array.operands[1])
                .and_then(|len| module.evaluate(len))
                .is_none()
    });
    unknown.then(|| {
        "the length of an array in a block is too complex a specialization expression".into()
    })
}

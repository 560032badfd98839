//! From linked SPIR-V to GLSL 450 for OpenGL.
//!
//! What SPIR-V can express is edited there. The rest depends on the text that SPIRV-Cross writes,
//! so its version is pinned, and text that is not as expected is an error.

use lockstride_types::shader::{Code, Stage};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::targets::Glsl;
use spirv_cross2::{Compiler, SpirvCrossError};

use crate::link::{Unit, VULKAN_ONLY};
use crate::spirv::Module;

/// Gives the code without its `#version` line. With `flip`, it negates `gl_Position.y`.
/// `previous` is the stage before it.
pub(crate) fn translate(
    unit: &Unit,
    push_binding: u32,
    flip: bool,
    previous: Option<&Code<'_>>,
) -> Result<String, String> {
    let (mut module, stage) = (unit.module.clone(), unit.stage);
    module.sweep();
    let bindings = bind(&mut module, stage, push_binding);
    module.split_array_loads();
    if stage == Stage::TessControl {
        module.store_levels_at_fixed_indices();
    } else if stage == Stage::Geometry && flip {
        module.flip_emitted_vertices().ok_or_else(|| missing("`gl_Position`"))?;
    }

    let inputs = previous.and_then(|code| redeclared_control_outputs(code.glsl));
    let glsl = cross(module, flip && stage != Stage::Geometry, inputs);
    let glsl = glsl.map_err(|why| format!("{VULKAN_ONLY}: {why}"))?;
    let distances = unit.written(BuiltIn::ClipDistance) + unit.written(BuiltIn::CullDistance);
    if stage == Stage::TessControl && distances > 0 {
        redeclared_control_outputs(&glsl).ok_or_else(|| missing("`gl_out`"))?;
    }
    let body = glsl.strip_prefix("#version 450\n").ok_or_else(|| missing("`#version 450`"))?;
    with_binding_macros(body, bindings)
}

fn missing(what: &str) -> String {
    format!("the code for OpenGL lacks {what}, which is a bug in lockstride")
}

/// `inputs` are the members of `gl_in`, if it must be redeclared.
fn cross(module: Module, flip: bool, inputs: Option<&str>) -> Result<String, SpirvCrossError> {
    let words = module.assemble();
    let mut compiler = Compiler::<Glsl>::new(spirv_cross2::Module::from_words(&words))?;
    let mut options = Glsl::options();
    options.emit_push_constant_as_uniform_buffer = true;
    options.support_nonzero_base_instance = true;
    options.common.flip_vertex_y = flip;
    if let Some(members) = inputs {
        compiler.add_header_line(format!("in gl_PerVertex{members}}} gl_in[];"))?;
    }
    Ok(compiler.compile(&options)?.as_ref().to_owned())
}

/// SPIRV-Cross redeclares `gl_out` to size its clip distances, and OpenGL then wants the next stage's
/// `gl_in` to be declared alike. This gives the block's text up to its closing brace.
fn redeclared_control_outputs(glsl: &str) -> Option<&str> {
    let block = glsl.split_once("\nout gl_PerVertex")?.1;
    Some(block.split_once("} gl_out[")?.0)
}

/// OpenGL wants whatever has one name in two stages to be declared alike, so each stage's resources
/// get names of their own. Their bindings tie them together. It gives how many there are.
///
/// A block's instance name should not matter. But Mesa 25.0 moves reads to the next stage, takes a
/// block there with the same instance name for the same block, and crashes if its members differ.
fn bind(module: &mut Module, stage: Stage, push_binding: u32) -> usize {
    let mut count = 0;
    for variable in module.variables() {
        if variable.class == StorageClass::PushConstant {
            module.decorate(variable.id, Decoration::Binding, push_binding);
        }
        if let Some(binding) = module.value(variable.id, Decoration::Binding) {
            count += 1;
            let block = module.innermost(variable.ty).0;
            let block = module.has(block, Decoration::Block).then_some(block);
            for named in block.into_iter().chain([variable.id]) {
                module.rename(named, format!("{stage:?}{binding}_{}", module.name(named)));
            }
        }
    }
    count
}

/// Turns each of `count` binding numbers into a macro, which SPIR-V cannot express.
fn with_binding_macros(glsl: &str, count: usize) -> Result<String, String> {
    let (mut text, mut found) = (String::new(), 0);
    for line in glsl.split_inclusive('\n') {
        match line.split_once("binding = ").filter(|_| line.starts_with("layout(")) {
            Some((before, after)) => {
                text.extend([before, "binding = LOCKSTRIDE_BINDING_", after]);
                found += 1;
            }
            None => text += line,
        }
    }
    if found == count { Ok(text) } else { Err(missing("one `binding` for each resource")) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_binding_that_is_spelled_otherwise_is_an_error() {
        let patch = |line| super::with_binding_macros(line, 1);
        assert_eq!(
            patch("layout(binding = 2) a;").unwrap(),
            "layout(binding = LOCKSTRIDE_BINDING_2) a;"
        );
        assert!(patch("layout(binding=2) a;").is_err());
    }
}

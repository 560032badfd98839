//! From linked SPIR-V to GLSL 450 for OpenGL.

use lockstride_types::shader::{Code, Stage};
use rspirv::spirv::{Decoration, StorageClass};
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::targets::Glsl;
use spirv_cross2::{Compiler, SpirvCrossError};

use crate::spirv::Module;

/// SPIRV-Cross would flip a geometry stage only at the end of `main`. Putting the position back
/// serves code that changes it a little for the next vertex.
const EMIT_FLIPPED: &str = "
void lockstride_emit_vertex()
{
    vec4 position = gl_Position;
    gl_Position.y = -position.y;
    EmitVertex();
    gl_Position = position;
}
";

/// Gives the code without its `#version` line. With `flip`, it negates `gl_Position.y`.
/// `previous` is the stage before it.
pub(crate) fn translate(
    mut module: Module,
    stage: Stage,
    push_binding: u32,
    flip: bool,
    previous: Option<&Code<'_>>,
) -> Result<String, SpirvCrossError> {
    bind(&mut module, stage, push_binding);
    module.split_array_loads();
    let words = module.assemble();
    let mut compiler = Compiler::<Glsl>::new(spirv_cross2::Module::from_words(&words))?;
    let mut options = Glsl::options();
    options.emit_push_constant_as_uniform_buffer = true;
    options.support_nonzero_base_instance = true;
    options.common.flip_vertex_y = flip && stage != Stage::Geometry;
    let flip_each_vertex = flip && stage == Stage::Geometry;
    if flip_each_vertex {
        compiler.add_header_line("void lockstride_emit_vertex();")?;
    }
    if let Some(members) = previous.and_then(redeclared_control_outputs) {
        compiler.add_header_line(format!("in gl_PerVertex{members}}} gl_in[];"))?;
    }

    let code = compiler.compile(&options)?;
    let mut glsl: String =
        code.as_ref().split_inclusive('\n').skip(1).map(with_binding_macro).collect();
    if stage == Stage::TessControl {
        let line = |line: &str| with_constant_level_index(line).unwrap_or_else(|| line.into());
        glsl = glsl.split_inclusive('\n').map(line).collect();
    }
    if flip_each_vertex {
        glsl = glsl.replace(" EmitVertex()", " lockstride_emit_vertex()") + EMIT_FLIPPED;
    }
    Ok(glsl)
}

/// SPIRV-Cross redeclares `gl_out` to size its clip distances, and OpenGL then wants the next stage's
/// `gl_in` to be declared alike. This gives the block's text up to its closing brace.
fn redeclared_control_outputs<'a>(code: &Code<'a>) -> Option<&'a str> {
    let block = code.glsl.split_once("\nout gl_PerVertex")?.1;
    Some(block.split_once("} gl_out[")?.0)
}

/// OpenGL wants whatever has one name in two stages to be declared alike, so each stage's resources
/// get names of their own. Their bindings tie them together.
///
/// A block's instance name should not matter. But Mesa 25.0 moves reads to the next stage, takes a
/// block there with the same instance name for the same block, and crashes if its members differ.
fn bind(module: &mut Module, stage: Stage, push_binding: u32) {
    for variable in module.variables() {
        if variable.class == StorageClass::PushConstant {
            module.decorate(variable.id, Decoration::Binding, push_binding);
        }
        if let Some(binding) = module.value(variable.id, Decoration::Binding) {
            let block = module.innermost(variable.ty).0;
            let block = module.has(block, Decoration::Block).then_some(block);
            for named in block.into_iter().chain([variable.id]) {
                module.rename(named, format!("{stage:?}{binding}_{}", module.name(named)));
            }
        }
    }
}

/// Mesa 22.3 loses stores such as `gl_TessLevelOuter[gl_InvocationID] = level`, and with them the
/// patch. This gives each index a store of its own.
fn with_constant_level_index(line: &str) -> Option<String> {
    let (array, rest) = line.trim().split_once('[')?;
    let len = match array {
        "gl_TessLevelOuter" => 4,
        "gl_TessLevelInner" => 2,
        _ => return None,
    };
    let (index, value) = rest.split_once("] = ")?;
    let cases = (0..len).map(|at| format!("case {at}: {array}[{at}] = {value} break; "));
    let varies = index.parse::<u32>().is_err();
    varies.then(|| format!("switch (int({index})) {{ {}}}\n", String::from_iter(cases)))
}

fn with_binding_macro(line: &str) -> String {
    if line.starts_with("layout(") {
        line.replacen("binding = ", "binding = LOCKSTRIDE_BINDING_", 1)
    } else {
        line.to_owned()
    }
}

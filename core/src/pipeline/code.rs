//! The few facts that a device must check and that a program's interface does not record.
//!
//! They are read from the SPIR-V, so that programs precompiled before these checks get them too.

use foldhash::HashMap;

use crate::shader::{Shader, Stage};

const OP_EXECUTION_MODE: u32 = 16;
const OP_CAPABILITY: u32 = 17;
const OP_TYPE_INT: u32 = 21;
const OP_TYPE_FLOAT: u32 = 22;
const OP_TYPE_VECTOR: u32 = 23;
const OP_TYPE_MATRIX: u32 = 24;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_CONSTANT: u32 = 43;
const OP_SPEC_CONSTANT: u32 = 50;
const OP_FUNCTION: u32 = 54;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const OP_MEMBER_DECORATE: u32 = 72;

const ISOLINES: u32 = 25;
const INTERPOLATION_FUNCTION: u32 = 52;
const OUTPUT: u32 = 3;
const BUILT_IN: u32 = 11;
const PATCH: u32 = 15;
const TESS_LEVELS: [u32; 2] = [11, 12];

/// Whether it tessellates isolines, which `point_mode` hides from the interface.
pub(super) fn has_isolines(shader: &Shader<'_>) -> bool {
    let is_isolines = |words: Vec<u32>| matches!(words[..], [OP_EXECUTION_MODE, _, ISOLINES]);
    declarations(shader, Stage::TessControl)
        .chain(declarations(shader, Stage::TessEval))
        .any(is_isolines)
}

/// Whether it calls `interpolateAtCentroid`, `interpolateAtSample` or `interpolateAtOffset`.
pub(super) fn interpolates(shader: &Shader<'_>) -> bool {
    declarations(shader, Stage::Fragment)
        .any(|words| words == [OP_CAPABILITY, INTERPOLATION_FUNCTION])
}

/// The 32-bit components that a control stage writes for one patch. As in both specifications, the
/// tessellation levels are not counted.
#[derive(Default)]
pub(super) struct ControlOutput {
    /// Of the `patch` outputs.
    pub(super) patch: u64,
    /// Of those and of every vertex.
    pub(super) total: u64,
}

impl ControlOutput {
    pub(super) fn of(shader: &Shader<'_>) -> Self {
        // A constant's value, or a type's components.
        let mut numbers = HashMap::<u32, u64>::default();
        let (mut output, mut per_patch, mut levels) = (Self::default(), Vec::new(), Vec::new());
        for words in declarations(shader, Stage::TessControl) {
            let number = |id: &u32| numbers.get(id).copied().unwrap_or(1);
            let (id, number) = match words[..] {
                [OP_TYPE_INT | OP_TYPE_FLOAT, id, bits, ..] => (id, bits.div_ceil(32).into()),
                [OP_CONSTANT | OP_SPEC_CONSTANT, _, id, value] => (id, value.into()),
                [OP_TYPE_VECTOR | OP_TYPE_MATRIX, id, part, count] => {
                    (id, number(&part).saturating_mul(count.into()))
                }
                [OP_TYPE_ARRAY, id, part, count] => {
                    (id, number(&part).saturating_mul(number(&count)))
                }
                [OP_TYPE_STRUCT, id, ref members @ ..] => {
                    (id, members.iter().map(number).fold(0, u64::saturating_add))
                }
                [OP_TYPE_POINTER, id, _, pointee] => (id, number(&pointee)),
                [OP_VARIABLE, ty, id, OUTPUT, ..] if !levels.contains(&id) => {
                    output.total = output.total.saturating_add(number(&ty));
                    if per_patch.contains(&id) || per_patch.contains(&ty) {
                        output.patch = output.patch.saturating_add(number(&ty));
                    }
                    continue;
                }
                [OP_DECORATE, id, BUILT_IN, which] if TESS_LEVELS.contains(&which) => {
                    levels.push(id);
                    continue;
                }
                [OP_DECORATE, id, PATCH] | [OP_MEMBER_DECORATE, id, _, PATCH] => {
                    per_patch.push(id);
                    continue;
                }
                _ => continue,
            };
            numbers.insert(id, number);
            // A block has the decoration on its members. Arrays of it and pointers to it inherit that.
            if let [OP_TYPE_ARRAY, _, inner, _] | [OP_TYPE_POINTER, _, _, inner] = words[..]
                && per_patch.contains(&inner)
            {
                per_patch.push(id);
            }
        }
        output
    }
}

/// Each instruction before the first function of a stage: its opcode, then its operands.
fn declarations(shader: &Shader<'_>, stage: Stage) -> impl Iterator<Item = Vec<u32>> {
    let code = shader.stages.iter().find(|code| code.stage == stage);
    let words = code.map_or(&[][..], |code| code.spirv).as_chunks().0;
    let mut words = words.iter().copied().map(u32::from_le_bytes).skip(5);
    std::iter::from_fn(move || {
        let (opcode, length) = words.next().map(|first| (first & 0xFFFF, first as usize >> 16))?;
        let operands = words.by_ref().take(length.saturating_sub(1));
        (opcode != OP_FUNCTION).then(|| std::iter::once(opcode).chain(operands).collect())
    })
}

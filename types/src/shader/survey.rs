//! The facts about a program that follow from its finished SPIR-V.
//!
//! The compiler records them as its last step, and the reader of format 2 adds them to files that
//! lack them. That must work with no compiler, so the few instructions are decoded here.

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::{Code, Need, Patch, Resource, ResourceKind, Route, Shader, Stage};

const HEADER_WORDS: u32 = 5;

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

const POINT_MODE: u32 = 10;
const ISOLINES: u32 = 25;

const OUTPUT: u32 = 3;
const PUSH_CONSTANT: u32 = 9;

const BUILT_IN: u32 = 11;
const PATCH: u32 = 15;
const NON_WRITABLE: u32 = 24;
const BINDING: u32 = 33;
const DESCRIPTOR_SET: u32 = 34;

const TESS_LEVELS: [u32; 2] = [11, 12];

/// Fills in what the device must have, which stages use each resource and the `push` block, where
/// the binding numbers lie, and how much a control stage writes.
pub fn survey<'a>(mut shader: Shader<'a>, arena: &'a Bump) -> Result<Shader<'a>, String> {
    let interface = &mut shader.interface;
    let stages = arena.alloc_slice_copy(shader.stages);
    let resources = arena.alloc_slice_copy(interface.resources);
    let mut needs = Vec::new();
    for code in stages.iter_mut() {
        let declarations = declarations(code);
        add_needs(&declarations, &mut needs)?;

        let mut patches = Vec::new();
        let mut route = has_push_constants(&declarations).then_some(Route::Constants);
        for (patch, is_readonly) in bindings(&declarations) {
            match resources.get_mut(patch.number as usize) {
                Some(resource) => add_use(resource, code.stage, is_readonly),
                None => route = Some(Route::Uniform),
            }
            patches.push(patch);
        }
        code.patches = arena.alloc_slice_copy(&patches);
        if let Some(route) = route {
            interface.push.route = route;
            interface.push.stages = interface.push.stages.with(code.stage);
        }
        if let (Stage::TessControl, Some(tessellation)) = (code.stage, &mut interface.tessellation)
        {
            [tessellation.patch_components, tessellation.total_components] =
                control_output(&declarations);
        }
    }
    needs.sort();
    needs.dedup();
    (interface.needs, interface.resources) = (arena.alloc_slice_copy(&needs), resources);
    Ok(Shader { stages, ..shader })
}

struct Instruction {
    /// The index of its first word.
    at: u32,
    /// Its opcode, then its operands.
    words: Vec<u32>,
}

/// Each instruction before the first function.
fn declarations(code: &Code<'_>) -> Vec<Instruction> {
    let words = code.spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let mut words = (0..).zip(words).skip(HEADER_WORDS as usize);
    Vec::from_iter(std::iter::from_fn(|| {
        let (at, first) = words.next()?;
        let (opcode, length) = (first & 0xFFFF, first as usize >> 16);
        let operands = words.by_ref().take(length.saturating_sub(1)).map(|(_, word)| word);
        let words = [opcode].into_iter().chain(operands).collect();
        (opcode != OP_FUNCTION).then_some(Instruction { at, words })
    }))
}

fn add_needs(declarations: &[Instruction], needs: &mut Vec<Need>) -> Result<(), String> {
    for instruction in declarations {
        match instruction.words[..] {
            [OP_CAPABILITY, number] => needs.extend(
                Need::of_capability(number)
                    .ok_or_else(|| format!("the code needs the SPIR-V capability {number}"))?,
            ),
            [OP_EXECUTION_MODE, _, ISOLINES] => needs.push(Need::Isolines),
            [OP_EXECUTION_MODE, _, POINT_MODE] => needs.push(Need::PointMode),
            _ => {}
        }
    }
    Ok(())
}

fn has_push_constants(declarations: &[Instruction]) -> bool {
    declarations.iter().any(|found| matches!(found.words[..], [OP_VARIABLE, _, _, PUSH_CONSTANT]))
}

/// Where each variable's numbers lie, and whether it is `readonly`.
fn bindings(declarations: &[Instruction]) -> Vec<(Patch, bool)> {
    let (mut numbered, mut sets, mut readonly) =
        (Vec::new(), HashMap::default(), HashSet::default());
    for Instruction { at, words } in declarations {
        match words[..] {
            [OP_DECORATE, id, BINDING, number] => numbered.push((id, number, at + 3)),
            [OP_DECORATE, id, DESCRIPTOR_SET, _] => _ = sets.insert(id, at + 3),
            [OP_DECORATE, id, NON_WRITABLE] => _ = readonly.insert(id),
            _ => {}
        }
    }
    let describe = |(id, number, binding_at)| {
        Some((Patch { number, set_at: *sets.get(&id)?, binding_at }, readonly.contains(&id)))
    };
    numbered.into_iter().filter_map(describe).collect()
}

fn add_use(resource: &mut Resource<'_>, stage: Stage, is_readonly: bool) {
    resource.stages = resource.stages.with(stage);
    resource.writes |= match resource.kind {
        ResourceKind::Storage { writable, .. } => writable,
        ResourceKind::Image { .. } => !is_readonly,
        ResourceKind::Uniform(_) | ResourceKind::Sampled { .. } => false,
    };
}

/// The 32-bit components of a control stage's `patch` outputs, and of all its outputs.
fn control_output(declarations: &[Instruction]) -> [u32; 2] {
    // A constant's value, or a type's components.
    let mut numbers = HashMap::<u32, u32>::default();
    let (mut per_patch, mut levels) = (HashSet::default(), HashSet::default());
    let [mut patch, mut total] = [0_u32; 2];
    for Instruction { words, .. } in declarations {
        let number = |id: &u32| numbers.get(id).copied().unwrap_or(1);
        let (id, number) = match words[..] {
            [OP_TYPE_INT | OP_TYPE_FLOAT, id, bits, ..] => (id, bits.div_ceil(32)),
            [OP_CONSTANT | OP_SPEC_CONSTANT, _, id, value] => (id, value),
            [OP_TYPE_VECTOR | OP_TYPE_MATRIX, id, part, count] => {
                (id, number(&part).saturating_mul(count))
            }
            [OP_TYPE_ARRAY, id, part, count] => (id, number(&part).saturating_mul(number(&count))),
            [OP_TYPE_STRUCT, id, ref members @ ..] => {
                (id, members.iter().map(number).fold(0, u32::saturating_add))
            }
            [OP_TYPE_POINTER, id, _, pointee] => (id, number(&pointee)),
            [OP_VARIABLE, ty, id, OUTPUT, ..] if !levels.contains(&id) => {
                total = total.saturating_add(number(&ty));
                if per_patch.contains(&id) || per_patch.contains(&ty) {
                    patch = patch.saturating_add(number(&ty));
                }
                continue;
            }
            [OP_DECORATE, id, BUILT_IN, which] if TESS_LEVELS.contains(&which) => {
                levels.insert(id);
                continue;
            }
            [OP_DECORATE, id, PATCH] | [OP_MEMBER_DECORATE, id, _, PATCH] => {
                per_patch.insert(id);
                continue;
            }
            _ => continue,
        };
        numbers.insert(id, number);
        // A block has the decoration on its members. Arrays of it and pointers to it inherit that.
        if let [OP_TYPE_ARRAY, _, inner, _] | [OP_TYPE_POINTER, _, _, inner] = words[..]
            && per_patch.contains(&inner)
        {
            per_patch.insert(id);
        }
    }
    [patch, total]
}

//! One `push` block from the push constants and loose uniforms of all stages.
//!
//! The block follows std140, which suits both Vulkan's push constants and a uniform block. Each
//! stage declares only the members that it reads, at the offsets that all share.

use std::collections::HashMap;

use bumpalo::Bump;
use lockstride_types::shader::{self, MAX_PUSH_BYTES, PUSH_CONSTANT_BYTES, Push, Shader};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::describe::View;
use super::{Unit, defaults};
use crate::error::Mistakes;
use crate::spirv::{Module, Variable};
use crate::types::{Likeness, Member, Type, align};

/// The block, as it is laid out. The fields are those of [`Push`].
#[derive(Default)]
pub(super) struct Block {
    pub size: u32,
    pub members: Vec<Member>,
    pub optional: Vec<String>,
    pub initial: Vec<u8>,
}

impl Block {
    pub(super) fn describe<'a>(&self, arena: &'a Bump) -> Push<'a> {
        let optional = self.optional.iter().map(|name| &*arena.alloc_str(name));
        Push {
            size: self.size,
            members: View::Used.members(&self.members, arena),
            optional: arena.alloc_slice_fill_iter(optional),
            initial: arena.alloc_slice_copy(&self.initial),
            ..Push::NONE
        }
    }

    /// Its entry in [`Shader::blocks`], unless it is empty.
    pub(super) fn whole<'a>(&self, arena: &'a Bump) -> Option<shader::Type<'a>> {
        let (size, members) = (self.size, View::Whole(16).members(&self.members, arena));
        (size > 0).then_some(shader::Type::Struct { name: Shader::PUSH_BLOCK, size, members })
    }
}

/// A member as one stage declares and reads it.
struct Read {
    variable: Variable,
    index: u32,
    loose: bool,
    member: Member,
}

/// Lays out the block and makes every stage read it. `binding` is its number as a uniform block.
pub(super) fn link(units: &mut [Unit], binding: u32, mistakes: &mut Mistakes) -> Block {
    let reads: Vec<Vec<Read>> = units.iter().map(reads).collect();

    let mut push = merge(units, &reads, mistakes);
    if push.size > MAX_PUSH_BYTES
        && let Some(Member { name, ty, place, .. }) =
            push.members.iter().max_by_key(|member| member.ty.size())
    {
        let text = format!(
            "{place}: push constants and loose uniforms take {} bytes, over the limit of \
             {MAX_PUSH_BYTES}: move `{name}` ({} bytes) into a uniform or storage block",
            push.size,
            ty.size()
        );
        mistakes.add(None, text);
    }
    if mistakes.none().is_some() {
        defaults::fill(&mut push, units, mistakes);
        for (unit, reads) in units.iter_mut().zip(reads) {
            rewrite(&mut unit.module, reads, &push, binding);
        }
    }
    push
}

fn reads(unit: &Unit) -> Vec<Read> {
    let mut reads = Vec::new();
    for variable in unit.variables(&[StorageClass::PushConstant, StorageClass::Uniform]) {
        let loose = unit.holds_loose_uniforms(variable);
        if loose || variable.class == StorageClass::PushConstant {
            let ty = unit.type_of(variable);
            let used = (0..).zip(ty.members().iter().cloned()).filter(|(_, member)| member.used);
            reads.extend(used.map(|(index, member)| Read { variable, index, loose, member }));
        }
    }
    reads
}

/// Lays out one member for each name.
fn merge(units: &[Unit], reads: &[Vec<Read>], mistakes: &mut Mistakes) -> Block {
    // Push constants, then loose uniforms.
    let mut lists: [Vec<Member>; 2] = Default::default();
    let mut positions = HashMap::new();
    for (unit, reads) in units.iter().zip(reads) {
        for Read { member, loose, .. } in reads {
            let Member { name, ty, place, .. } = member;
            let &mut (list, index) = positions.entry(name).or_insert_with(|| {
                let list = usize::from(*loose);
                lists[list].push(Member { ty: ty.std140(), ..member.clone() });
                (list, lists[list].len() - 1)
            });
            let Member { ty: merged, place: first, .. } = &mut lists[list][index];
            if merged.is_like(ty, Likeness::Names) {
                merged.add_uses(ty);
            } else {
                let text = format!(
                    "{place}: `{name}` is `{ty}` here but `{merged}` at {first}, \
                     and all stages share `push` data by name"
                );
                mistakes.add(unit.stage, text);
            }
        }
    }
    let [constants, loose] = lists;
    lay_out(constants, loose)
}

/// Keeps the offsets of push constants if std140 allows them all, and packs the rest in order.
fn lay_out(mut constants: Vec<Member>, loose: Vec<Member>) -> Block {
    let end_of = |member: &Member| member.offset.saturating_add(member.ty.std140_size());
    let mut members = constants.clone();
    members.sort_by_key(|member| member.offset);
    let aligned = members.iter().all(|member| member.offset % member.ty.std140_alignment() == 0);
    if aligned && members.windows(2).all(|pair| end_of(&pair[0]) <= pair[1].offset) {
        constants.clear();
    } else {
        members.clear();
    }
    let mut end = members.last().map_or(0, end_of);
    for mut member in constants.into_iter().chain(loose) {
        member.offset = align(end, member.ty.std140_alignment());
        end = end_of(&member);
        members.push(member);
    }
    Block { size: align(end, 16), members, ..Block::default() }
}

fn rewrite(module: &mut Module, reads: Vec<Read>, push: &Block, binding: u32) {
    if reads.is_empty() {
        return;
    }
    // A stage reads one name twice if both a push constant and a loose uniform have it.
    let mut by_name = HashMap::<&str, Vec<&Read>>::new();
    for read in &reads {
        by_name.entry(&read.member.name).or_default().push(read);
    }
    let mut members = Vec::new();
    let mut indices = HashMap::new();
    for member in &push.members {
        let Some(reads) = by_name.get(member.name.as_str()) else { continue };
        indices.extend(
            reads.iter().map(|read| ((read.variable.id, read.index), members.len() as u32)),
        );
        let Read { variable, index, member: declared, .. } = reads[0];
        let mut ty = module.operand(variable.ty, *index as usize);
        if !declared.ty.is_like(&member.ty, Likeness::NamesAndLayout) {
            ty = relay(module, ty, &member.ty);
        }
        members.push((member, ty));
    }

    let block = declare_struct(module, "Push", &members);
    module.decorate(block, Decoration::Block, None);
    // The one place that chooses the route. `survey` records what the code ends up with.
    let is_small = push.size <= PUSH_CONSTANT_BYTES;
    let class = if is_small { StorageClass::PushConstant } else { StorageClass::Uniform };
    let variable = module.add_variable(class, block);
    module.rename(variable.id, "push");
    if !is_small {
        module.decorate(variable.id, Decoration::DescriptorSet, 0);
        module.decorate(variable.id, Decoration::Binding, binding);
    }
    module.redirect(|module, old, path| {
        let (&first, rest) = path.split_first()?;
        let index = *indices.get(&(old, module.evaluate(first)?))?;
        Some((variable, [&[module.int(index)], rest].concat()))
    });
}

/// Adds a copy of the type `old` with the layout of `ty`.
fn relay(module: &mut Module, old: Word, ty: &Type) -> Word {
    match *ty {
        Type::Array { ref element, stride, .. } => {
            let operands = [relay(module, module.operand(old, 0), element), module.operand(old, 1)];
            let array = module.declare(Op::TypeArray, None, operands.map(Operand::IdRef).into());
            module.decorate(array, Decoration::ArrayStride, stride);
            array
        }
        Type::Struct { ref name, ref members } => {
            let members = members.iter().zip(module.members(old));
            let members: Vec<_> =
                members.map(|(member, old)| (member, relay(module, old, &member.ty))).collect();
            declare_struct(module, name, &members)
        }
        // A matrix's layout is stated by the struct that holds it.
        Type::Vector(..) | Type::Matrix { .. } | Type::Hoisted => old,
    }
}

fn declare_struct(module: &mut Module, name: &str, members: &[(&Member, Word)]) -> Word {
    let types = members.iter().map(|&(_, ty)| Operand::IdRef(ty)).collect();
    let id = module.declare(Op::TypeStruct, None, types);
    module.rename(id, name);
    for (index, (member, _)) in (0..).zip(members) {
        module.rename((id, index), &member.name);
        module.decorate((id, index), Decoration::Offset, member.offset);
        if let Type::Matrix { stride, row_major, .. } = *member.ty.innermost() {
            let major = if row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            module.decorate((id, index), major, None);
            module.decorate((id, index), Decoration::MatrixStride, stride);
        }
    }
    id
}

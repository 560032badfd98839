//! Changes to a module.

use std::collections::{HashMap, HashSet};
use std::mem;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::{Module, Target, Variable, number};

impl Module {
    pub(crate) fn rename(&mut self, target: impl Into<Target>, name: impl Into<String>) {
        self.names.insert(target.into(), name.into());
    }

    /// Sets a decoration, with the number that it carries if any.
    pub(crate) fn decorate(
        &mut self,
        target: impl Into<Target>,
        decoration: Decoration,
        value: impl Into<Option<u32>>,
    ) {
        let target = target.into();
        self.undecorate(target, decoration);
        let values = value.into().map(Operand::LiteralBit32).into_iter().collect();
        self.decorations.entry(target).or_default().push((decoration, values));
    }

    pub(crate) fn undecorate(&mut self, target: impl Into<Target>, decoration: Decoration) {
        if let Some(decorations) = self.decorations.get_mut(&target.into()) {
            decorations.retain(|(kind, _)| *kind != decoration);
        }
    }

    pub(super) fn new_id(&mut self) -> Word {
        let header = self.ir.header.as_mut().expect("a parsed module has a header");
        header.bound += 1;
        header.bound - 1
    }

    /// Adds a global of its own, which may be decorated.
    pub(crate) fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        self.positions.insert(id, self.globals().len());
        self.ir.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// Finds or adds a `bool`, integer or pointer type or a constant.
    pub(super) fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, key.2.clone());
        self.interned.insert(key, id);
        id
    }

    pub(super) fn reindex(&mut self) {
        self.positions.clear();
        self.interned.clear();
        for (position, global) in self.ir.types_global_values.iter().enumerate() {
            let Some(id) = global.result_id else { continue };
            self.positions.insert(id, position);
            let op = global.class.opcode;
            if let Op::TypeBool | Op::TypeInt | Op::TypePointer | Op::Constant = op {
                self.interned.insert((op, global.result_type, global.operands.clone()), id);
            }
        }
    }

    /// An `int` constant.
    pub(crate) fn int(&mut self, value: u32) -> Word {
        let ty = self.intern(Op::TypeInt, None, [32, 1].map(Operand::LiteralBit32).into());
        self.intern(Op::Constant, Some(ty), vec![Operand::LiteralBit32(value)])
    }

    pub(super) fn pointer(&mut self, class: StorageClass, ty: Word) -> Word {
        self.intern(Op::TypePointer, None, vec![Operand::StorageClass(class), Operand::IdRef(ty)])
    }

    pub(crate) fn add_variable(&mut self, class: StorageClass, ty: Word) -> Variable {
        let pointer = self.pointer(class, ty);
        let id = self.declare(Op::Variable, Some(pointer), vec![Operand::StorageClass(class)]);
        Variable { id, class, ty }
    }

    /// Replaces each block's instructions by what `rewrite` makes of them, one at a time.
    pub(super) fn rewrite(
        &mut self,
        mut rewrite: impl FnMut(&mut Self, Instruction, &mut Vec<Instruction>),
    ) {
        let mut functions = mem::take(&mut self.ir.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for instruction in mem::take(&mut block.instructions) {
                rewrite(self, instruction, &mut block.instructions);
            }
        }
        self.ir.functions = functions;
    }

    /// Makes each access chain that starts at another start where that one does.
    pub(super) fn join_access_chains(&mut self) {
        let mut chains = HashMap::<Word, Vec<Operand>>::new();
        self.rewrite(|_, mut instruction, code| {
            if let (Op::AccessChain, Some(id)) = (instruction.class.opcode, instruction.result_id) {
                if let Some(start) = chains.get(&number(&instruction.operands[0])) {
                    instruction.operands.splice(..1, start.iter().cloned());
                }
                chains.insert(id, instruction.operands.clone());
            }
            code.push(instruction);
        });
    }

    /// Offers `to` each access chain's variable and indices, and moves the chain to those that it
    /// returns. What is then loaded with another layout is converted to the one the code expects.
    pub(crate) fn redirect(
        &mut self,
        mut to: impl FnMut(&mut Self, Word, &[Word]) -> Option<(Variable, Vec<Word>)>,
    ) {
        let mut pointees = HashMap::new();
        self.rewrite(|module, mut instruction, code| {
            match (instruction.class.opcode, instruction.result_id) {
                (Op::AccessChain, Some(chain)) => {
                    let ids: Vec<Word> = instruction.operands.iter().map(number).collect();
                    if let Some((variable, indices)) = to(module, ids[0], &ids[1..]) {
                        let ty =
                            indices.iter().fold(variable.ty, |ty, &index| module.part(ty, index));
                        pointees.insert(chain, ty);
                        instruction.result_type = Some(module.pointer(variable.class, ty));
                        let ids = [variable.id].into_iter().chain(indices);
                        instruction.operands = ids.map(Operand::IdRef).collect();
                    }
                }
                (Op::Load, result) => {
                    let pointee = pointees.get(&number(&instruction.operands[0])).copied();
                    if pointee.is_some() && pointee != instruction.result_type {
                        let (loaded, expected) = (module.new_id(), instruction.result_type);
                        code.push(Instruction::new(
                            Op::Load,
                            pointee,
                            Some(loaded),
                            instruction.operands,
                        ));
                        let from = vec![Operand::IdRef(loaded)];
                        instruction = Instruction::new(Op::CopyLogical, expected, result, from);
                    }
                }
                _ => {}
            }
            code.push(instruction);
        });
    }

    /// The type that an index selects in a composite type.
    pub(super) fn part(&self, ty: Word, index: Word) -> Word {
        let member = self.evaluate(index).filter(|_| self.op(ty) == Op::TypeStruct);
        self.operand(ty, member.unwrap_or(0) as usize)
    }

    /// Turns outputs into ordinary variables, which the code may still write and read back.
    pub(crate) fn make_private(&mut self, outputs: &[Variable]) {
        let mut replacements = HashMap::new();
        for output in outputs {
            let block = self.innermost(output.ty).0;
            if self.has(block, Decoration::Block) {
                self.decorations.retain(|target, _| target.0 != block);
            }
            let private = self.add_variable(StorageClass::Private, output.ty);
            self.rename(private.id, self.name(output.id).to_owned());
            replacements.insert(output.id, private);
        }
        self.redirect(|_, variable, indices| {
            Some((*replacements.get(&variable)?, indices.to_vec()))
        });
        self.rewrite(|_, mut instruction, code| {
            for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
                *id = replacements.get(id).map_or(*id, |private| private.id);
            }
            code.push(instruction);
        });
        self.remove(&replacements.into_keys().collect());
    }

    /// Replaces each `gl_PerVertex` block by a variable for each member that the code uses.
    ///
    /// Vulkan wants the blocks of neighbouring stages to have the same members, but those depend on
    /// the GLSL version, and a stage may redeclare them.
    pub(crate) fn split_built_in_blocks(&mut self) {
        let is_block = |variable: &Variable| {
            self.is_built_in(*variable) && self.built_in(variable.id).is_none()
        };
        let blocks = self.variables().into_iter().filter(is_block);
        let blocks: HashMap<Word, Variable> = blocks.map(|block| (block.id, block)).collect();
        let mut parts = HashMap::<(Word, u32), Variable>::new();
        self.redirect(|module, variable, indices| {
            let block = *blocks.get(&variable)?;
            let mut indices = indices.to_vec();
            let member = module.evaluate(indices.remove(module.innermost(block.ty).1))?;
            let part =
                parts.entry((variable, member)).or_insert_with(|| module.split_off(block, member));
            Some((*part, indices))
        });
        self.remove(&blocks.into_keys().collect());
    }

    fn split_off(&mut self, block: Variable, member: u32) -> Variable {
        let members = self.innermost(block.ty).0;
        let mut ty = self.operand(members, member as usize);
        if block.ty != members {
            let len = self.operand(block.ty, 1);
            ty = self.declare(Op::TypeArray, None, vec![Operand::IdRef(ty), Operand::IdRef(len)]);
        }
        let part = self.add_variable(block.class, ty);
        let decorations = self.decorations.get(&(members, member).into()).cloned();
        self.decorations.insert(part.id.into(), decorations.unwrap_or_default());
        part
    }

    /// Gives each array in a buffer, input or output its default length, even if a specialization
    /// constant sizes it.
    ///
    /// Vulkan keeps the offsets of later members when such a length changes, and OpenGL moves them.
    /// Locations are given out by the default length.
    pub(crate) fn fix_interface_array_lengths(&mut self) {
        let arrays = self.globals().iter().filter(|global| global.class.opcode == Op::TypeArray);
        let arrays: Vec<Word> = arrays.filter_map(|array| array.result_id).collect();
        let is_passed =
            |found: &Variable| matches!(found.class, StorageClass::Input | StorageClass::Output);
        let mut types =
            Vec::from_iter(self.variables().into_iter().filter(is_passed).map(|v| v.ty));
        let mut passed = HashSet::new();
        while let Some(ty) = types.pop() {
            if passed.insert(ty) {
                types.extend(self.element(ty).into_iter().chain(self.members(ty)));
            }
        }
        let mut lengths = HashMap::new();
        for array in arrays {
            let len = self.operand(array, 1);
            if (self.has(array, Decoration::ArrayStride) || passed.contains(&array))
                && self.op(len) != Op::Constant
                && let Some(value) = self.evaluate(len)
            {
                let (ty, value) =
                    (self.global(len).result_type, vec![Operand::LiteralBit32(value)]);
                lengths
                    .insert(array, Instruction::new(Op::Constant, ty, Some(self.new_id()), value));
            }
        }
        for mut global in mem::take(&mut self.ir.types_global_values) {
            if let Some(len) = global.result_id.and_then(|id| lengths.remove(&id)) {
                global.operands.splice(1.., len.result_id.map(Operand::IdRef));
                self.ir.types_global_values.push(len);
            }
            self.ir.types_global_values.push(global);
        }
        self.reindex();
    }

    fn remove(&mut self, variables: &HashSet<Word>) {
        let globals = &mut self.ir.types_global_values;
        globals.retain(|global| global.result_id.is_none_or(|id| !variables.contains(&id)));
        self.reindex();
    }
}

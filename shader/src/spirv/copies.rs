//! Loads of whole arrays that SPIRV-Cross turns into invalid GLSL.
//!
//! It misspells `gl_in[i].gl_ClipDistance`, and it passes what it loads from a block with
//! `row_major` matrices through a function that takes no arrays. Loads of elements come out right.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::{Module, Variable, number};

impl Module {
    pub(crate) fn split_array_loads(&mut self) {
        let is_affected = |variable: &Variable| match variable.class {
            StorageClass::Uniform | StorageClass::PushConstant => self.has_row_major(variable.ty),
            _ => self.is_built_in(*variable) && self.built_in(variable.id).is_none(),
        };
        let variables = self.variables().into_iter().filter(is_affected);
        let classes: HashMap<_, _> = variables.map(|found| (found.id, found.class)).collect();
        let mut chains = HashMap::new();
        self.rewrite(|module, instruction, code| {
            match (instruction.class.opcode, instruction.result_id.zip(instruction.result_type)) {
                (Op::AccessChain, Some((id, _))) => {
                    if let Some(&class) = classes.get(&number(&instruction.operands[0])) {
                        chains.insert(id, (class, instruction.operands.clone()));
                    }
                }
                (Op::Load, Some((id, ty))) if module.op(ty) == Op::TypeArray => {
                    if let Some((class, chain)) = chains.get(&number(&instruction.operands[0])) {
                        return module.load_elements(id, ty, *class, chain.clone(), code);
                    }
                }
                _ => {}
            }
            code.push(instruction);
        });
    }

    fn has_row_major(&self, ty: Word) -> bool {
        let ty = self.innermost(ty).0;
        (0..).zip(self.members(ty)).any(|(index, member)| {
            self.has((ty, index), Decoration::RowMajor) || self.has_row_major(member)
        })
    }

    /// Defines `id` as the value at the end of an access chain.
    fn load_elements(
        &mut self,
        id: Word,
        ty: Word,
        class: StorageClass,
        chain: Vec<Operand>,
        code: &mut Vec<Instruction>,
    ) {
        let (op, operands) = if let Some(element) = self.element(ty) {
            let len = self.evaluate(self.operand(ty, 1)).unwrap_or(0);
            let elements = (0..len).map(|index| {
                let chain = [&chain[..], &[Operand::IdRef(self.int(index))]].concat();
                let id = self.new_id();
                self.load_elements(id, element, class, chain, code);
                Operand::IdRef(id)
            });
            (Op::CompositeConstruct, elements.collect())
        } else {
            let (pointer, at) = (self.pointer(class, ty), self.new_id());
            code.push(Instruction::new(Op::AccessChain, Some(pointer), Some(at), chain));
            (Op::Load, vec![Operand::IdRef(at)])
        };
        code.push(Instruction::new(op, Some(ty), Some(id), operands));
    }
}

//! Loads from arrays that SPIRV-Cross turns into invalid GLSL.
//!
//! It misspells `gl_in[i].gl_ClipDistance`, and it passes what it loads from a block with
//! `row_major` matrices through a function that takes no arrays. Nor does it size
//! `gl_in[i].gl_ClipDistance`, which a varying index needs. Loads at fixed indices come out right.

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
        let roots: HashMap<_, _> = variables.map(|found| (found.id, found)).collect();
        let mut chains = HashMap::new();
        self.rewrite(|module, instruction, code| {
            match (instruction.class.opcode, instruction.result_id.zip(instruction.result_type)) {
                (Op::AccessChain, Some((id, _))) => {
                    if let Some(&root) = roots.get(&number(&instruction.operands[0])) {
                        chains.insert(id, (root, instruction.operands.clone()));
                    }
                }
                (Op::Load, Some((id, ty))) => {
                    if let Some((root, chain)) = chains.get(&number(&instruction.operands[0])) {
                        if module.op(ty) == Op::TypeArray {
                            return module.load_elements(id, ty, root.class, chain.clone(), code);
                        }
                        if let Some(len) = module.unsized_input(*root, chain) {
                            return module.select_element(id, ty, len, chain, code);
                        }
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

    /// The length of the array, if `chain` is `gl_in[i].array[j]` and `j` is not a literal.
    fn unsized_input(&self, root: Variable, chain: &[Operand]) -> Option<u32> {
        let [_, _, member, index] = chain else { return None };
        let index = number(index);
        let is_literal = self.positions.contains_key(&index) && self.op(index) == Op::Constant;
        if root.class != StorageClass::Input || is_literal {
            return None;
        }
        let array = self.part(self.element(root.ty)?, number(member));
        self.element(array).and_then(|_| self.evaluate(self.operand(array, 1)))
    }

    /// Defines `id` as the input at the end of an access chain, by trying each last index.
    fn select_element(
        &mut self,
        id: Word,
        ty: Word,
        len: u32,
        chain: &[Operand],
        code: &mut Vec<Instruction>,
    ) {
        let Some((wanted, array)) = chain.split_last() else { return };
        let bool = self.intern(Op::TypeBool, None, Vec::new());
        let mut chosen = self.declare(Op::ConstantNull, Some(ty), Vec::new());
        for index in 0..len {
            let index = Operand::IdRef(self.int(index));
            let [element, is_wanted, next] = [(); 3].map(|()| self.new_id());
            let chain = array.iter().chain([&index]).cloned().collect();
            self.load_elements(element, ty, StorageClass::Input, chain, code);
            let compared = vec![wanted.clone(), index];
            code.push(Instruction::new(Op::IEqual, Some(bool), Some(is_wanted), compared));
            let choice = [is_wanted, element, chosen].map(Operand::IdRef).into();
            code.push(Instruction::new(Op::Select, Some(ty), Some(next), choice));
            chosen = next;
        }
        code.push(Instruction::new(
            Op::CopyObject,
            Some(ty),
            Some(id),
            vec![Operand::IdRef(chosen)],
        ));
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

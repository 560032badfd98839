//! A repair to glslang's code for reading a whole array of `bool`s from a block.
//!
//! A block holds them as `uint`s. glslang converts those with `OpCopyLogical`, which is invalid.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, Word};

use super::{Module, number};

impl Module {
    pub(super) fn repair_bool_arrays(&mut self) {
        let mut types = HashMap::new();
        self.rewrite(|module, mut instruction, code| {
            types.extend(instruction.result_id.zip(instruction.result_type));
            if let (Op::CopyLogical, Some(to)) = (instruction.class.opcode, instruction.result_type)
            {
                let value = number(&instruction.operands[0]);
                if let Some(&from) = types.get(&value)
                    && module.holds_bools(to)
                    && !module.holds_bools(from)
                {
                    let converted = Operand::IdRef(module.convert(value, from, to, code));
                    instruction = Instruction::new(
                        Op::CopyObject,
                        Some(to),
                        instruction.result_id,
                        vec![converted],
                    );
                }
            }
            code.push(instruction);
        });
    }

    fn holds_bools(&self, ty: Word) -> bool {
        let ty = self.innermost(ty).0;
        let scalar = if self.op(ty) == Op::TypeVector { self.operand(ty, 0) } else { ty };
        self.op(scalar) == Op::TypeBool
    }

    fn convert(&mut self, value: Word, from: Word, to: Word, code: &mut Vec<Instruction>) -> Word {
        let (op, operands) = match self.element(from).zip(self.element(to)) {
            Some((uints, bools)) => {
                let len = self.evaluate(self.operand(from, 1)).unwrap_or(0);
                let elements = (0..len).map(|index| {
                    let element = self.new_id();
                    let at = vec![Operand::IdRef(value), Operand::LiteralBit32(index)];
                    code.push(Instruction::new(
                        Op::CompositeExtract,
                        Some(uints),
                        Some(element),
                        at,
                    ));
                    self.convert(element, uints, bools, code)
                });
                (Op::CompositeConstruct, elements.collect())
            }
            None => {
                (Op::INotEqual, vec![value, self.declare(Op::ConstantNull, Some(from), Vec::new())])
            }
        };
        let (id, operands) = (self.new_id(), operands.into_iter().map(Operand::IdRef).collect());
        code.push(Instruction::new(op, Some(to), Some(id), operands));
        id
    }
}

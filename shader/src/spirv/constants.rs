//! The values of constants.

use std::collections::HashMap;

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Op, Word};

use super::Module;

impl Module {
    /// The value of an integer or `bool` constant when nothing is specialized. `None` if it is no
    /// such constant, or takes an operation that sizes have no use for.
    pub(crate) fn evaluate(&self, id: Word) -> Option<u32> {
        let constant = &self.globals()[*self.positions.get(&id)?];
        match (constant.class.opcode, &constant.operands[..]) {
            (Op::Constant | Op::SpecConstant, [Operand::LiteralBit32(value)]) => Some(*value),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Some(1),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => Some(0),
            (Op::SpecConstantOp, [Operand::LiteralSpecConstantOpInteger(op), arguments @ ..]) => {
                self.apply(*op, arguments)
            }
            _ => None,
        }
    }

    fn apply(&self, op: Op, arguments: &[Operand]) -> Option<u32> {
        if let (Op::CompositeExtract, [Operand::IdRef(vector), Operand::LiteralBit32(index)]) =
            (op, arguments)
        {
            let is_literal = self.op(*vector) == Op::SpecConstantComposite;
            return self.evaluate(is_literal.then(|| self.operand(*vector, *index as usize))?);
        }
        let argument = |index: usize| self.evaluate(arguments.get(index)?.id_ref_any()?);
        let (a, b) = (argument(0)?, argument(1)?);
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        Some(match op {
            Op::IAdd => a.wrapping_add(b),
            Op::ISub => a.wrapping_sub(b),
            Op::IMul => a.wrapping_mul(b),
            Op::UDiv => a.checked_div(b)?,
            Op::SDiv => signed_a.checked_div(signed_b)?.cast_unsigned(),
            Op::UMod | Op::SMod => a.checked_rem(b)?,
            Op::ShiftLeftLogical => a.checked_shl(b)?,
            Op::ShiftRightLogical | Op::ShiftRightArithmetic => a.checked_shr(b)?,
            Op::BitwiseAnd => a & b,
            Op::BitwiseOr => a | b,
            Op::IEqual => (a == b).into(),
            Op::INotEqual => (a != b).into(),
            Op::ULessThan => (a < b).into(),
            Op::UGreaterThan => (a > b).into(),
            Op::SLessThan => (signed_a < signed_b).into(),
            Op::SGreaterThan => (signed_a > signed_b).into(),
            Op::Select if a != 0 => b,
            Op::Select => argument(2)?,
            _ => return None,
        })
    }

    /// The words of a constant's scalars, in order. `None` if specialization may change them.
    pub(crate) fn words(&self, id: Word) -> Option<Vec<u32>> {
        match (self.op(id), &self.global(id).operands[..]) {
            (Op::ConstantComposite, parts) => {
                let parts = parts.iter().map(|part| self.words(part.id_ref_any()?));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            (Op::Constant, &[Operand::LiteralBit64(bits)]) => {
                Some(vec![bits as u32, (bits >> 32) as u32])
            }
            (Op::Constant | Op::ConstantTrue | Op::ConstantFalse, _) => {
                Some(vec![self.evaluate(id)?])
            }
            _ => None,
        }
    }

    /// By name, the constant that the code stores in a global variable, if that is its first store.
    pub(crate) fn first_values(&self) -> HashMap<&str, Word> {
        let mut first = HashMap::new();
        for store in self.code().filter(|instruction| instruction.class.opcode == Op::Store) {
            if let [Operand::IdRef(variable), Operand::IdRef(value), ..] = store.operands[..]
                && self.positions.contains_key(&variable)
            {
                first.entry(self.name(variable)).or_insert(value);
            }
        }
        first.retain(|_, value| self.positions.contains_key(value));
        first
    }

    /// The constant that is `gl_WorkGroupSize`.
    pub(crate) fn workgroup_size(&self) -> Option<Word> {
        let mut ids = self.globals().iter().filter_map(|global| global.result_id);
        ids.find(|&id| self.built_in(id) == Some(BuiltIn::WorkgroupSize))
    }
}

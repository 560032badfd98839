//! The values of constants.

use std::collections::HashMap;

use lockstride_types::shader::Term;
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Op, Word};

use super::{Formulas, Module};

impl Module {
    /// The value of an integer or `bool` constant when nothing is specialized. `None` if it is no
    /// such constant, or takes an operation that sizes have no use for.
    pub(crate) fn evaluate(&self, id: Word) -> Option<u32> {
        let mut terms = Vec::new();
        let term = Formulas::new(self, &mut terms).constant(id)?;
        Term::evaluate(&terms, |_| None)[term as usize]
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

//! What the code does with each global variable.

use std::collections::{BTreeSet, HashMap};

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::{Module, number};

/// What the code does with one variable.
#[derive(Default)]
pub(crate) struct Usage {
    /// The members of its block that the code reaches.
    pub members: BTreeSet<u32>,
    /// Whether the code does anything but load from it.
    pub written: bool,
}

impl Module {
    /// An entry for each global variable that the code mentions.
    pub(crate) fn usage(&self) -> HashMap<Word, Usage> {
        let variables = self.variables().into_iter();
        let dimensions: HashMap<Word, usize> =
            variables.map(|variable| (variable.id, self.innermost(variable.ty).1)).collect();
        let mut roots: HashMap<Word, Word> = dimensions.keys().map(|&id| (id, id)).collect();
        let mut usages = HashMap::<Word, Usage>::new();

        for instruction in self.code() {
            let operands = &instruction.operands;
            for pointer in operands.iter().filter_map(Operand::id_ref_any) {
                let Some(&root) = roots.get(&pointer) else { continue };
                let usage = usages.entry(root).or_default();
                match instruction.class.opcode {
                    Op::Load => {}
                    Op::ArrayLength => usage.members.extend(operands.get(1).map(number)),
                    Op::AccessChain => {
                        let member = operands.get(1 + dimensions[&root]);
                        usage.members.extend(member.and_then(|index| self.evaluate(number(index))));
                        roots.extend(instruction.result_id.map(|chain| (chain, root)));
                    }
                    _ => usage.written = true,
                }
            }
        }
        usages
    }
}

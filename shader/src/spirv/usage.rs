//! What the code does with each global variable.

use std::collections::{BTreeSet, HashMap};

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::{Module, number};

/// What the code does with one variable.
#[derive(Default)]
pub(crate) struct Usage {
    /// What the code reaches, each as the index of a member, of a member of that, and so on.
    pub paths: BTreeSet<Vec<u32>>,
    /// Whether the code does anything but load from it.
    pub written: bool,
}

impl Module {
    /// An entry for each global variable that the code mentions.
    pub(crate) fn usage(&self) -> HashMap<Word, Usage> {
        let variables = self.variables().into_iter();
        let mut roots: HashMap<_, _> = variables.map(|variable| (variable.id, variable)).collect();
        let mut usages = HashMap::<Word, Usage>::new();
        for instruction in self.code() {
            let operands = &instruction.operands;
            for pointer in operands.iter().filter_map(Operand::id_ref_any) {
                let Some(&root) = roots.get(&pointer) else { continue };
                let usage = usages.entry(root.id).or_default();
                match instruction.class.opcode {
                    Op::Load => {}
                    Op::ArrayLength => _ = usage.paths.insert(vec![number(&operands[1])]),
                    Op::AccessChain => {
                        let path = self.path(root.ty, &operands[1..]);
                        // One of an array of blocks is picked only to ask for a length.
                        usage.paths.extend(Some(path).filter(|path| !path.is_empty()));
                        roots.extend(instruction.result_id.map(|chain| (chain, root)));
                    }
                    _ => usage.written = true,
                }
            }
        }
        usages
    }

    /// Those of an access chain's indices that select members.
    fn path(&self, mut ty: Word, indices: &[Operand]) -> Vec<u32> {
        let mut path = Vec::new();
        for index in indices.iter().map(number) {
            if self.op(ty) == Op::TypeStruct {
                path.extend(self.evaluate(index));
            }
            ty = self.part(ty, index);
        }
        path
    }
}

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

    /// By array type, the length that the code's fixed indices need.
    pub(crate) fn lengths_reached(&self) -> HashMap<Word, u32> {
        let values = self.globals().iter().chain(self.code());
        let types: HashMap<_, _> =
            values.filter_map(|value| value.result_id.zip(value.result_type)).collect();
        let mut lengths = HashMap::new();
        for chain in self.code().filter(|chain| chain.class.opcode == Op::AccessChain) {
            let mut ty = self.operand(types[&number(&chain.operands[0])], 1);
            for index in chain.operands[1..].iter().map(number) {
                if self.positions.contains_key(&index) && self.op(index) == Op::Constant {
                    let len: &mut u32 = lengths.entry(ty).or_default();
                    *len = self.operand(index, 0).saturating_add(1).max(*len);
                }
                ty = self.part(ty, index);
            }
        }
        lengths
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

//! Dropping the declarations and capabilities that the code does not use.

use std::collections::HashSet;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Dim, ExecutionModel, Op, StorageClass, Word};

use super::{Module, Target};

impl Module {
    /// Outputs stay even if nothing writes them, since the next stage may read them. Vertex
    /// inputs stay until they are numbered, since an unread one still takes its location.
    pub(crate) fn sweep(&mut self) {
        let is_vertex =
            self.ir.entry_points[0].operands[0] == Operand::ExecutionModel(ExecutionModel::Vertex);
        let mut live: HashSet<Word> = self.code().flat_map(ids).collect();
        // A global refers only to earlier ones, so one pass backwards finds all that are needed.
        for global in self.globals().iter().rev() {
            let is_variable = |class| {
                global.class.opcode == Op::Variable
                    && global.operands[0] == Operand::StorageClass(class)
            };
            let is_needed = |id| {
                live.contains(&id)
                    || is_variable(StorageClass::Output)
                    || is_vertex && is_variable(StorageClass::Input) && self.built_in(id).is_none()
                    || self.built_in(id) == Some(BuiltIn::WorkgroupSize)
            };
            if global.result_id.is_none_or(is_needed) {
                live.extend(ids(global));
            }
        }
        let globals = &mut self.ir.types_global_values;
        globals.retain(|global| global.result_id.is_none_or(|id| live.contains(&id)));
        self.names.retain(|Target(id, _), _| live.contains(id));
        self.decorations.retain(|Target(id, _), _| live.contains(id));
        self.reindex();

        let interface = self.variables().into_iter().map(|variable| Operand::IdRef(variable.id));
        for entry_point in &mut self.ir.entry_points {
            // The execution model, the function and its name come before the variables.
            entry_point.operands.splice(3.., interface.clone());
        }
        let globals = &self.ir.types_global_values;
        self.ir.capabilities.retain(|instruction| {
            let capability = instruction.operands[0].unwrap_capability();
            globals.iter().any(|global| may_need(global, capability))
        });
    }
}

fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    let operands = instruction.operands.iter().filter_map(Operand::id_ref_any);
    operands.chain(instruction.result_type).chain(instruction.result_id)
}

/// False if only a type can call for the capability, and this global is no such type.
fn may_need(global: &Instruction, capability: Capability) -> bool {
    let image = |dim| global.operands.get(1) == Some(&Operand::Dim(dim));
    let number = |index, value| global.operands.get(index) == Some(&Operand::LiteralBit32(value));
    match capability {
        Capability::Float64 => global.class.opcode == Op::TypeFloat && number(0, 64),
        Capability::Sampled1D | Capability::Image1D => image(Dim::Dim1D),
        Capability::SampledRect | Capability::ImageRect => image(Dim::DimRect),
        Capability::SampledBuffer | Capability::ImageBuffer => image(Dim::DimBuffer),
        Capability::InputAttachment => image(Dim::DimSubpassData),
        Capability::SampledCubeArray => image(Dim::DimCube) && number(3, 1) && number(5, 1),
        Capability::ImageCubeArray => image(Dim::DimCube) && number(3, 1) && number(5, 2),
        Capability::StorageImageExtendedFormats => {
            global.class.opcode == Op::TypeImage
                && global.operands[6].required_capabilities().contains(&capability)
        }
        _ => true,
    }
}

//! A SPIR-V module from glslang, to query and to edit.

mod bools;
mod constants;
mod copies;
mod edit;
mod formulas;
mod opengl;
mod products;
mod sweep;
mod usage;

use std::collections::{BTreeMap, HashMap};

pub(crate) use formulas::Formulas;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass, Word};
pub(crate) use usage::Usage;

/// What a name or a decoration is attached to: an id, or a member of a struct.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target(Word, Option<u32>);

impl From<Word> for Target {
    fn from(id: Word) -> Self {
        Self(id, None)
    }
}

impl From<(Word, u32)> for Target {
    fn from((id, member): (Word, u32)) -> Self {
        Self(id, Some(member))
    }
}

/// A module with one entry point, in which every access chain starts at a variable or a parameter.
#[derive(Clone)]
pub(crate) struct Module {
    /// Everything but names and decorations.
    ir: dr::Module,
    names: BTreeMap<Target, String>,
    decorations: BTreeMap<Target, Vec<(Decoration, Vec<Operand>)>>,
    /// The position of each type, constant and global variable in `ir.types_global_values`.
    positions: HashMap<Word, usize>,
    /// The types and constants that edits can reuse.
    interned: HashMap<(Op, Option<Word>, Vec<Operand>), Word>,
}

/// A variable.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub id: Word,
    pub class: StorageClass,
    /// The type of its value.
    pub ty: Word,
}

impl Module {
    /// Parses a module, and drops what its code does not use.
    pub(crate) fn load(words: &[u32]) -> Result<Self, String> {
        let mut ir = dr::load_words(words)
            .map_err(|error| format!("this needs a Vulkan-only feature of SPIR-V ({error})"))?;
        ir.debug_module_processed.clear();

        let mut names = BTreeMap::new();
        for instruction in ir.debug_names.drain(..) {
            if let (target, [Operand::LiteralString(name)]) = split_target(&instruction) {
                names.insert(target, name.clone());
            }
        }
        let mut decorations = BTreeMap::<_, Vec<_>>::new();
        for instruction in ir.annotations.drain(..) {
            if let (target, [Operand::Decoration(kind), values @ ..]) = split_target(&instruction) {
                decorations.entry(target).or_default().push((*kind, values.to_vec()));
            }
        }

        let (positions, interned) = Default::default();
        let mut module = Self { ir, names, decorations, positions, interned };
        module.join_access_chains();
        module.sweep();
        module.repair_bool_arrays();
        module.spell_out_products();
        Ok(module)
    }

    /// The binary form, without what edits have left unused.
    pub(crate) fn assemble(mut self) -> Vec<u32> {
        self.sweep();
        let attach = |Target(id, member), ops: [Op; 2], rest: Vec<Operand>| {
            let target = [Operand::IdRef(id)].into_iter().chain(member.map(Operand::LiteralBit32));
            Instruction::new(
                ops[usize::from(member.is_some())],
                None,
                None,
                target.chain(rest).collect(),
            )
        };
        for (target, name) in self.names {
            let name = vec![Operand::LiteralString(name)];
            self.ir.debug_names.push(attach(target, [Op::Name, Op::MemberName], name));
        }
        for (target, decorations) in self.decorations {
            for (kind, mut values) in decorations {
                values.insert(0, Operand::Decoration(kind));
                self.ir.annotations.push(attach(
                    target,
                    [Op::Decorate, Op::MemberDecorate],
                    values,
                ));
            }
        }
        self.ir.assemble()
    }

    /// Every type, constant and global variable.
    pub(crate) fn globals(&self) -> &[Instruction] {
        &self.ir.types_global_values
    }

    /// The definition of a type, constant or global variable.
    pub(crate) fn global(&self, id: Word) -> &Instruction {
        &self.globals()[self.positions[&id]]
    }

    pub(crate) fn op(&self, id: Word) -> Op {
        self.global(id).class.opcode
    }

    /// An operand of a global's definition that is an id or a number.
    pub(crate) fn operand(&self, id: Word, index: usize) -> u32 {
        number(&self.global(id).operands[index])
    }

    pub(crate) fn variables(&self) -> Vec<Variable> {
        self.variables_in(self.globals().iter())
    }

    /// The variables of all functions.
    pub(crate) fn locals(&self) -> Vec<Variable> {
        self.variables_in(self.code())
    }

    fn variables_in<'a>(&self, all: impl Iterator<Item = &'a Instruction>) -> Vec<Variable> {
        let variables = all.filter(|instruction| instruction.class.opcode == Op::Variable);
        let describe = |variable: &Instruction| {
            let class = variable.operands[0].unwrap_storage_class();
            Some(Variable {
                id: variable.result_id?,
                class,
                ty: self.operand(variable.result_type?, 1),
            })
        };
        variables.filter_map(describe).collect()
    }

    /// The element type of an array.
    pub(crate) fn element(&self, ty: Word) -> Option<Word> {
        matches!(self.op(ty), Op::TypeArray | Op::TypeRuntimeArray).then(|| self.operand(ty, 0))
    }

    /// The type inside all array dimensions, and how many there are.
    pub(crate) fn innermost(&self, mut ty: Word) -> (Word, usize) {
        let mut dimensions = 0;
        while let Some(element) = self.element(ty) {
            (ty, dimensions) = (element, dimensions + 1);
        }
        (ty, dimensions)
    }

    /// The member types of a struct. Other types have none.
    pub(crate) fn members(&self, ty: Word) -> Vec<Word> {
        match self.op(ty) {
            Op::TypeStruct => self.global(ty).operands.iter().map(number).collect(),
            _ => Vec::new(),
        }
    }

    /// Empty if it has none.
    pub(crate) fn name(&self, target: impl Into<Target>) -> &str {
        self.names.get(&target.into()).map_or("", String::as_str)
    }

    fn decoration(&self, target: impl Into<Target>, wanted: Decoration) -> Option<&[Operand]> {
        let decorations = self.decorations.get(&target.into())?;
        decorations.iter().find(|(kind, _)| *kind == wanted).map(|(_, values)| &values[..])
    }

    pub(crate) fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    /// The number that a decoration carries.
    pub(crate) fn value(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.decoration(target, decoration)?.first().map(number)
    }

    pub(crate) fn built_in(&self, target: impl Into<Target>) -> Option<BuiltIn> {
        self.decoration(target, Decoration::BuiltIn)?.first().map(Operand::unwrap_built_in)
    }

    /// Whether it is a built-in variable or a block of them.
    pub(crate) fn is_built_in(&self, variable: Variable) -> bool {
        let first_member = (self.innermost(variable.ty).0, 0);
        self.built_in(variable.id).or(self.built_in(first_member)).is_some()
    }

    /// The arguments of an execution mode, if the module has it.
    pub(crate) fn mode(&self, wanted: ExecutionMode) -> Option<Vec<u32>> {
        self.ir.execution_modes.iter().find_map(|instruction| match &instruction.operands[..] {
            [_, Operand::ExecutionMode(mode), arguments @ ..] if *mode == wanted => {
                Some(arguments.iter().map(number).collect())
            }
            _ => None,
        })
    }

    pub(crate) fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.ir.capabilities.iter().map(|instruction| instruction.operands[0].unwrap_capability())
    }

    /// The SPIR-V extensions and instruction sets that it needs beyond GLSL's own.
    pub(crate) fn extensions(&self) -> impl Iterator<Item = &str> {
        let declarations = self.ir.extensions.iter().chain(&self.ir.ext_inst_imports);
        let names = declarations.map(|declaration| declaration.operands[0].unwrap_literal_string());
        names.filter(|&name| name != "GLSL.std.450")
    }

    /// The GLSL extensions that its source enables.
    pub(crate) fn source_extensions(&self) -> impl Iterator<Item = &str> {
        self.ir.debug_string_source.iter().filter_map(|note| match &note.operands[..] {
            [Operand::LiteralString(name)] => Some(name.as_str()),
            _ => None,
        })
    }

    /// The instructions of all functions.
    fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.ir.functions.iter().flat_map(dr::Function::all_inst_iter)
    }
}

fn number(operand: &Operand) -> u32 {
    operand.id_ref_any().unwrap_or_else(|| operand.unwrap_literal_bit32())
}

/// Splits the operands of a name or a decoration into its target and the rest.
fn split_target(instruction: &Instruction) -> (Target, &[Operand]) {
    match &instruction.operands[..] {
        [id, Operand::LiteralBit32(member), rest @ ..] => ((number(id), *member).into(), rest),
        operands => (number(&operands[0]).into(), &operands[1..]),
    }
}

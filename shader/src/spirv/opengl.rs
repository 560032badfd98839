//! Edits that only the code for OpenGL gets.

use std::collections::HashMap;

use rspirv::dr::{Block, Function, Instruction, Operand};
use rspirv::spirv::{BuiltIn, FunctionControl, Op, SelectionControl, StorageClass, Word};

use super::{Module, Variable, number};

impl Module {
    /// Negates `gl_Position.y` for each `EmitVertex`, since SPIRV-Cross would do so only at the end
    /// of `main`. Putting the position back serves code that changes it a little for the next vertex.
    pub(crate) fn flip_emitted_vertices(&mut self) -> Option<()> {
        let (chain, vec4) = self.position()?;
        let (float, y) = (self.operand(vec4, 0), self.int(1));
        let [to_vec4, to_float] = [vec4, float].map(|ty| self.pointer(StorageClass::Output, ty));
        self.rewrite(|module, instruction, code| {
            if instruction.class.opcode != Op::EmitVertex {
                return code.push(instruction);
            }
            let [whole, part, position, old, new] = [(); 5].map(|()| module.new_id());
            code.extend([
                value(Op::AccessChain, to_vec4, whole, &chain),
                value(Op::AccessChain, to_float, part, &[&chain[..], &[y]].concat()),
                value(Op::Load, vec4, position, &[whole]),
                value(Op::Load, float, old, &[part]),
                value(Op::FNegate, float, new, &[old]),
                statement(Op::Store, &[part, new]),
                instruction,
                statement(Op::Store, &[whole, position]),
            ]);
        });
        Some(())
    }

    /// The access chain to the output `gl_Position`, which glslang keeps in a block, and its type.
    fn position(&mut self) -> Option<([Word; 2], Word)> {
        let mut outputs =
            self.variables().into_iter().filter(|it| it.class == StorageClass::Output);
        let (block, index, ty) = outputs.find_map(|block| {
            let mut members = (0..).zip(self.members(block.ty));
            let is_position = |index| self.built_in((block.ty, index)) == Some(BuiltIn::Position);
            members.find(|&(index, _)| is_position(index)).map(|(index, ty)| (block.id, index, ty))
        })?;
        Some(([block, self.int(index)], ty))
    }

    /// Mesa 22.3 loses stores such as `gl_TessLevelOuter[gl_InvocationID] = level`, and with them the
    /// patch. This passes each to a function that has a store of its own for every index.
    pub(crate) fn store_levels_at_fixed_indices(&mut self) {
        let is_level = |variable: &Variable| {
            let built_in = self.built_in(variable.id);
            matches!(built_in, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner))
        };
        let levels = self.variables().into_iter().filter(is_level);
        let levels: HashMap<_, _> = levels.map(|level| (level.id, level)).collect();
        let values = self.globals().iter().chain(self.code());
        let types: HashMap<_, _> =
            values.filter_map(|it| it.result_id.zip(it.result_type)).collect();
        let void = self.ir.functions[0].def.as_ref().and_then(|main| main.result_type);
        let void = void.expect("glslang puts `main` first");

        let (mut chains, mut setters) = (HashMap::new(), Vec::new());
        self.rewrite(|module, mut instruction, code| {
            match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::AccessChain, &[Operand::IdRef(array), Operand::IdRef(index)]) => {
                    let varies =
                        !module.positions.contains_key(&index) || module.op(index) != Op::Constant;
                    if let Some(&level) = levels.get(&array).filter(|_| varies) {
                        chains.insert(instruction.result_id, (level, index));
                    }
                }
                (Op::Store, [to, level, ..]) => {
                    if let Some(&(array, index)) = chains.get(&Some(number(to))) {
                        let (id, setter) = module.level_setter(array, types[&index], void);
                        setters.push(setter);
                        let arguments = [id, index, number(level)];
                        instruction = value(Op::FunctionCall, void, module.new_id(), &arguments);
                    }
                }
                _ => {}
            }
            code.push(instruction);
        });
        self.ir.functions.extend(setters);
    }

    /// `void f(index, level) { switch (index) { case 0: array[0] = level; break; .. } }`
    fn level_setter(&mut self, array: Variable, index_type: Word, void: Word) -> (Word, Function) {
        let (float, len) = (self.operand(array.ty, 0), self.evaluate(self.operand(array.ty, 1)));
        let pointer = self.pointer(array.class, float);
        let signature = [void, index_type, float].map(Operand::IdRef);
        let signature = self.declare(Op::TypeFunction, None, signature.into());
        let [id, index, level, start, end] = [(); 5].map(|()| self.new_id());
        let block = |label, instructions| Block {
            label: Some(Instruction::new(Op::Label, None, Some(label), Vec::new())),
            instructions,
        };

        let (mut switch, mut cases) = (statement(Op::Switch, &[index, end]), Vec::new());
        for at in 0..len.unwrap_or(0) {
            let [label, element] = [(); 2].map(|()| self.new_id());
            switch.operands.extend([Operand::LiteralBit32(at), Operand::IdRef(label)]);
            let chain = value(Op::AccessChain, pointer, element, &[array.id, self.int(at)]);
            let store = statement(Op::Store, &[element, level]);
            cases.push(block(label, vec![chain, store, statement(Op::Branch, &[end])]));
        }
        let mut merge = statement(Op::SelectionMerge, &[end]);
        merge.operands.push(Operand::SelectionControl(SelectionControl::NONE));
        let mut def = value(Op::Function, void, id, &[signature]);
        def.operands.insert(0, Operand::FunctionControl(FunctionControl::NONE));
        let last = block(end, vec![statement(Op::Return, &[])]);
        let function = Function {
            def: Some(def),
            parameters: vec![
                value(Op::FunctionParameter, index_type, index, &[]),
                value(Op::FunctionParameter, float, level, &[]),
            ],
            blocks: [block(start, vec![merge, switch])]
                .into_iter()
                .chain(cases)
                .chain([last])
                .collect(),
            end: Some(statement(Op::FunctionEnd, &[])),
        };
        (id, function)
    }
}

fn statement(op: Op, ids: &[Word]) -> Instruction {
    Instruction::new(op, None, None, ids.iter().copied().map(Operand::IdRef).collect())
}

fn value(op: Op, ty: Word, id: Word, ids: &[Word]) -> Instruction {
    Instruction { result_type: Some(ty), result_id: Some(id), ..statement(op, ids) }
}

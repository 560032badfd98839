//! Matrix products and `normalize`, spelled out.
//!
//! Neither specification says in which order columns are summed, or whether `normalize` divides or
//! multiplies, and Mesa's GLSL and SPIR-V compilers choose differently. That moves vertices by a
//! rounding step, and so flips pixels at edges.

use std::collections::HashMap;
use std::mem;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op, Word};

use super::Module;

const NORMALIZE: u32 = GlslStd450Op::Normalize as u32;

impl Module {
    /// Turns each product with a matrix on the left into a sum of scaled columns, first to last,
    /// and `normalize(v)` into `v * inversesqrt(dot(v, v))`.
    pub(super) fn spell_out_products(&mut self) {
        let typed = self.ir.all_inst_iter().filter_map(|it| Some((it.result_id?, it.result_type?)));
        let types: HashMap<_, _> = typed.collect();
        let is_glsl =
            |set: &&Instruction| set.operands[0].unwrap_literal_string() == "GLSL.std.450";
        let glsl = self.ir.ext_inst_imports.iter().find(is_glsl).and_then(|set| set.result_id);
        let mut functions = mem::take(&mut self.ir.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for instruction in mem::take(&mut block.instructions) {
                let code = &mut block.instructions;
                match (instruction.class.opcode, instruction.result_id, &instruction.operands[..]) {
                    (
                        Op::MatrixTimesVector | Op::MatrixTimesMatrix,
                        Some(result),
                        &[Operand::IdRef(left), Operand::IdRef(right)],
                    ) => {
                        let precise = self.has(result, Decoration::NoContraction);
                        Writer { module: self, code, precise }.product(result, left, right, &types);
                    }
                    (
                        Op::ExtInst,
                        Some(result),
                        &[
                            Operand::IdRef(set),
                            Operand::LiteralExtInstInteger(NORMALIZE),
                            Operand::IdRef(vector),
                        ],
                    ) if Some(set) == glsl && self.op(types[&result]) == Op::TypeVector => {
                        let precise = self.has(result, Decoration::NoContraction);
                        Writer { module: self, code, precise }.normalize(
                            result,
                            set,
                            vector,
                            types[&result],
                        );
                    }
                    _ => code.push(instruction),
                }
            }
        }
        self.ir.functions = functions;
    }
}

struct Writer<'a> {
    module: &'a mut Module,
    code: &'a mut Vec<Instruction>,
    precise: bool,
}

impl Writer<'_> {
    fn product(&mut self, result: Word, left: Word, right: Word, types: &HashMap<Word, Word>) {
        let (columns, column) = self.parts(left, types[&left]);
        if self.module.op(types[&right]) == Op::TypeMatrix {
            let (vectors, vector) = self.parts(right, types[&right]);
            let sums = Vec::from_iter(
                vectors.into_iter().map(|it| self.sum(&columns, column, it, vector)),
            );
            self.emit(Op::CompositeConstruct, types[&result], sums.into_iter().map(Operand::IdRef));
        } else {
            self.sum(&columns, column, right, types[&right]);
        }
        self.finish(result);
    }

    /// `glsl` is the set of GLSL's functions.
    fn normalize(&mut self, result: Word, glsl: Word, vector: Word, ty: Word) {
        let scalar = self.module.operand(ty, 0);
        let square = self.arithmetic(Op::Dot, scalar, [vector; 2]);
        let root = Operand::LiteralExtInstInteger(GlslStd450Op::InverseSqrt as u32);
        let scale =
            self.emit(Op::ExtInst, scalar, [Operand::IdRef(glsl), root, Operand::IdRef(square)]);
        self.arithmetic(Op::VectorTimesScalar, ty, [vector, scale]);
        self.finish(result);
    }

    /// Has the last instruction take the place of the one that gave `result`.
    fn finish(&mut self, result: Word) {
        let last = self.code.last_mut().expect("something was emitted");
        self.module.undecorate(
            last.result_id.replace(result).expect("each has a result"),
            Decoration::NoContraction,
        );
    }

    /// `columns`, each of type `column`, scaled by the components of `weights` and added up.
    fn sum(&mut self, columns: &[Word], column: Word, weights: Word, vector: Word) -> Word {
        let mut sum = None;
        for (&part, weight) in columns.iter().zip(self.parts(weights, vector).0) {
            let term = self.arithmetic(Op::VectorTimesScalar, column, [part, weight]);
            sum = Some(sum.map_or(term, |sum| self.arithmetic(Op::FAdd, column, [sum, term])));
        }
        sum.expect("a matrix has columns")
    }

    /// The columns of a matrix or the components of a vector, and their type.
    fn parts(&mut self, value: Word, ty: Word) -> (Vec<Word>, Word) {
        let (part, count) = (self.module.operand(ty, 0), self.module.operand(ty, 1));
        let operands = |index| [Operand::IdRef(value), Operand::LiteralBit32(index)];
        (
            (0..count)
                .map(|index| self.emit(Op::CompositeExtract, part, operands(index)))
                .collect(),
            part,
        )
    }

    fn arithmetic(&mut self, op: Op, ty: Word, operands: [Word; 2]) -> Word {
        let id = self.emit(op, ty, operands.map(Operand::IdRef));
        if self.precise {
            self.module.decorate(id, Decoration::NoContraction, None);
        }
        id
    }

    fn emit(&mut self, op: Op, ty: Word, operands: impl IntoIterator<Item = Operand>) -> Word {
        let id = self.module.new_id();
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands.into_iter().collect()));
        id
    }
}

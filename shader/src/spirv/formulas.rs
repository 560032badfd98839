//! Integer and `bool` constants as formulas over the specialization constants.

use std::collections::HashMap;

use lockstride_types::shader::{Operator, Term};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

use super::Module;

/// Appends terms to a list. Each method returns the index of the term that it describes.
pub(crate) struct Formulas<'a> {
    module: &'a Module,
    terms: &'a mut Vec<Term>,
    known: HashMap<Word, u32>,
}

impl<'a> Formulas<'a> {
    pub(crate) fn new(module: &'a Module, terms: &'a mut Vec<Term>) -> Self {
        Self { module, terms, known: HashMap::new() }
    }

    pub(crate) fn number(&mut self, value: u32) -> u32 {
        self.push(Term::Number { value })
    }

    pub(crate) fn apply(&mut self, operator: Operator, a: u32, b: u32) -> u32 {
        self.push(Term::Apply { operator, terms: [a, b] })
    }

    /// `None` if `id` is no scalar constant, or takes an operation that sizes have no use for.
    pub(crate) fn constant(&mut self, id: Word) -> Option<u32> {
        if let Some(&term) = self.known.get(&id) {
            return Some(term);
        }
        let module = self.module;
        let constant = &module.globals()[*module.positions.get(&id)?];
        let term = match (constant.class.opcode, &constant.operands[..]) {
            (Op::Constant | Op::SpecConstant, &[Operand::LiteralBit32(value)]) => {
                self.scalar(id, value)
            }
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => self.scalar(id, 1),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => self.scalar(id, 0),
            (Op::SpecConstantOp, [Operand::LiteralSpecConstantOpInteger(op), arguments @ ..]) => {
                self.operation(*op, arguments)?
            }
            _ => return None,
        };
        self.known.insert(id, term);
        Some(term)
    }

    fn scalar(&mut self, constant: Word, default: u32) -> u32 {
        match self.module.value(constant, Decoration::SpecId) {
            Some(id) => self.push(Term::Constant { id, default }),
            None => self.number(default),
        }
    }

    fn operation(&mut self, op: Op, arguments: &[Operand]) -> Option<u32> {
        if let (Op::CompositeExtract, &[Operand::IdRef(vector), Operand::LiteralBit32(index)]) =
            (op, arguments)
        {
            let is_literal = self.module.op(vector) == Op::SpecConstantComposite;
            return self.constant(is_literal.then(|| self.module.operand(vector, index as usize))?);
        }
        let terms = arguments.iter().map(|argument| self.constant(argument.id_ref_any()?));
        let (operator, a, b) = match (op, &terms.collect::<Option<Vec<_>>>()?[..]) {
            (Op::Select, &[a, b, c]) => return Some(self.push(Term::Select { terms: [a, b, c] })),
            (Op::SNegate, &[a]) => (Operator::ISub, self.number(0), a),
            (Op::Not, &[a]) => (Operator::BitwiseXor, self.number(u32::MAX), a),
            (Op::LogicalNot, &[a]) => (Operator::IEqual, self.number(0), a),
            (_, &[a, b]) => (binary(op)?, a, b),
            _ => return None,
        };
        Some(self.apply(operator, a, b))
    }

    fn push(&mut self, term: Term) -> u32 {
        self.terms.push(term);
        self.terms.len() as u32 - 1
    }
}

fn binary(op: Op) -> Option<Operator> {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match op {
                $(Op::$name => Some(Operator::$name),)*
                Op::LogicalAnd => Some(Operator::BitwiseAnd),
                Op::LogicalOr => Some(Operator::BitwiseOr),
                _ => None,
            }
        };
    }
    same_names! {
        IAdd ISub IMul UDiv SDiv UMod SMod ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic
        BitwiseAnd BitwiseOr BitwiseXor IEqual INotEqual ULessThan UGreaterThan ULessThanEqual
        UGreaterThanEqual SLessThan SGreaterThan SLessThanEqual SGreaterThanEqual
    }
}

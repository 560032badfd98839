//! What specialization constants may do to the lengths of arrays.

use std::collections::{HashMap, HashSet};

use bumpalo::Bump;
use lockstride_types::shader::{Operator, SizeRange, Sizes};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::Unit;
use crate::error::Mistakes;
use crate::spirv::{Formulas, Variable};

/// How far constants may grow a variable that each invocation has for itself. Neither API states
/// a limit, and drivers keep such variables in registers or on a stack.
const MOST_PRIVATE_BYTES: u32 = 64 << 10;

/// Call it while the arrays in blocks still have their specialized lengths.
pub(super) fn link<'a>(units: &[Unit], arena: &'a Bump, mistakes: &mut Mistakes) -> Sizes<'a> {
    let (mut terms, mut ranges, mut shared_bytes) = (Vec::new(), Vec::new(), None);
    for unit in units {
        let mut stage = Stage {
            unit,
            formulas: Formulas::new(&unit.module, &mut terms),
            ranges: &mut ranges,
            arena,
            reached: unit.module.lengths_reached(),
            bytes: HashMap::new(),
        };
        match stage.measure() {
            Ok(term) => shared_bytes = term,
            Err(what) => {
                let text = format!("{what} is too complex a specialization expression");
                mistakes.add(unit.stage, text);
            }
        }
    }
    Sizes {
        terms: arena.alloc_slice_copy(&terms),
        ranges: arena.alloc_slice_copy(&ranges),
        shared_bytes,
    }
}

struct Stage<'a, 'arena> {
    unit: &'a Unit,
    formulas: Formulas<'a>,
    ranges: &'a mut Vec<SizeRange<'arena>>,
    arena: &'arena Bump,
    /// By array type, the length that the code's fixed indices need.
    reached: HashMap<Word, u32>,
    /// By type, the term of its size.
    bytes: HashMap<Word, u32>,
}

impl Stage<'_, '_> {
    /// Gives the term of the `shared` memory if that can change. An error says what has no formula.
    fn measure(&mut self) -> Result<Option<u32>, String> {
        let module = &self.unit.module;
        let mut shared_changes = false;
        for variable in module.variables().into_iter().chain(module.locals()) {
            let name = module.name(variable.id);
            let before = self.ranges.len();
            self.limit_lengths(variable, variable.ty, name, &mut HashSet::new())?;
            match variable.class {
                _ if self.ranges.len() == before => {}
                StorageClass::Workgroup => shared_changes = true,
                StorageClass::Private | StorageClass::Function => {
                    let term = self.bytes(variable.ty);
                    let most = self.unit.plain_type(variable.ty).std430_size();
                    let what = format!("the size in bytes of `{name}` in {}", self.unit.file);
                    let most = most.max(MOST_PRIVATE_BYTES);
                    self.ranges.push(SizeRange {
                        what: self.arena.alloc_str(&what),
                        term,
                        least: 1,
                        most,
                    });
                }
                _ => {}
            }
        }
        Ok(shared_changes.then(|| {
            let mut total = self.formulas.number(0);
            for variable in self.unit.variables(&[StorageClass::Workgroup]) {
                let bytes = self.bytes(variable.ty);
                total = self.formulas.apply(Operator::SizeSum, total, bytes);
            }
            total
        }))
    }

    /// Adds a range for each specialized length in `ty`, which is the part `name` of `variable`.
    fn limit_lengths(
        &mut self,
        variable: Variable,
        ty: Word,
        name: &str,
        seen: &mut HashSet<Word>,
    ) -> Result<(), String> {
        let module = &self.unit.module;
        if !seen.insert(ty) {
            return Ok(());
        }
        if module.op(ty) == Op::TypeArray && module.op(module.operand(ty, 1)) != Op::Constant {
            let what = format!("the length of `{name}` in {}", self.unit.file);
            let len = module.operand(ty, 1);
            let Some((term, default)) = self.formulas.constant(len).zip(module.evaluate(len))
            else {
                return Err(what);
            };
            let reached = self.reached.get(&ty).copied().unwrap_or(1);
            let (least, most) = match variable.class {
                // It keeps its default length, so the code may use any part of that.
                _ if module.has(ty, Decoration::ArrayStride) => (0, default),
                // Locations are given out by the default length.
                StorageClass::Input | StorageClass::Output => (default, default),
                StorageClass::Workgroup | StorageClass::Private | StorageClass::Function => {
                    (reached, i32::MAX.cast_unsigned())
                }
                // Rust supplies the default number of resources.
                _ => (reached, default),
            };
            self.ranges.push(SizeRange { what: self.arena.alloc_str(&what), term, least, most });
        }
        if let Some(element) = module.element(ty) {
            self.limit_lengths(variable, element, name, seen)?;
        }
        for (index, member) in (0..).zip(module.members(ty)) {
            self.limit_lengths(variable, member, module.name((ty, index)), seen)?;
        }
        Ok(())
    }

    /// The term of a type's size with std430 packing. Its lengths all have formulas.
    fn bytes(&mut self, ty: Word) -> u32 {
        if let Some(&term) = self.bytes.get(&ty) {
            return term;
        }
        let module = &self.unit.module;
        let term = match module.op(ty) {
            Op::TypeArray => {
                let element = self.bytes(module.operand(ty, 0));
                let stride = self.aligned(element, ty);
                let len = self.formulas.constant(module.operand(ty, 1));
                let len = len.expect("`limit_lengths` refuses a length with no formula");
                self.formulas.apply(Operator::SizeProduct, stride, len)
            }
            Op::TypeStruct => {
                let mut end = self.formulas.number(0);
                for member in module.members(ty) {
                    let (offset, bytes) = (self.aligned(end, member), self.bytes(member));
                    end = self.formulas.apply(Operator::SizeSum, offset, bytes);
                }
                self.aligned(end, ty)
            }
            _ => self.formulas.number(self.unit.plain_type(ty).std430_size()),
        };
        self.bytes.insert(ty, term);
        term
    }

    fn aligned(&mut self, bytes: u32, ty: Word) -> u32 {
        let alignment = self.formulas.number(self.unit.plain_type(ty).std430_alignment());
        self.formulas.apply(Operator::SizeAligned, bytes, alignment)
    }
}

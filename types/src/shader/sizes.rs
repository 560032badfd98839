//! Sizes that specialization constants decide, as formulas for pipeline creation to check.

/// Every size in a program that depends on a specialization constant.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<'a> {
    /// The formulas. A term refers to earlier ones by their index.
    pub terms: &'a [Term],
    /// The ranges that terms must keep to.
    pub ranges: &'a [SizeRange<'a>],
    /// The term that replaces [`Workgroup::shared_bytes`](super::Workgroup::shared_bytes), if any.
    pub shared_bytes: Option<u32>,
}

/// The values that an array's length or size may take.
#[derive(Clone, Copy, Debug)]
pub struct SizeRange<'a> {
    /// What is measured, in words for a message.
    pub what: &'a str,
    /// The index of its term.
    pub term: u32,
    /// Its least value.
    pub least: u32,
    /// Its greatest value.
    pub most: u32,
}

/// One step of a formula over 32-bit words.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// A fixed value.
    Number {
        /// Its bits.
        value: u32,
    },
    /// An integer or `bool` specialization constant.
    Constant {
        /// Its `constant_id`.
        id: u32,
        /// Its value unless it is set.
        default: u32,
    },
    /// An operation on two terms.
    Apply {
        /// The operation.
        operator: Operator,
        /// Its left and right operands.
        terms: [u32; 2],
    },
    /// GLSL's `?:`.
    Select {
        /// The condition, the value if it holds, and the value if not.
        terms: [u32; 3],
    },
}

/// An operation on 32-bit words. Those that SPIR-V has bear its names.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "SPIR-V defines them")]
pub enum Operator {
    IAdd,
    ISub,
    IMul,
    UDiv,
    SDiv,
    UMod,
    SMod,
    ShiftLeftLogical,
    ShiftRightLogical,
    ShiftRightArithmetic,
    BitwiseAnd,
    BitwiseOr,
    BitwiseXor,
    IEqual,
    INotEqual,
    ULessThan,
    UGreaterThan,
    ULessThanEqual,
    UGreaterThanEqual,
    SLessThan,
    SGreaterThan,
    SLessThanEqual,
    SGreaterThanEqual,
    /// A sum of bytes. Like the next two, it stops at `i32::MAX`.
    SizeSum,
    /// A product of bytes and a count.
    SizeProduct,
    /// Bytes, rounded up to an alignment.
    SizeAligned,
}

impl Operator {
    /// The result, or `None` where GLSL leaves it undefined.
    pub fn apply(self, a: u32, b: u32) -> Option<u32> {
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        let size = |bytes: Option<u32>| bytes.unwrap_or(u32::MAX).min(i32::MAX.cast_unsigned());
        Some(match self {
            Self::IAdd => a.wrapping_add(b),
            Self::ISub => a.wrapping_sub(b),
            Self::IMul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b)?,
            Self::SDiv => signed_a.checked_div(signed_b)?.cast_unsigned(),
            Self::SMod if signed_a < 0 || signed_b < 0 => return None,
            Self::UMod | Self::SMod => a.checked_rem(b)?,
            Self::ShiftLeftLogical => a.checked_shl(b)?,
            Self::ShiftRightLogical => a.checked_shr(b)?,
            Self::ShiftRightArithmetic => signed_a.checked_shr(b)?.cast_unsigned(),
            Self::BitwiseAnd => a & b,
            Self::BitwiseOr => a | b,
            Self::BitwiseXor => a ^ b,
            Self::IEqual => (a == b).into(),
            Self::INotEqual => (a != b).into(),
            Self::ULessThan => (a < b).into(),
            Self::UGreaterThan => (a > b).into(),
            Self::ULessThanEqual => (a <= b).into(),
            Self::UGreaterThanEqual => (a >= b).into(),
            Self::SLessThan => (signed_a < signed_b).into(),
            Self::SGreaterThan => (signed_a > signed_b).into(),
            Self::SLessThanEqual => (signed_a <= signed_b).into(),
            Self::SGreaterThanEqual => (signed_a >= signed_b).into(),
            Self::SizeSum => size(a.checked_add(b)),
            Self::SizeProduct => size(a.checked_mul(b)),
            Self::SizeAligned => size(a.checked_next_multiple_of(b)),
        })
    }
}

impl Term {
    /// The value of each term, or `None` if it is undefined. `set` gives the constant of an id.
    pub fn evaluate(terms: &[Self], set: impl Fn(u32) -> Option<u32>) -> Vec<Option<u32>> {
        let mut values: Vec<Option<u32>> = Vec::with_capacity(terms.len());
        for &term in terms {
            let at = |index: u32| *values.get(index as usize)?;
            values.push(match term {
                Self::Number { value } => Some(value),
                Self::Constant { id, default } => set(id).or(Some(default)),
                Self::Apply { operator, terms: [a, b] } => {
                    at(a).zip(at(b)).and_then(|(a, b)| operator.apply(a, b))
                }
                Self::Select { terms: [condition, yes, no] } => {
                    at(condition).and_then(|condition| at(if condition != 0 { yes } else { no }))
                }
            });
        }
        values
    }
}

impl Sizes<'_> {
    /// Those of a program in which constants size nothing.
    pub const NONE: Self = Self { terms: &[], ranges: &[], shared_bytes: None };
}

//! One value in a shader against one value in Rust, in a buffer or in `push` data.

use super::{Field, Mismatch, Variable, blocks, names, push};
use crate::shader::{Member, Scalar, Type};

/// Who decides where the bytes lie.
#[derive(Clone, Copy)]
pub(super) enum Memory {
    /// The shader reads the Rust bytes as they are, so offsets and strides must agree.
    Buffer,
    /// The bytes are copied into place, so only names and types must.
    Push,
}

/// A shader's variable, and the field that is to feed it.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) variable: Variable<'a>,
    pub(super) wanted: Type<'a>,
    pub(super) field: Field<'a>,
    pub(super) found: Type<'a>,
}

/// A vector, matrix or array, seen as evenly spaced elements.
#[derive(Clone, Copy)]
pub(super) struct Elements<'a> {
    pub(super) ty: Type<'a>,
    pub(super) len: Option<u32>,
    pub(super) stride: u32,
}

impl<'a> Pair<'a> {
    pub(super) const fn check(self, memory: Memory) -> Result<(), Mismatch<'a>> {
        self.check_part(self.wanted, self.found, memory)
    }

    /// Checks the pair itself or an element of it. Arrays are checked once, whatever their length.
    pub(super) const fn check_part(
        self,
        wanted: Type<'a>,
        found: Type<'a>,
        memory: Memory,
    ) -> Result<(), Mismatch<'a>> {
        let Self { variable, field, .. } = self;
        let found = peel(wanted, found);
        match wanted {
            Type::Vector(scalar, count) => match (vector(found), memory) {
                (Some((Scalar::Bool, _)), Memory::Buffer) => {
                    Err(Mismatch::Bool { variable, field })
                }
                (Some((given, len)), _) if len >= count && feeds(given, scalar) => Ok(()),
                _ => Err(self.wrong_type()),
            },
            Type::Struct { .. } => {
                let Type::Struct { .. } = found else { return Err(self.wrong_type()) };
                let inner = Self { wanted, found, ..self };
                match memory {
                    Memory::Buffer => blocks::check_members(inner),
                    Memory::Push => push::check_members(inner),
                }
            }
            Type::Matrix { .. } | Type::Array { .. } => {
                let (Some(needed), Some(given)) = (elements(wanted), elements(found)) else {
                    return Err(self.wrong_type());
                };
                let row_major = matches!(wanted, Type::Matrix { row_major: true, .. });
                if row_major != matches!(found, Type::Matrix { row_major: true, .. }) {
                    return Err(Mismatch::Majorness { variable, row_major, field });
                }
                if matches!((needed.len, given.len), (Some(a), Some(b)) if a != b) {
                    return Err(self.wrong_type());
                }
                attempt!(self.check_part(needed.ty, given.ty, memory));
                match memory {
                    Memory::Buffer => self.check_stride(needed.stride, given.stride, given.ty),
                    Memory::Push => Ok(()),
                }
            }
        }
    }

    pub(super) const fn check_stride(
        self,
        wanted: u32,
        found: u32,
        element: Type<'a>,
    ) -> Result<(), Mismatch<'a>> {
        if wanted == found {
            return Ok(());
        }
        Err(Mismatch::Stride { variable: self.variable, wanted, field: self.field, found, element })
    }

    /// A member of the shader's struct, with a field of the Rust one.
    pub(super) const fn inner(self, member: &Member<'a>, field: &Member<'a>) -> Self {
        Self {
            variable: self.variable_for(member),
            wanted: member.ty,
            field: self.field_for(field),
            found: field.ty,
        }
    }

    pub(super) const fn variable_for(self, member: &Member<'a>) -> Variable<'a> {
        self.variable.member(name(self.wanted), member)
    }

    pub(super) const fn field_for(self, field: &Member<'a>) -> Field<'a> {
        Field { owner: name(self.found), name: field.name }
    }

    /// If the shader's block has one member and the Rust type stands for that member rather than
    /// for the block, as in `Uniform<Mat4>`: the member, and the pair that it makes.
    pub(super) const fn sole_member(self) -> Option<(&'a Member<'a>, Self)> {
        let [member] = self.wanted.members() else { return None };
        if let Type::Struct { members: fields, .. } = self.found {
            each!(_, field in fields => {
                if names::fits(member.name, field.name) {
                    return None;
                }
            });
            let newtype = matches!(fields, [only] if only.name.is_empty());
            if !newtype && !matches!(member.ty, Type::Struct { .. }) {
                return None;
            }
        }
        Some((member, Self { variable: self.variable_for(member), wanted: member.ty, ..self }))
    }

    pub(super) const fn wrong_type(self) -> Mismatch<'a> {
        let Self { variable, wanted, field, found } = self;
        Mismatch::Type { variable, wanted, field, found }
    }
}

/// A shader's `bool` is four bytes, of which any that is not zero makes it true.
const fn feeds(rust: Scalar, glsl: Scalar) -> bool {
    rust as u8 == glsl as u8 || matches!((rust, glsl), (Scalar::U32 | Scalar::I32, Scalar::Bool))
}

/// Looks through a Rust struct that only wraps or pads the wanted value.
pub(super) const fn peel<'a>(wanted: Type<'a>, mut found: Type<'a>) -> Type<'a> {
    while let [only @ Member { offset: 0, .. }] = found.members() {
        let newtype = only.name.is_empty() && matches!(only.ty, Type::Struct { .. });
        if matches!(wanted, Type::Struct { .. }) && !newtype {
            break;
        }
        found = only.ty;
    }
    found
}

/// The component type and count of a vector, or of a Rust array that stands for one.
pub(super) const fn vector(ty: Type<'_>) -> Option<(Scalar, u32)> {
    match ty {
        Type::Vector(scalar, count) => Some((scalar, count)),
        Type::Array { element: &Type::Vector(scalar, 1), len: Some(len @ 1..=4), stride }
            if stride == scalar_size(scalar) =>
        {
            Some((scalar, len))
        }
        _ => None,
    }
}

pub(super) const fn elements(ty: Type<'_>) -> Option<Elements<'_>> {
    let (ty, len, stride) = match ty {
        Type::Vector(_, 1) | Type::Struct { .. } => return None,
        Type::Vector(scalar, count) => (Type::Vector(scalar, 1), Some(count), scalar_size(scalar)),
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            let (len, count) = if row_major { (rows, columns) } else { (columns, rows) };
            (Type::Vector(scalar, count), Some(len), stride)
        }
        Type::Array { element, len, stride } => (*element, len, stride),
    };
    Some(Elements { ty, len, stride })
}

pub(super) const fn name(ty: Type<'_>) -> &str {
    match ty {
        Type::Struct { name, .. } => name,
        _ => "",
    }
}

/// The bytes of a Rust value.
pub(super) const fn size(ty: Type<'_>) -> u32 {
    match (ty, elements(ty)) {
        (_, Some(Elements { len: Some(len), stride, .. })) => len.saturating_mul(stride),
        (Type::Struct { size, .. }, _) => size,
        (Type::Vector(scalar, _), _) => scalar_size(scalar),
        _ => 0,
    }
}

/// The bytes of a Rust scalar.
pub(super) const fn scalar_size(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 1,
        Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
        Scalar::F64 => 8,
    }
}

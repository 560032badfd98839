//! A GLSL type as the linker works on it, and the std140 rules.

use std::fmt;
use std::sync::Arc;

use lockstride_types::shader::Scalar;

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: u32,
}

/// A GLSL type. Outside buffers, its offsets and strides are zero.
#[derive(Clone, Debug)]
pub(crate) enum Type {
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
        stride: u32,
        row_major: bool,
    },
    Array {
        element: Box<Type>,
        len: Option<u32>,
        stride: u32,
    },
    Struct {
        name: String,
        members: Vec<Member>,
    },
    /// The `int` that glslang leaves in a uniform struct when it moves a sampler out.
    Hoisted,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    pub offset: u32,
    pub ty: Type,
    pub place: Place,
    /// Whether the code reaches any of it. Only then does it need a field.
    pub used: bool,
}

/// What must agree, besides the types themselves, for two types to be the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    Shape,
    Names,
    NamesAndLayout,
}

pub(crate) fn scalar_bytes(scalar: Scalar) -> u32 {
    if scalar == Scalar::F64 { 8 } else { 4 }
}

/// Sizes saturate, so that an absurd one fails a limit rather than wrapping round.
pub(crate) fn align(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Type {
    /// The bytes up to the end of its last member or element.
    pub(crate) fn size(&self) -> u32 {
        match *self {
            Self::Vector(scalar, components) => scalar_bytes(scalar) * components,
            Self::Matrix { rows, stride, row_major: true, .. } => rows * stride,
            Self::Matrix { columns, stride, .. } => columns * stride,
            Self::Array { len, stride, .. } => len.unwrap_or(0).saturating_mul(stride),
            Self::Struct { ref members, .. } => members.iter().map(Member::end).max().unwrap_or(0),
            Self::Hoisted => 4,
        }
    }

    /// The bytes that it takes with std430 packing, which is how `shared` memory is counted.
    pub(crate) fn std430_size(&self) -> u32 {
        self.packed(1).padded_size(1)
    }

    pub(crate) fn std430_alignment(&self) -> u32 {
        self.alignment(1)
    }

    /// The bytes before a following member may start, if it is laid out as std140.
    pub(crate) fn std140_size(&self) -> u32 {
        self.padded_size(16)
    }

    pub(crate) fn std140_alignment(&self) -> u32 {
        self.alignment(16)
    }

    /// The same type with std140 offsets and strides.
    pub(crate) fn std140(&self) -> Self {
        self.packed(16)
    }

    /// The same type with std430 offsets and strides.
    pub(crate) fn std430(&self) -> Self {
        self.packed(1)
    }

    /// `least` is the least alignment of a matrix, array or struct: 16 in std140, 1 in std430.
    fn alignment(&self, least: u32) -> u32 {
        match *self {
            Self::Vector(scalar, components) => {
                scalar_bytes(scalar) * components.next_power_of_two()
            }
            Self::Matrix { scalar, columns, rows, row_major, .. } => {
                let vector = Self::Vector(scalar, if row_major { columns } else { rows });
                vector.alignment(least).max(least)
            }
            Self::Array { ref element, .. } => element.alignment(least).max(least),
            Self::Struct { ref members, .. } => {
                members.iter().map(|member| member.ty.alignment(least)).fold(least, u32::max)
            }
            Self::Hoisted => 4,
        }
    }

    fn padded_size(&self, least: u32) -> u32 {
        match self {
            Self::Struct { .. } => align(self.size(), self.alignment(least)),
            _ => self.size(),
        }
    }

    fn packed(&self, least: u32) -> Self {
        let alignment = self.alignment(least);
        match *self {
            Self::Vector(..) | Self::Hoisted => self.clone(),
            Self::Matrix { scalar, columns, rows, row_major, .. } => {
                Self::Matrix { scalar, columns, rows, row_major, stride: alignment }
            }
            Self::Array { ref element, len, .. } => {
                let element = Box::new(element.packed(least));
                Self::Array { stride: align(element.size(), alignment), element, len }
            }
            Self::Struct { ref name, ref members } => {
                let mut end = 0;
                let members = members.iter().map(|member| {
                    let ty = member.ty.packed(least);
                    let offset = align(end, ty.alignment(least));
                    end = offset.saturating_add(ty.padded_size(least));
                    let (name, place) = (member.name.clone(), member.place.clone());
                    Member { name, offset, ty, place, used: member.used }
                });
                Self::Struct { name: name.clone(), members: members.collect() }
            }
        }
    }

    /// The locations that it takes between stages.
    pub(crate) fn locations(&self) -> u32 {
        self.sum(&|scalar, components| (scalar_bytes(scalar) * components).div_ceil(16))
    }

    /// Its 32-bit components.
    pub(crate) fn components(&self) -> u32 {
        self.sum(&|scalar, components| scalar_bytes(scalar) / 4 * components)
    }

    fn sum(&self, of_vector: &impl Fn(Scalar, u32) -> u32) -> u32 {
        match *self {
            Self::Vector(scalar, components) => of_vector(scalar, components),
            Self::Matrix { scalar, columns, rows, .. } => columns * of_vector(scalar, rows),
            Self::Array { ref element, len, .. } => {
                element.sum(of_vector).saturating_mul(len.unwrap_or(0))
            }
            Self::Struct { ref members, .. } => {
                members.iter().map(|member| member.ty.sum(of_vector)).fold(0, u32::saturating_add)
            }
            Self::Hoisted => 0,
        }
    }

    fn members_mut(&mut self) -> &mut [Member] {
        match self {
            Self::Array { element, .. } => element.members_mut(),
            Self::Struct { members, .. } => members,
            _ => &mut [],
        }
    }

    /// Marks the members along a path of member indices as used, and all inside the last.
    pub(crate) fn mark_used(&mut self, path: &[u32]) {
        let (members, rest) = match path.split_first() {
            Some((&index, rest)) => (&mut self.members_mut()[index as usize..][..1], rest),
            None => (self.members_mut(), path),
        };
        for member in members {
            member.used = true;
            member.ty.mark_used(rest);
        }
    }

    /// Marks what is used in a like type.
    pub(crate) fn add_uses(&mut self, other: &Self) {
        for (member, other) in self.members_mut().iter_mut().zip(other.members()) {
            member.used |= other.used;
            member.ty.add_uses(&other.ty);
        }
    }

    /// The type inside all its array dimensions.
    pub(crate) fn innermost(&self) -> &Self {
        match self {
            Self::Array { element, .. } => element.innermost(),
            other => other,
        }
    }

    /// The members of a struct, or of an array of structs.
    pub(crate) fn members(&self) -> &[Member] {
        match self.innermost() {
            Self::Struct { members, .. } => members,
            _ => &[],
        }
    }

    pub(crate) fn is_like(&self, other: &Self, likeness: Likeness) -> bool {
        let layout = |a: u32, b: u32| likeness < Likeness::NamesAndLayout || a == b;
        match (self, other) {
            (Self::Vector(a, m), Self::Vector(b, n)) => (a, m) == (b, n),
            (
                Self::Matrix { scalar, columns, rows, stride, row_major },
                Self::Matrix { scalar: s, columns: c, rows: r, stride: step, row_major: major },
            ) => (scalar, columns, rows, row_major) == (s, c, r, major) && layout(*stride, *step),
            (
                Self::Array { element, len, stride },
                Self::Array { element: e, len: n, stride: s },
            ) => len == n && layout(*stride, *s) && element.is_like(e, likeness),
            (Self::Struct { members: a, .. }, Self::Struct { members: b, .. }) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| {
                        (likeness < Likeness::Names || a.name == b.name)
                            && layout(a.offset, b.offset)
                            && a.ty.is_like(&b.ty, likeness)
                    })
            }
            (Self::Hoisted, Self::Hoisted) => true,
            _ => false,
        }
    }
}

impl Member {
    /// Whether Rust must supply it: the code uses it for more than its samplers.
    pub(crate) fn needs_data(&self) -> bool {
        match self.ty.innermost() {
            Type::Struct { members, .. } => members.iter().any(Self::needs_data),
            other => self.used && !matches!(other, Type::Hoisted),
        }
    }

    fn end(&self) -> u32 {
        self.offset.saturating_add(self.ty.size())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// As GLSL spells it, with the members of a struct.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = |scalar| match scalar {
            Scalar::Bool => ("bool", "b"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::F32 => ("float", ""),
            Scalar::F64 => ("double", "d"),
        };
        match *self {
            Self::Vector(scalar, 1) => f.write_str(spelling(scalar).0),
            Self::Vector(scalar, n) => write!(f, "{}vec{n}", spelling(scalar).1),
            Self::Matrix { scalar, columns, rows, row_major, .. } => {
                let major = if row_major { "row_major " } else { "" };
                write!(f, "{major}{}mat{columns}", spelling(scalar).1)?;
                if rows == columns { Ok(()) } else { write!(f, "x{rows}") }
            }
            Self::Array { .. } => {
                write!(f, "{}", self.innermost())?;
                let mut outer = self;
                while let Self::Array { element, len, .. } = outer {
                    write!(f, "[{}]", len.map(|len| len.to_string()).unwrap_or_default())?;
                    outer = element;
                }
                Ok(())
            }
            Self::Struct { ref name, ref members } => {
                write!(f, "{name} {{ ")?;
                members
                    .iter()
                    .try_for_each(|member| write!(f, "{} {}; ", member.ty, member.name))?;
                f.write_str("}")
            }
            Self::Hoisted => f.write_str("sampler"),
        }
    }
}

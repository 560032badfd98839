//! From the linker's working types to those of an interface, which live in an arena.

use bumpalo::Bump;
use lockstride_types::shader::{self as described, Origin};

use crate::types::{Likeness, Member, Place, Type, align};

pub(super) fn origin<'a>(place: &Place, arena: &'a Bump) -> Origin<'a> {
    Origin { file: arena.alloc_str(&place.file), line: place.line }
}

/// Which members of a struct are described.
#[derive(Clone, Copy)]
pub(super) enum View {
    /// Those that need a field. A struct ends with its last member.
    Used,
    /// All of them. A struct ends with its padding, and is aligned to at least this.
    Whole(u32),
}

impl View {
    /// The whole of a block. SPIR-V keeps only offsets, so they tell whether a storage or
    /// push-constant block asked for std140.
    pub(super) fn whole(block: &Type, is_uniform: bool) -> Self {
        let follows = |rules: Type| block.is_like(&rules, Likeness::NamesAndLayout);
        let is_std140 = is_uniform || follows(block.std140()) && !follows(block.std430());
        Self::Whole(if is_std140 { 16 } else { 1 })
    }

    pub(super) fn members<'a>(
        self,
        all: &[Member],
        arena: &'a Bump,
    ) -> &'a [described::Member<'a>] {
        let members = all.iter().filter(|member| match self {
            Self::Used => member.needs_data(),
            Self::Whole(_) => !matches!(member.ty.innermost(), Type::Hoisted),
        });
        arena.alloc_slice_copy(&Vec::from_iter(members.map(|member| described::Member {
            name: arena.alloc_str(&member.name),
            offset: member.offset,
            ty: self.ty(&member.ty, arena),
            origin: origin(&member.place, arena),
        })))
    }

    pub(super) fn ty<'a>(self, ty: &Type, arena: &'a Bump) -> described::Type<'a> {
        match *ty {
            Type::Vector(scalar, components) => described::Type::Vector(scalar, components),
            Type::Matrix { scalar, columns, rows, stride, row_major } => {
                described::Type::Matrix { scalar, columns, rows, stride, row_major }
            }
            Type::Array { ref element, len, stride } => {
                let mut element = self.ty(element, arena);
                if let (Self::Whole(_), described::Type::Struct { size, .. }) = (self, &mut element)
                {
                    *size = stride;
                }
                described::Type::Array { element: arena.alloc(element), len, stride }
            }
            Type::Struct { ref name, ref members } => described::Type::Struct {
                name: arena.alloc_str(name),
                size: match self {
                    Self::Used => ty.size(),
                    Self::Whole(least) => align(ty.size(), ty.std430_alignment().max(least)),
                },
                members: self.members(members, arena),
            },
            Type::Hoisted => unreachable!("`members` leaves samplers out"),
        }
    }
}

//! Uniform and storage blocks against the Rust bytes of a buffer, by offset.

use super::Mismatch;
use super::names::{self, Best, Fit};
use super::values::{Memory, Pair, name, peel, size};
use crate::shader::{Member, Type};

/// Checks a block against the type in its buffer.
pub(super) const fn check_block(pair: Pair<'_>) -> Result<(), Mismatch<'_>> {
    if let [array @ Member { offset: 0, ty: Type::Array { element, len: None, stride }, .. }] =
        pair.wanted.members()
        && !wraps(pair.found, array)
    {
        let pair = Pair { variable: pair.variable_for(array), wanted: **element, ..pair };
        attempt!(pair.check(Memory::Buffer));
        return pair.check_stride(*stride, size(pair.found), pair.found);
    }
    let found = peel(pair.wanted, pair.found);
    let whole = check_members(Pair { found, ..pair });
    match pair.sole_member() {
        Some((Member { offset: 0, .. }, sole)) if whole.is_err() => sole.check(Memory::Buffer),
        _ if !matches!(found, Type::Struct { .. }) => Err(pair.wrong_type()),
        _ => whole,
    }
}

/// Whether a Rust struct spells out a block that is one unsized array, rather than its element.
const fn wraps(found: Type<'_>, array: &Member<'_>) -> bool {
    let Type::Array { element, .. } = array.ty else { return false };
    each!(_, member in element.members() => {
        if names::fits(array.name, member.name) {
            return false;
        }
    });
    matches!(
        found.members(),
        [Member { name, ty: Type::Array { element: inner, .. }, .. }]
            if names::fits(array.name, name)
                && !matches!((element, inner), (Type::Vector(_, 2..), Type::Vector(_, 1)))
    )
}

/// Checks each member of the shader's struct against the field at its offset.
pub(super) const fn check_members(pair: Pair<'_>) -> Result<(), Mismatch<'_>> {
    let fields = pair.found.members();
    each!(_, member in pair.wanted.members() => {
        let field = attempt!(field_at(pair, member));
        let inner = pair.inner(member, field);
        attempt!(inner.check(Memory::Buffer));
        if let Type::Array { len: None, .. } = member.ty {
            each!(_, other in fields => {
                if other.offset > field.offset {
                    return Err(Mismatch::NotLast { variable: inner.variable, field: inner.field });
                }
            });
        }
    });
    Ok(())
}

const fn field_at<'a>(
    pair: Pair<'a>,
    member: &'a Member<'a>,
) -> Result<&'a Member<'a>, Mismatch<'a>> {
    let mut occupant = None;
    each!(_, field in pair.found.members() => {
        if field.offset == member.offset {
            if names::fits(member.name, field.name) {
                return Ok(field);
            }
            occupant = Some(field);
        }
    });
    let (mut named, mut straddler) = (Best::NONE, None);
    each!(_, field in pair.found.members() => {
        named.offer(Fit::of(member.name, field.name).score(), field);
        if field.offset < member.offset && member.offset - field.offset < size(field.ty) {
            straddler = Some(field);
        }
    });

    let variable = pair.variable_for(member);
    let misplaced = match (named.winner, occupant, straddler) {
        (None, Some(occupant), _) => return Ok(occupant),
        (Some(field), Some(occupant), _) if out_of_order(pair, member, field, occupant) => {
            let (field, occupant) = (pair.field_for(field), pair.field_for(occupant));
            return Err(Mismatch::Swapped { variable, field, occupant });
        }
        (Some(field), ..) => field,
        // With no name to go by, a field that starts too early and feeds nothing else is meant.
        (None, None, Some(field)) if !is_read(pair, field) => field,
        _ => return Err(Mismatch::NoFieldAtOffset { variable, member, owner: name(pair.found) }),
    };
    let (field, found) = (pair.field_for(misplaced), misplaced.offset);
    Err(Mismatch::Offset { variable, wanted: member.offset, field, found })
}

/// Whether padding cannot mend it, since the two fields come in the other order in the shader.
const fn out_of_order(
    pair: Pair<'_>,
    member: &Member<'_>,
    field: &Member<'_>,
    occupant: &Member<'_>,
) -> bool {
    each!(_, other in pair.wanted.members() => {
        if names::fits(other.name, occupant.name) {
            return (other.offset < member.offset) != (occupant.offset < field.offset);
        }
    });
    // The shader does not use the occupant, so only a like type hints at a swap.
    size(occupant.ty) == size(field.ty) && field.offset.abs_diff(occupant.offset) >= size(field.ty)
}

const fn is_read(pair: Pair<'_>, field: &Member<'_>) -> bool {
    each!(_, member in pair.wanted.members() => {
        if member.offset == field.offset {
            return true;
        }
    });
    false
}

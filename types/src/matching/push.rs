//! `push` data: matched by name, and copied to where the shader wants it.

use super::names::{self, Best, Fit};
use super::values::{Memory, Pair, elements, peel, scalar_size, vector};
use super::{Candidates, Field, Mismatch, PushCopy, Signature, Variable};
use crate::shader::{Interface, Member, Origin, Scalar, Type};

/// Checks a shader's push constants and loose uniforms against the `push` type of `signature`.
pub const fn check_push<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<(), Mismatch<'a>> {
    let Some(push) = signature.push else { return Ok(()) };
    let whole = match root(interface, push) {
        (Some(_), sole) => return sole.check(Memory::Push),
        (None, whole) => whole,
    };
    each!(_, member in interface.push.members => {
        match field_named(whole, member) {
            Ok(field) => attempt!(whole.inner(member, field).check(Memory::Push)),
            Err(Mismatch::NoField { .. }) if is_optional(interface, member) => {}
            Err(mismatch) => return Err(mismatch),
        }
    });
    Ok(())
}

const fn is_optional(interface: &Interface<'_>, member: &Member<'_>) -> bool {
    each!(_, name in interface.push.optional => {
        if names::same(name, member.name) {
            return true;
        }
    });
    false
}

pub(super) fn link<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<Vec<PushCopy>, Mismatch<'a>> {
    check_push(interface, signature)?;
    let Some(push) = signature.push else { return Ok(Vec::new()) };
    let (offset, pair) = root(interface, push);
    let mut copies = Vec::new();
    place(pair, 0, offset.unwrap_or(0), &mut copies)?;
    Ok(copies)
}

/// What to copy from a Rust value of type `found` into the block that has `member`.
pub(crate) fn link_value<'a>(
    member: &Member<'a>,
    found: Type<'a>,
) -> Result<Vec<PushCopy>, Mismatch<'a>> {
    let variable = Variable { parent: "", name: member.name, origin: member.origin };
    let (pair, mut copies) =
        (Pair { variable, wanted: member.ty, field: Field::GIVEN, found }, Vec::new());
    pair.check(Memory::Push)?;
    place(pair, 0, member.offset, &mut copies)?;
    Ok(copies)
}

/// The block with the `push` type, or the block's one member with it and that member's offset.
const fn root<'a>(interface: &Interface<'a>, push: Type<'a>) -> (Option<u32>, Pair<'a>) {
    let wanted =
        Type::Struct { name: "", size: interface.push.size, members: interface.push.members };
    let whole = Pair {
        variable: Variable { parent: "", name: "", origin: Origin::NONE },
        wanted,
        field: Field { owner: "", name: "push" },
        found: peel(wanted, push),
    };
    match whole.sole_member() {
        Some((member, sole)) if !matches!(push, Type::Struct { members: [], .. }) => {
            (Some(member.offset), sole)
        }
        _ => (None, whole),
    }
}

/// Checks each member of the shader's struct against the field of its name.
pub(super) const fn check_members(pair: Pair<'_>) -> Result<(), Mismatch<'_>> {
    each!(_, member in pair.wanted.members() => {
        let field = attempt!(field_named(pair, member));
        attempt!(pair.inner(member, field).check(Memory::Push));
    });
    Ok(())
}

const fn field_named<'a>(
    pair: Pair<'a>,
    member: &Member<'a>,
) -> Result<&'a Member<'a>, Mismatch<'a>> {
    let mut best = Best::NONE;
    each!(_, field in pair.found.members() => {
        match Fit::of(member.name, field.name) {
            Fit::No => {}
            Fit::Exact => return Ok(field),
            fit => best.offer(fit.score(), field),
        }
    });
    let variable = pair.variable_for(member);
    let Some(field) = best.winner else {
        return Err(Mismatch::NoField { variable, candidates: Candidates::Push(pair.found) });
    };
    if let Some(rival) = best.rival {
        let fields = [pair.field_for(field), pair.field_for(rival)];
        return Err(Mismatch::Ambiguous { variable, fields });
    }
    each!(_, other in pair.wanted.members() => {
        if names::contested(member.name, other.name, field.name) {
            let variables = [variable, pair.variable_for(other)];
            return Err(Mismatch::Contested { variables, field: pair.field_for(field) });
        }
    });
    Ok(field)
}

/// Lists the copies for a pair that has passed its check. Only scalars are copied, never padding.
fn place<'a>(
    pair: Pair<'a>,
    from: u32,
    to: u32,
    copies: &mut Vec<PushCopy>,
) -> Result<(), Mismatch<'a>> {
    let pair = Pair { found: peel(pair.wanted, pair.found), ..pair };
    if let Type::Vector(_, count) = pair.wanted {
        let (scalar, _) = vector(pair.found).ok_or(pair.wrong_type())?;
        let len = scalar_size(scalar);
        let spacing = if scalar == Scalar::Bool { 4 } else { len };
        for index in 0..count {
            add(copies, PushCopy { from: from + index * len, to: to + index * spacing, len });
        }
    } else if let (Some(needed), Some(given)) = (elements(pair.wanted), elements(pair.found)) {
        let element = Pair { wanted: needed.ty, found: given.ty, ..pair };
        for index in 0..needed.len.unwrap_or(0) {
            place(element, from + index * given.stride, to + index * needed.stride, copies)?;
        }
    } else {
        for member in pair.wanted.members() {
            // One with no field keeps its initialiser.
            let Ok(field) = field_named(pair, member) else { continue };
            place(pair.inner(member, field), from + field.offset, to + member.offset, copies)?;
        }
    }
    Ok(())
}

fn add(copies: &mut Vec<PushCopy>, next: PushCopy) {
    match copies.last_mut() {
        Some(last) if last.from + last.len == next.from && last.to + last.len == next.to => {
            last.len += next.len;
        }
        _ => copies.push(next),
    }
}

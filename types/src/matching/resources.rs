//! Blocks, samplers and images against the fields of the groups, by name and kind.

use super::blocks::check_block;
use super::names::{self, Best, Fit};
use super::values::Pair;
use super::{Candidates, Field, Mismatch, Signature, Slot, Variable};
use crate::shader::{Interface, Resource, ResourceKind};
use crate::{Binding, GroupLayout};

/// Checks a shader's blocks, samplers and images against the groups of `signature`.
pub const fn check_resources<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<(), Mismatch<'a>> {
    let dynamic = attempt!(dynamic_set(signature.groups));
    each!(_, resource in interface.resources => {
        attempt!(typed_slot(resource, interface.resources, signature.groups, dynamic.is_some()));
    });
    Ok(())
}

/// Checks one of a shader's resources against what a typed field holds, whatever its length.
pub fn check_resource<'a>(
    resource: &Resource<'a>,
    kind: ResourceKind<'a>,
) -> Result<(), Mismatch<'a>> {
    check_kind(resource, Field::GIVEN, kind)
}

/// The slot of each resource, and the resources of the dynamic group. Those are in the order of their
/// names, so that programs which declare them in another order share a layout.
pub(super) fn link<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<(Vec<Slot>, Option<Vec<usize>>), Mismatch<'a>> {
    let (all, set) = (interface.resources, dynamic_set(signature.groups)?);
    let typed =
        all.iter().map(|resource| typed_slot(resource, all, signature.groups, set.is_some()));
    let mut slots = typed.collect::<Result<Vec<_>, _>>()?;
    let mut rest = Vec::from_iter((0..all.len()).filter(|&at| slots[at].is_none()));
    rest.sort_by_key(|&at| all[at].own_name());
    for (binding, &at) in (0..).zip(&rest) {
        slots[at] = set.map(|set| Slot { set, binding });
    }
    Ok((slots.into_iter().flatten().collect(), set.map(|_| rest)))
}

const fn dynamic_set<'a>(groups: &[GroupLayout<'_>]) -> Result<Option<u32>, Mismatch<'a>> {
    let mut found = None;
    each!(set, group in groups => {
        if group.is_dynamic() && found.replace(set as u32).is_some() {
            return Err(Mismatch::TwoDynamicGroups);
        }
    });
    Ok(found)
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    slot: Slot,
    field: Field<'a>,
    binding: &'a Binding<'a>,
}

/// `None` if no field has its name, and there is a dynamic group to take it.
const fn typed_slot<'a>(
    resource: &Resource<'a>,
    all: &[Resource<'a>],
    groups: &'a [GroupLayout<'a>],
    has_dynamic: bool,
) -> Result<Option<Slot>, Mismatch<'a>> {
    // Two stages may give one name to different blocks. Among fields of equal name the one whose
    // type fits wins, and among those the one whose members are named alike.
    let mut best = Best::NONE;
    each!(set, group in groups => {
        each!(index, binding in group.bindings => {
            let score = score(resource, binding);
            if score > 0 {
                let slot = Slot { set: set as u32, binding: index as u32 };
                let field = Field { owner: group.name, name: binding.name };
                let candidate = Candidate { slot, field, binding };
                let fits = check(resource, candidate).is_ok() as u32;
                let alike = share_a_name(resource.kind, binding.kind) as u32;
                best.offer(4 * score + 2 * fits + alike, candidate);
            }
        });
    });
    let variable = variable(resource);
    let Some(winner) = best.winner else {
        if has_dynamic {
            return Ok(None);
        }
        return Err(Mismatch::NoField { variable, candidates: Candidates::Groups(groups) });
    };
    attempt!(check(resource, winner));
    if let Some(rival) = best.rival {
        return Err(Mismatch::Ambiguous { variable, fields: [winner.field, rival.field] });
    }
    if winner.binding.renames.is_empty() {
        each!(_, other in all => {
            if names::contested(resource.name, other.name, winner.field.name) {
                let variables = [variable, self::variable(other)];
                return Err(Mismatch::Contested { variables, field: winner.field });
            }
        });
    }
    Ok(Some(winner.slot))
}

/// The variable's name says more than the block's, so any fit of it wins.
const fn score(resource: &Resource<'_>, binding: &Binding<'_>) -> u32 {
    match best_fit(resource.name, binding) {
        0 => best_fit(resource.block_name, binding),
        score => score + Fit::Exact.score(),
    }
}

const fn best_fit(glsl: &str, binding: &Binding<'_>) -> u32 {
    let mut best = Fit::of(glsl, binding.name).score();
    each!(_, rename in binding.renames => {
        let score = Fit::of(glsl, rename).score();
        if score > best {
            best = score;
        }
    });
    best
}

const fn share_a_name(wanted: ResourceKind<'_>, found: ResourceKind<'_>) -> bool {
    use ResourceKind::{Storage, Uniform};
    if let (Uniform(block) | Storage { ty: block, .. }, Uniform(ty) | Storage { ty, .. }) =
        (wanted, found)
        && let [member, ..] = block.members()
    {
        each!(_, field in ty.members() => {
            if names::fits(member.name, field.name) {
                return true;
            }
        });
    }
    false
}

const fn check<'a>(resource: &Resource<'a>, candidate: Candidate<'a>) -> Result<(), Mismatch<'a>> {
    let Candidate { field, binding, .. } = candidate;
    attempt!(check_kind(resource, field, binding.kind));
    if resource.count != binding.count {
        let (wanted, found) = (resource.count, binding.count);
        return Err(Mismatch::Count { variable: variable(resource), wanted, field, found });
    }
    Ok(())
}

const fn check_kind<'a>(
    resource: &Resource<'a>,
    field: Field<'a>,
    kind: ResourceKind<'a>,
) -> Result<(), Mismatch<'a>> {
    use ResourceKind::{Storage, Uniform};
    let variable = variable(resource);
    match (resource.kind, kind) {
        (Storage { writable: true, .. }, Storage { writable: false, .. }) => {
            Err(Mismatch::ReadOnly { variable, field })
        }
        (Uniform(wanted), Uniform(found))
        | (Storage { ty: wanted, .. }, Storage { ty: found, .. }) => {
            check_block(Pair { variable, wanted, field, found })
        }
        (wanted, found) if same_texture(wanted, found) => Ok(()),
        (wanted, found) => Err(Mismatch::Kind { variable, wanted, field, found }),
    }
}

const fn same_texture(wanted: ResourceKind<'_>, found: ResourceKind<'_>) -> bool {
    use ResourceKind::{Image, Sampled};
    match (wanted, found) {
        (
            Sampled { dimension, scalar, shadow, multisampled },
            Sampled { dimension: d, scalar: s, shadow: compares, multisampled: has_samples },
        ) => {
            dimension as u8 == d as u8
                && scalar as u8 == s as u8
                && shadow == compares
                && multisampled == has_samples
        }
        (Image { dimension, scalar, format }, Image { dimension: d, scalar: s, format: given }) => {
            let same_format = match (format, given) {
                (Some(format), Some(given)) => format as u32 == given as u32,
                (format, _) => format.is_none(),
            };
            dimension as u8 == d as u8 && scalar as u8 == s as u8 && same_format
        }
        _ => false,
    }
}

const fn variable<'a>(resource: &Resource<'a>) -> Variable<'a> {
    Variable { parent: "", name: resource.own_name(), origin: resource.origin }
}

//! Blocks, samplers and images against the fields of the groups, by name and kind.

use super::blocks::check_block;
use super::names::{self, Best, Fit};
use super::values::{Pair, members};
use super::{Candidates, Field, Mismatch, Signature, Slot, Variable};
use crate::shader::{Interface, Resource, ResourceKind};
use crate::{Binding, GroupLayout};

/// Checks a shader's blocks, samplers and images against the groups of `signature`.
pub const fn check_resources<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<(), Mismatch<'a>> {
    each!(_, resource in interface.resources => {
        attempt!(slot_for(resource, interface.resources, signature.groups));
    });
    Ok(())
}

pub(super) fn link<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<Vec<Slot>, Mismatch<'a>> {
    let all = interface.resources;
    all.iter().map(|resource| slot_for(resource, all, signature.groups)).collect()
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    slot: Slot,
    field: Field<'a>,
    binding: &'a Binding<'a>,
}

const fn slot_for<'a>(
    resource: &Resource<'a>,
    all: &[Resource<'a>],
    groups: &'a [GroupLayout<'a>],
) -> Result<Slot, Mismatch<'a>> {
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
    Ok(winner.slot)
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
        && let [member, ..] = members(block)
    {
        each!(_, field in members(ty) => {
            if names::fits(member.name, field.name) {
                return true;
            }
        });
    }
    false
}

const fn check<'a>(resource: &Resource<'a>, candidate: Candidate<'a>) -> Result<(), Mismatch<'a>> {
    use ResourceKind::{Storage, Uniform};
    let (variable, Candidate { field, binding, .. }) = (variable(resource), candidate);
    match (resource.kind, binding.kind) {
        (Storage { writable: true, .. }, Storage { writable: false, .. }) => {
            return Err(Mismatch::ReadOnly { variable, field });
        }
        (Uniform(wanted), Uniform(found))
        | (Storage { ty: wanted, .. }, Storage { ty: found, .. }) => {
            attempt!(check_block(Pair { variable, wanted, field, found }));
        }
        (wanted, found) if same_texture(wanted, found) => {}
        (wanted, found) => return Err(Mismatch::Kind { variable, wanted, field, found }),
    }
    if resource.count != binding.count {
        return Err(Mismatch::Count {
            variable,
            wanted: resource.count,
            field,
            found: binding.count,
        });
    }
    Ok(())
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
    let name = if resource.name.is_empty() { resource.block_name } else { resource.name };
    Variable { parent: "", name, origin: resource.origin }
}

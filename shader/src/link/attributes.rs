//! The two ends of a pipeline: vertex inputs and fragment outputs.

use std::ops::Range;

use bumpalo::Bump;
use lockstride_types::shader::{Input, Output, Scalar};
use rspirv::spirv::{Decoration, StorageClass};

use super::Unit;
use super::describe::origin;
use crate::error::Mistakes;
use crate::spirv::Variable;
use crate::types::Type;

/// No device has more vertex attributes or colour targets.
const MAX_LOCATIONS: u32 = 64;

pub(super) fn inputs<'a>(
    unit: &mut Unit,
    arena: &'a Bump,
    mistakes: &mut Mistakes,
) -> &'a [Input<'a>] {
    arena.alloc_slice_copy(&link(unit, StorageClass::Input, arena, mistakes))
}

/// One for each location.
pub(super) fn outputs<'a>(
    unit: &mut Unit,
    arena: &'a Bump,
    mistakes: &mut Mistakes,
) -> &'a [Output<'a>] {
    let split = |Input { name, location, scalar, components, columns, origin, .. }| {
        (location..location + columns).map(move |location| Output {
            name,
            location,
            scalar,
            components,
            origin,
        })
    };
    let variables = link(unit, StorageClass::Output, arena, mistakes);
    arena.alloc_slice_copy(&Vec::from_iter(variables.into_iter().flat_map(split)))
}

/// Lists the inputs or the outputs that the code uses. Those without a location take the lowest
/// free ones, in the source's order.
fn link<'a>(
    unit: &mut Unit,
    class: StorageClass,
    arena: &'a Bump,
    mistakes: &mut Mistakes,
) -> Vec<Input<'a>> {
    let variables = unit.variables(&[class]);
    let given =
        |unit: &Unit, variable: Variable| unit.module.value(variable.id, Decoration::Location);
    let span = |start: u32, len: u32| start..start.saturating_add(len);
    let located = |&variable: &Variable| {
        Some(span(given(unit, variable)?, unit.type_of(variable).locations()))
    };
    let mut taken: Vec<Range<u32>> = variables.iter().filter_map(located).collect();

    let mut attributes = Vec::new();
    let mut unused = Vec::new();
    for variable in variables {
        let ty = unit.type_of(variable);
        let len = ty.locations();
        let is_free = |&start: &u32| {
            taken.iter().all(|range| range.end <= start || span(start, len).end <= range.start)
        };
        let location = given(unit, variable).or_else(|| (0..MAX_LOCATIONS).find(is_free));
        let location = location.unwrap_or(MAX_LOCATIONS);
        taken.push(span(location, len));
        if unit.usage(variable).is_none() {
            unused.push(variable);
            continue;
        }

        let (name, place) =
            (&*arena.alloc_str(unit.module.name(variable.id)), unit.place(variable));
        match shape(unit, variable, &ty, span(location, len)) {
            Ok((scalar, components, columns)) => {
                let located = given(unit, variable).is_some();
                unit.module.decorate(variable.id, Decoration::Location, location);
                attributes.push(Input {
                    name,
                    location,
                    located,
                    scalar,
                    components,
                    columns,
                    origin: origin(&place, arena),
                });
            }
            Err(why) => mistakes.add(unit.stage, format!("{place}: `{name}` {why}")),
        }
    }
    unit.module.make_private(&unused);
    attributes.sort_by_key(|attribute| attribute.location);
    attributes
}

/// The scalar, components and columns of an attribute, or why it cannot be one.
fn shape(
    unit: &Unit,
    variable: Variable,
    ty: &Type,
    locations: Range<u32>,
) -> Result<(Scalar, u32, u32), String> {
    let is_set =
        |decoration| unit.module.value(variable.id, decoration).is_some_and(|value| value != 0);
    if is_set(Decoration::Index) {
        return Err("has `index = 1`, but dual-source blending is not supported".into());
    }
    if is_set(Decoration::Component) {
        return Err("has a `component`, which is supported only between stages".into());
    }
    if locations.end > MAX_LOCATIONS {
        return Err(format!("does not fit in the first {MAX_LOCATIONS} locations"));
    }
    let (Type::Vector(scalar, rows) | Type::Matrix { scalar, rows, .. }) = *ty.innermost() else {
        return Err("is a struct or a block, which is supported only between stages".into());
    };
    let column = Type::Vector(scalar, rows).locations();
    let columns = ty.locations() / column;
    if column > 1 && columns > 1 {
        return Err(format!(
            "is a `{ty}`, whose locations differ on OpenGL and Vulkan: declare each column"
        ));
    }
    Ok((scalar, rows, columns))
}

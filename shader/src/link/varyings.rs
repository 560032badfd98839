//! Matching each stage's inputs to the outputs of the stage before it.
//!
//! The source's locations only say what goes with what. Each pair is then given a location afresh,
//! so that those the source gave and those it did not can never collide.

use std::collections::HashMap;
use std::fmt;

use lockstride_types::shader::Stage;
use rspirv::spirv::{Decoration, StorageClass, Word};

use super::Unit;
use crate::error::Mistakes;
use crate::spirv::{Module, Variable};
use crate::types::{Likeness, Place, Type};

/// An input or an output.
struct Varying {
    variable: Variable,
    stage: Stage,
    /// The name of its block, or else its own.
    name: String,
    is_block: bool,
    is_patch: bool,
    /// Its first location and component, if the source gives them.
    slot: Option<(u32, u32)>,
    /// Its type for one vertex.
    ty: Type,
    place: Place,
}

/// What passes from one stage to the next.
#[derive(Default)]
pub(super) struct Traffic {
    pub locations: u32,
    pub components: u32,
}

/// `consumer` is `None` after the last stage of a program with no fragment stage.
pub(super) fn link(
    producer: &mut Unit,
    mut consumer: Option<&mut Unit>,
    mistakes: &mut Mistakes,
) -> Traffic {
    let outputs = varyings(producer, StorageClass::Output);
    let inputs =
        consumer.as_ref().map(|unit| varyings(unit, StorageClass::Input)).unwrap_or_default();

    let mut readers = HashMap::<Word, &Varying>::new();
    for input in &inputs {
        let paired = find(input, &outputs, producer).and_then(|output| {
            match readers.insert(output.variable.id, input) {
                Some(other) => Err(format!(
                    "{input} and {other} at {} both read {output} at {}",
                    other.place, output.place
                )),
                None => Ok(()),
            }
        });
        if let Err(why) = paired {
            mistakes.add(input.stage, format!("{}: {why}", input.place));
        }
    }

    let mut traffic = Traffic::default();
    let mut unread = Vec::new();
    for output in &outputs {
        let reader = readers.get(&output.variable.id);
        // The invocations of a control stage can read each other's outputs.
        if reader.is_none() && output.stage != Stage::TessControl {
            unread.push(output.variable);
            continue;
        }
        locate(&mut producer.module, output, traffic.locations);
        if let Some((input, consumer)) = reader.zip(consumer.as_mut()) {
            locate(&mut consumer.module, input, traffic.locations);
            name_alike(&mut producer.module, output, &mut consumer.module, input);
        }
        traffic.locations = traffic.locations.saturating_add(output.ty.locations());
        traffic.components = traffic.components.saturating_add(output.ty.components());
    }
    producer.module.make_private(&unread);
    traffic
}

fn varyings(unit: &Unit, class: StorageClass) -> Vec<Varying> {
    let module = &unit.module;
    let describe = |variable: Variable| {
        let block_name = unit.block_name(variable);
        // A block may have its decorations on its members.
        let first_member = (module.innermost(variable.ty).0, 0);
        let value = |decoration| {
            module.value(variable.id, decoration).or(module.value(first_member, decoration))
        };
        let is_patch = module.has(variable.id, Decoration::Patch)
            || module.has(first_member, Decoration::Patch);
        let is_per_vertex = match unit.stage {
            Stage::TessControl => !is_patch,
            Stage::TessEval | Stage::Geometry => class == StorageClass::Input && !is_patch,
            _ => false,
        };
        Varying {
            variable,
            stage: unit.stage,
            name: block_name.unwrap_or(module.name(variable.id)).to_owned(),
            is_block: block_name.is_some(),
            is_patch,
            slot: value(Decoration::Location)
                .map(|location| (location, value(Decoration::Component).unwrap_or(0))),
            ty: match unit.type_of(variable) {
                Type::Array { element, .. } if is_per_vertex => *element,
                ty => ty,
            },
            place: unit.place(variable),
        }
    };
    unit.variables(&[class]).into_iter().map(describe).collect()
}

/// The output that feeds an input: by location where both give one, else by name.
fn find<'a>(
    input: &Varying,
    outputs: &'a [Varying],
    producer: &Unit,
) -> Result<&'a Varying, String> {
    let by_slot = outputs.iter().find(|output| output.slot.is_some() && output.slot == input.slot);
    let by_name = outputs.iter().find(|output| output.name == input.name);
    let (output, likeness) = match (by_slot, by_name) {
        (Some(output), _) => (output, Likeness::Shape),
        (_, Some(output)) if output.slot.is_none() || input.slot.is_none() => {
            (output, Likeness::Names)
        }
        _ => return Err(unmatched(input, outputs, by_name, producer)),
    };
    let alike = output.is_block == input.is_block && output.is_patch == input.is_patch;
    if alike && output.ty.is_like(&input.ty, likeness) {
        Ok(output)
    } else {
        Err(format!("{input} differs in type from {output} at {}", output.place))
    }
}

fn unmatched(
    input: &Varying,
    outputs: &[Varying],
    namesake: Option<&Varying>,
    producer: &Unit,
) -> String {
    let covers = |output: &&Varying| {
        let starts = output.slot.zip(input.slot).map(|(output, input)| (output.0, input.0));
        starts.is_some_and(|(start, wanted)| {
            start <= wanted && wanted - start < output.ty.locations()
        })
    };
    let is_near = |output: &&Varying| output.name.eq_ignore_ascii_case(&input.name);
    if let Some(output) = outputs.iter().find(covers) {
        return format!(
            "{input} overlaps {output} at {}, but must start where it does",
            output.place
        );
    }
    let missing = format!("{input} has no matching output in the {} stage", producer.stage.name());
    match namesake.or_else(|| outputs.iter().find(is_near)) {
        Some(output) => format!("{missing}; the nearest is {output} at {}", output.place),
        None => format!("{missing}, {}", producer.file),
    }
}

fn locate(module: &mut Module, varying: &Varying, location: u32) {
    let block = module.innermost(varying.variable.ty).0;
    for member in 0..varying.ty.members().len() as u32 {
        module.undecorate((block, member), Decoration::Location);
        module.undecorate((block, member), Decoration::Component);
    }
    module.undecorate(varying.variable.id, Decoration::Component);
    module.decorate(varying.variable.id, Decoration::Location, location);
}

/// OpenGL links blocks by name, and wants the same names inside blocks and structs.
fn name_alike(producer: &mut Module, output: &Varying, consumer: &mut Module, input: &Varying) {
    let name = format!("{:?}_{}", output.stage, output.name);
    if output.is_block {
        producer.rename(producer.innermost(output.variable.ty).0, name);
    } else {
        producer.rename(output.variable.id, &name);
        consumer.rename(input.variable.id, name);
    }
    copy_names(producer, output.variable.ty, consumer, input.variable.ty);
}

fn copy_names(producer: &Module, from: Word, consumer: &mut Module, to: Word) {
    let (from, to) = (producer.innermost(from).0, consumer.innermost(to).0);
    for (index, (a, b)) in (0..).zip(producer.members(from).into_iter().zip(consumer.members(to))) {
        consumer.rename(to, producer.name(from));
        consumer.rename((to, index), producer.name((from, index)));
        copy_names(producer, a, consumer, b);
    }
}

/// Such as ``the vertex output `vec3 normal` (location 1)``.
impl fmt::Display for Varying {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, ty, .. } = self;
        let direction = if self.variable.class == StorageClass::Input { "input" } else { "output" };
        let patch = if self.is_patch { "patch " } else { "" };
        write!(f, "the {} {direction} ", self.stage.name())?;
        if self.is_block {
            write!(f, "block `{patch}{ty}`")
        } else {
            write!(f, "`{patch}{ty} {name}`")
        }?;
        match self.slot {
            Some((location, 0)) => write!(f, " (location {location})"),
            Some((location, component)) => {
                write!(f, " (location {location}, component {component})")
            }
            None => Ok(()),
        }
    }
}

//! Blocks, samplers and images: merging them over the stages, and numbering them.

use std::collections::HashMap;

use bumpalo::Bump;
use lockstride_types::shader::{Resource, ResourceKind, Stage, Stages};
use rspirv::spirv::{Decoration, StorageClass};

use super::describe::{View, origin};
use super::{Unit, textures};
use crate::spirv::Variable;
use crate::types::{Likeness, Place, Type};

pub(super) const CLASSES: &[StorageClass] =
    &[StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::UniformConstant];

/// A resource, while stages still add their uses to it.
struct Merged {
    name: String,
    block_name: String,
    kind: Kind,
    count: u32,
    place: Place,
}

enum Kind {
    /// A block. `writable` is `None` for a uniform block.
    Block {
        ty: Type,
        writable: Option<bool>,
    },
    Texture(ResourceKind<'static>),
}

impl Merged {
    fn finish<'a>(&self, arena: &'a Bump) -> Resource<'a> {
        let kind = match self.kind {
            Kind::Texture(kind) => kind,
            Kind::Block { ref ty, writable } => {
                let ty = View::Used.ty(ty, arena);
                writable.map_or(ResourceKind::Uniform(ty), |writable| ResourceKind::Storage {
                    ty,
                    writable,
                })
            }
        };
        Resource {
            name: arena.alloc_str(&self.name),
            block_name: arena.alloc_str(&self.block_name),
            kind,
            count: self.count,
            // `survey` finds these two in the finished code.
            stages: Stages::NONE,
            writes: false,
            origin: origin(&self.place, arena),
        }
    }
}

/// Where a resource was first met.
struct First {
    number: usize,
    stage: Stage,
    /// The set and binding, if the source gives a binding.
    slot: Option<(u32, u32)>,
}

/// Lists the resources of all stages, and binds each to its position in the list.
pub(super) fn link<'a>(units: &mut [Unit], arena: &'a Bump) -> &'a [Resource<'a>] {
    let mut resources: Vec<Merged> = Vec::new();
    let mut by_name = HashMap::<(String, String), Vec<First>>::new();
    for unit in units {
        for variable in unit.variables(CLASSES) {
            let Some(resource) = describe(unit, variable) else { continue };
            let is_bound = unit.declaration(variable).is_some_and(|found| found.is_bound);
            let module = &mut unit.module;
            if let Kind::Block { writable: Some(false), .. } = resource.kind {
                // Without it, Vulkan asks for the features that allow stores in this stage.
                module.decorate(variable.id, Decoration::NonWritable, None);
            }
            let set = module.value(variable.id, Decoration::DescriptorSet).unwrap_or(0);
            let binding = module.value(variable.id, Decoration::Binding).filter(|_| is_bound);
            let slot = binding.map(|binding| (set, binding));

            let namesakes =
                by_name.entry((resource.name.clone(), resource.block_name.clone())).or_default();
            let same = namesakes.iter().find(|first| {
                !differ(first.slot, slot) && merge(&mut resources[first.number], &resource)
            });
            let number = same.map_or(resources.len(), |first| first.number);
            if number == resources.len() {
                namesakes.push(First { number, stage: unit.stage, slot });
                resources.push(resource);
            }
            module.decorate(variable.id, Decoration::DescriptorSet, 0);
            module.decorate(variable.id, Decoration::Binding, number as u32);
        }
    }

    // Two stages may use one name for different bindings. Rust tells them apart by stage.
    for namesakes in by_name.values() {
        for first in namesakes {
            if namesakes.iter().any(|other| differ(first.slot, other.slot)) {
                let Merged { name, block_name, .. } = &mut resources[first.number];
                *name = first.stage.qualify(if name.is_empty() { block_name } else { name });
            }
        }
    }
    arena.alloc_slice_fill_iter(resources.iter().map(|resource| resource.finish(arena)))
}

fn differ(a: Option<(u32, u32)>, b: Option<(u32, u32)>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

/// `None` for loose uniforms, which are `push` data.
fn describe(unit: &Unit, variable: Variable) -> Option<Merged> {
    if unit.holds_loose_uniforms(variable) {
        return None;
    }
    let module = &unit.module;
    let kind = if variable.class == StorageClass::UniformConstant {
        Kind::Texture(textures::kind(unit, variable).ok()?)
    } else {
        let written = unit.usage(variable)?.written;
        Kind::Block {
            ty: unit.type_of(variable).innermost().clone(),
            writable: (variable.class == StorageClass::StorageBuffer).then_some(written),
        }
    };
    let len =
        module.element(variable.ty).and_then(|_| module.evaluate(module.operand(variable.ty, 1)));
    Some(Merged {
        name: module.name(variable.id).to_owned(),
        block_name: unit.block_name(variable).unwrap_or_default().to_owned(),
        kind,
        count: len.unwrap_or(1),
        place: unit.place(variable),
    })
}

/// Adds another stage's use of a resource, if both stages declare it alike.
fn merge(resource: &mut Merged, other: &Merged) -> bool {
    match (&mut resource.kind, &other.kind) {
        _ if resource.count != other.count => false,
        (Kind::Texture(a), Kind::Texture(b)) => a == b,
        (Kind::Block { ty, writable }, Kind::Block { ty: other, writable: too })
            if writable.is_some() == too.is_some()
                && ty.is_like(other, Likeness::NamesAndLayout) =>
        {
            ty.add_uses(other);
            *writable = (*writable).max(*too);
            true
        }
        _ => false,
    }
}

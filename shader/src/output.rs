//! A compiled program as owned data, and its loan in the core's borrowed form.

use std::path::PathBuf;

use bumpalo::Bump;
use lockstride_types::shader::{self as lent, ResourceKind, Scalar, Shader, Stage};

use crate::types::{Member, Place, Type};

/// A compiled program.
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) name: String,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) stages: Vec<Code>,
    pub(crate) inputs: Vec<Attribute>,
    pub(crate) outputs: Vec<Attribute>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) push: Push,
    pub(crate) constants: Vec<Constant>,
    pub(crate) sizes: Sizes,
    /// The parts of the interface that borrow nothing.
    pub(crate) facts: lent::Interface<'static>,
}

#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub stage: Stage,
    pub spirv: Vec<u8>,
    pub glsl: String,
}

/// A vertex input or a fragment output.
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: String,
    pub location: u32,
    pub located: bool,
    pub scalar: Scalar,
    pub components: u32,
    pub columns: u32,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub name: String,
    pub block_name: String,
    pub kind: Kind,
    pub count: u32,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// A block. `writable` is `None` for a uniform block.
    Block {
        ty: Type,
        writable: Option<bool>,
    },
    Texture(ResourceKind<'static>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Push {
    pub size: u32,
    pub members: Vec<Member>,
    pub optional: Vec<String>,
    pub initial: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constant {
    pub name: String,
    pub id: u32,
    pub scalar: Scalar,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sizes {
    pub terms: Vec<lent::Term>,
    pub ranges: Vec<SizeRange>,
    pub shared_bytes: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct SizeRange {
    pub what: String,
    pub term: u32,
    pub least: u32,
    pub most: u32,
}

impl Output {
    /// Lends the program in the form that the matcher and the backends take.
    pub fn with_shader<R>(&self, visit: impl FnOnce(&Shader<'_>) -> R) -> R {
        visit(&self.lend(&Bump::new()))
    }

    /// Every file that was read, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn lend<'a>(&'a self, arena: &'a Bump) -> Shader<'a> {
        let stages = self.stages.iter().map(|code| lent::Code {
            stage: code.stage,
            spirv: &code.spirv,
            glsl: &code.glsl,
        });
        let inputs = self.inputs.iter().map(|input| lent::Input {
            name: &input.name,
            location: input.location,
            located: input.located,
            scalar: input.scalar,
            components: input.components,
            columns: input.columns,
            origin: origin(&input.place),
        });
        let outputs = self.outputs.iter().flat_map(|output| {
            (0..output.columns).map(|element| lent::Output {
                name: &output.name,
                location: output.location + element,
                scalar: output.scalar,
                components: output.components,
                origin: origin(&output.place),
            })
        });
        let resources = self.resources.iter().map(|resource| lent::Resource {
            name: &resource.name,
            block_name: &resource.block_name,
            kind: kind(resource, arena),
            count: resource.count,
            origin: origin(&resource.place),
        });
        let constants = self.constants.iter().map(|constant| lent::Constant {
            name: &constant.name,
            id: constant.id,
            scalar: constant.scalar,
        });
        let ranges = self.sizes.ranges.iter().map(|range| lent::SizeRange {
            what: &range.what,
            term: range.term,
            least: range.least,
            most: range.most,
        });
        let interface = lent::Interface {
            inputs: slice(inputs, arena),
            outputs: slice(outputs, arena),
            resources: slice(resources, arena),
            push: lent::Push {
                size: self.push.size,
                members: members(&self.push.members, arena),
                optional: slice(self.push.optional.iter().map(String::as_str), arena),
                initial: &self.push.initial,
            },
            constants: slice(constants, arena),
            sizes: lent::Sizes {
                terms: &self.sizes.terms,
                ranges: slice(ranges, arena),
                shared_bytes: self.sizes.shared_bytes,
            },
            ..self.facts
        };
        Shader { name: &self.name, stages: slice(stages, arena), interface }
    }
}

fn slice<T: Copy>(items: impl Iterator<Item = T>, arena: &Bump) -> &[T] {
    arena.alloc_slice_copy(&items.collect::<Vec<T>>())
}

fn origin(place: &Place) -> lent::Origin<'_> {
    lent::Origin { file: &place.file, line: place.line }
}

fn kind<'a>(resource: &'a Resource, arena: &'a Bump) -> ResourceKind<'a> {
    match &resource.kind {
        Kind::Texture(kind) => *kind,
        Kind::Block { ty: block, writable: None } => ResourceKind::Uniform(ty(block, arena)),
        &Kind::Block { ty: ref block, writable: Some(writable) } => {
            ResourceKind::Storage { ty: ty(block, arena), writable }
        }
    }
}

fn members<'a>(members: &'a [Member], arena: &'a Bump) -> &'a [lent::Member<'a>] {
    let members = members.iter().filter(|member| member.needs_data()).map(|member| lent::Member {
        name: &member.name,
        offset: member.offset,
        ty: ty(&member.ty, arena),
        origin: origin(&member.place),
    });
    slice(members, arena)
}

fn ty<'a>(owned: &'a Type, arena: &'a Bump) -> lent::Type<'a> {
    match *owned {
        Type::Vector(scalar, components) => lent::Type::Vector(scalar, components),
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            lent::Type::Matrix { scalar, columns, rows, stride, row_major }
        }
        Type::Array { ref element, len, stride } => {
            lent::Type::Array { element: arena.alloc(ty(element, arena)), len, stride }
        }
        Type::Struct { ref name, .. } => lent::Type::Struct {
            name,
            size: owned.size(),
            members: members(owned.members(), arena),
        },
        Type::Hoisted => unreachable!("`members` leaves samplers out"),
    }
}

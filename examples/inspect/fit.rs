//! Rust types that fit a shader, described as the derives would describe them.
//!
//! The same descriptions are printed and handed to the matcher, so what is printed is what was
//! checked. They are leaked, since they are needed until the tool exits.

use std::collections::HashSet;

use lockstride::driver::matching::Signature;
use lockstride::driver::shader::Shader;
use lockstride::reflect::{
    Binding, GroupLayout, Member, Origin, Resource, ResourceKind, Scalar, Type,
};
use lockstride::vertex::{Component, Conversion};
use lockstride::{Attribute, Format, Layout, VertexFormat};

use crate::names;

/// Where a value lives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Memory {
    /// The shader reads the Rust bytes, so they need its padding.
    Buffer,
    /// The layer places each field, so an ordinary struct will do.
    Push,
}

/// The structs that derive `Block`, each after those that it holds.
#[derive(Default)]
pub(crate) struct Structs {
    pub(crate) blocks: Vec<(Type<'static>, Memory)>,
    names: HashSet<&'static str>,
}

impl Structs {
    pub(crate) fn signature(&mut self, shader: &Shader<'_>) -> Signature<'static> {
        let push = match shader.interface.push.members {
            [] => <() as lockstride::Block>::TYPE,
            members => self.structure(&format!("{}Push", shader.name), members, 0, Memory::Push),
        };
        Signature {
            streams: Some(self.streams(shader)),
            defaults: &[],
            push: Some(push),
            groups: self.groups(shader),
        }
    }

    /// A type name like `glsl` that has not been given out.
    pub(crate) fn unused_name(&mut self, glsl: &str) -> &'static str {
        let stem = names::type_name(glsl);
        let mut candidates = [stem.clone()].into_iter().chain((2..).map(|n| format!("{stem}{n}")));
        let name = candidates.find(|name| !self.names.contains(name.as_str())).unwrap().leak();
        self.names.insert(name);
        name
    }

    fn streams(&mut self, shader: &Shader<'_>) -> &'static [Layout<'static>] {
        let inputs = shader.interface.inputs;
        let (mut attributes, mut end, mut align) = (Vec::new(), 0u32, 4);
        for input in inputs {
            let name = names::field(input.name, inputs.iter().map(|other| other.name));
            let component = match input.scalar {
                Scalar::F32 => Component::F32,
                Scalar::F64 => Component::F64,
                Scalar::I32 => Component::I32,
                Scalar::U32 | Scalar::Bool => Component::U32,
            };
            let format = VertexFormat::new(component, input.components, Conversion::None).unwrap();
            align = align.max(format.align());
            for column in 0..input.columns {
                let offset = end.next_multiple_of(format.align());
                attributes.push(Attribute::new(name, offset, format).at(input.location + column));
                end = offset + format.size();
            }
        }
        if attributes.is_empty() {
            return &[];
        }
        let name = self.unused_name(&format!("{}Vertex", shader.name));
        vec![Layout::new(name, end.next_multiple_of(align), attributes.leak())].leak()
    }

    /// One group, and another only if two stages give one name to different things.
    fn groups(&mut self, shader: &Shader<'_>) -> &'static [GroupLayout<'static>] {
        let mut groups: Vec<Vec<Resource<'_>>> = Vec::new();
        'resources: for resource in shader.interface.resources {
            for group in &mut groups {
                match group.iter_mut().find(|other| other.own_name() == resource.own_name()) {
                    None => group.push(*resource),
                    Some(other) if let Some(kind) = union(other, resource) => other.kind = kind,
                    Some(_) => continue,
                }
                continue 'resources;
            }
            groups.push(vec![*resource]);
        }
        let groups = groups.iter().map(|group| {
            let bindings = group.iter().map(|resource| Binding {
                name: names::field(resource.own_name(), group.iter().map(Resource::own_name)),
                renames: &[],
                kind: self.kind(resource.kind),
                count: resource.count,
            });
            let bindings = Vec::from_iter(bindings).leak();
            GroupLayout { name: self.unused_name(&format!("{}Bindings", shader.name)), bindings }
        });
        Vec::from_iter(groups).leak()
    }

    fn kind(&mut self, kind: ResourceKind<'_>) -> ResourceKind<'static> {
        use ResourceKind::*;
        match kind {
            Uniform(ty) => Uniform(self.fit(ty, size(ty).next_multiple_of(16), Memory::Buffer)),
            Storage { ty, writable } => {
                let ty = match ty.members() {
                    &[
                        Member {
                            offset: 0, ty: Type::Array { element, len: None, stride }, ..
                        },
                    ] => self.fit(*element, stride, Memory::Buffer),
                    _ => self.fit(ty, size(ty), Memory::Buffer),
                };
                Storage { ty, writable }
            }
            Sampled { dimension, scalar, shadow, multisampled } => {
                Sampled { dimension, scalar, shadow, multisampled }
            }
            Image { dimension, scalar, format } => {
                let any = match scalar {
                    Scalar::I32 => Format::Rgba32Sint,
                    Scalar::U32 => Format::Rgba32Uint,
                    _ => Format::Rgba8Unorm,
                };
                Image { dimension, scalar, format: format.or(Some(any)) }
            }
        }
    }

    /// The Rust type for a GLSL one. In a buffer, a vector or a struct grows to `room` bytes.
    fn fit(&mut self, ty: Type<'_>, room: u32, memory: Memory) -> Type<'static> {
        let array = |element: Type<'static>, len| Type::Array {
            element: Box::leak(Box::new(element)),
            len: Some(len),
            stride: size(element),
        };
        let room = if memory == Memory::Buffer { room } else { 0 };
        match ty {
            Type::Vector(Scalar::Bool, count) if memory == Memory::Buffer => {
                self.fit(Type::Vector(Scalar::U32, count), room, memory)
            }
            Type::Vector(scalar, count) => Type::Vector(scalar, count.max(room / bytes(scalar))),
            Type::Matrix { scalar, columns, rows, stride, row_major: true } => {
                let columns =
                    if memory == Memory::Buffer { stride / bytes(scalar) } else { columns };
                Type::Matrix {
                    scalar,
                    columns,
                    rows,
                    stride: columns * bytes(scalar),
                    row_major: true,
                }
            }
            Type::Matrix { scalar, columns, rows, stride, .. } => {
                array(self.fit(Type::Vector(scalar, rows), stride, memory), columns)
            }
            Type::Array { element, len, stride } => {
                array(self.fit(*element, stride, memory), len.unwrap_or(1))
            }
            Type::Struct { name, size, members } => {
                self.structure(name, members, room.max(size), memory)
            }
        }
    }

    fn structure(
        &mut self,
        name: &str,
        glsl: &[Member<'_>],
        room: u32,
        memory: Memory,
    ) -> Type<'static> {
        let (mut fields, mut end) = (Vec::new(), 0u32);
        for member in glsl {
            let ty = self.fit(member.ty, 0, memory);
            let offset = match memory {
                Memory::Buffer => member.offset,
                Memory::Push => end.next_multiple_of(alignment(ty)),
            };
            let name = names::field(member.name, glsl.iter().map(|other| other.name));
            fields.push(Member { name, offset, ty, origin: Origin::NONE });
            end = offset + size(ty);
        }
        let align = fields.iter().map(|field| alignment(field.ty)).max().unwrap_or(4);
        let bytes =
            if memory == Memory::Buffer { end.max(room) } else { end }.next_multiple_of(align);
        let is_same = |&&(ty, kind): &&(Type<'_>, Memory)| {
            (ty.members(), size(ty), kind) == (&fields[..], bytes, memory)
        };
        if let Some(&(known, _)) = self.blocks.iter().find(is_same) {
            return known;
        }
        let ty = Type::Struct { name: self.unused_name(name), size: bytes, members: fields.leak() };
        self.blocks.push((ty, memory));
        ty
    }
}

/// One block for two of one name, if their members agree wherever they overlap.
fn union<'a>(a: &Resource<'a>, b: &Resource<'a>) -> Option<ResourceKind<'a>> {
    let merge = |a: Type<'a>, b: Type<'a>| {
        let Type::Struct { name, .. } = a else { return None };
        let mut all = [a.members(), b.members()].concat();
        all.sort_by_key(|member| member.offset);
        all.dedup_by_key(|member| (member.offset, member.name, size(member.ty)));
        let apart = all.windows(2).all(|two| two[0].offset + size(two[0].ty) <= two[1].offset);
        apart.then(|| Type::Struct { name, size: size(a).max(size(b)), members: all.leak() })
    };
    match (a.kind, b.kind) {
        _ if a.count != b.count => None,
        (ResourceKind::Uniform(a), ResourceKind::Uniform(b)) => {
            merge(a, b).map(ResourceKind::Uniform)
        }
        (
            ResourceKind::Storage { ty, writable },
            ResourceKind::Storage { ty: other, writable: too },
        ) => Some(ResourceKind::Storage { ty: merge(ty, other)?, writable: writable || too }),
        _ => None,
    }
}

fn bytes(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 1,
        Scalar::F64 => 8,
        _ => 4,
    }
}

pub(crate) fn size(ty: Type<'_>) -> u32 {
    match ty {
        Type::Vector(scalar, count) => bytes(scalar) * count,
        Type::Matrix { rows, stride, row_major: true, .. } => rows * stride,
        Type::Matrix { columns, stride, .. } => columns * stride,
        Type::Array { len, stride, .. } => len.unwrap_or(1).saturating_mul(stride),
        Type::Struct { size, .. } => size,
    }
}

fn alignment(ty: Type<'_>) -> u32 {
    match ty {
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => bytes(scalar),
        Type::Array { element, .. } => alignment(*element),
        Type::Struct { members, .. } => members.iter().map(|m| alignment(m.ty)).max().unwrap_or(4),
    }
}

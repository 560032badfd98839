//! The layout of a group of resources.

use std::hash::{Hash, Hasher};

use crate::shader::{Resource, ResourceKind, Type};

/// The fields of a `Bindings` struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupLayout<'a> {
    /// The struct's name.
    pub name: &'a str,
    /// One entry for each field.
    pub bindings: &'a [Binding<'a>],
}

impl<'a> GroupLayout<'a> {
    /// That of a group whose fields are whatever a program's other groups do not feed.
    pub const DYNAMIC: Self = Self { name: "", bindings: &[] };

    /// Whether it is [`DYNAMIC`](Self::DYNAMIC).
    pub const fn is_dynamic(&self) -> bool {
        self.name.is_empty()
    }

    /// What a dynamic group turns out to hold.
    #[doc(hidden)]
    pub const fn reflected(bindings: &'a [Binding<'a>]) -> Self {
        Self { name: "dynamic", bindings }
    }

    /// Bytes that are equal for two layouts exactly if their names and types are, wherever in the
    /// source those stand.
    #[doc(hidden)]
    pub fn content(&self) -> Vec<u8> {
        let mut content = Content(Vec::new());
        self.name.hash(&mut content);
        for Binding { name, renames, kind, count } in self.bindings {
            (name, renames, count, std::mem::discriminant(kind)).hash(&mut content);
            match *kind {
                ResourceKind::Uniform(ty) => hash_type(ty, &mut content),
                ResourceKind::Storage { ty, writable } => {
                    writable.hash(&mut content);
                    hash_type(ty, &mut content);
                }
                ResourceKind::Sampled { dimension, scalar, shadow, multisampled } => {
                    (dimension, scalar, shadow, multisampled).hash(&mut content);
                }
                ResourceKind::Image { dimension, scalar, format } => {
                    (dimension, scalar, format).hash(&mut content);
                }
            }
        }
        content.0
    }
}

/// A hasher that forgets nothing.
struct Content(Vec<u8>);

impl Hasher for Content {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes are the result")
    }
}

/// Hashes all but the origins.
pub(crate) fn hash_type(ty: Type<'_>, state: &mut impl Hasher) {
    std::mem::discriminant(&ty).hash(state);
    match ty {
        Type::Vector(scalar, count) => (scalar, count).hash(state),
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            (scalar, columns, rows, stride, row_major).hash(state);
        }
        Type::Array { element, len, stride } => {
            (len, stride).hash(state);
            hash_type(*element, state);
        }
        Type::Struct { name, size, members } => {
            (name, size, members.len()).hash(state);
            for member in members {
                (member.name, member.offset).hash(state);
                hash_type(member.ty, state);
            }
        }
    }
}

/// One field of a `Bindings` struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding<'a> {
    /// The field's name.
    pub name: &'a str,
    /// Other names that shaders know it by.
    pub renames: &'a [&'a str],
    /// What it holds.
    pub kind: ResourceKind<'a>,
    /// The length of an array; otherwise 1.
    pub count: u32,
}

impl<'a> Binding<'a> {
    /// The field that a shader's variable asks for.
    #[doc(hidden)]
    pub const fn of(resource: &'a Resource<'a>) -> Self {
        let Resource { kind, count, .. } = *resource;
        let (name, renames): (_, &[_]) = match (resource.name, &resource.block_name) {
            (name, block) if name.is_empty() => (*block, &[]),
            (name, block) if block.is_empty() => (name, &[]),
            (name, block) => (name, std::slice::from_ref(block)),
        };
        Self { name, renames, kind, count }
    }
}

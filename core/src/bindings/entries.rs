//! How a struct hands over its resources.

use std::fmt;

use lockstride_types::shader::ResourceKind;

use crate::resource::{Bytes, Sampler, Slice, Texture};

/// Receives the resources of a group.
pub struct Entries<'e, 'a>(&'e mut dyn FnMut(ResourceKind<'a>, Item<'a>));

impl<'e, 'a> Entries<'e, 'a> {
    pub(super) fn new(receive: &'e mut dyn FnMut(ResourceKind<'a>, Item<'a>)) -> Self {
        Self(receive)
    }

    pub(super) fn push(&mut self, kind: ResourceKind<'a>, item: Item<'a>) {
        (self.0)(kind, item);
    }
}

impl fmt::Debug for Entries<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entries").finish_non_exhaustive()
    }
}

/// One resource.
#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    /// With the bytes that the block takes.
    Block(Slice<'a>, usize),
    /// A storage image, or a texture that shaders sample or fetch.
    Texture(&'a Texture, Option<&'a Sampler>),
    /// A field of dynamic bindings that has not been set.
    Unset,
}

impl Item<'_> {
    pub(super) fn keep(self) -> KeptItem {
        match self {
            Self::Block(slice, size) => KeptItem::Block(slice.keep(), size),
            Self::Texture(texture, sampler) => KeptItem::Texture(texture.clone(), sampler.cloned()),
            Self::Unset => KeptItem::Unset,
        }
    }
}

/// An [`Item`] that keeps its resource alive.
#[derive(Clone, Debug)]
pub(super) enum KeptItem {
    Block(Bytes, usize),
    Texture(Texture, Option<Sampler>),
    Unset,
}

impl KeptItem {
    pub(super) fn get(&self) -> Item<'_> {
        match self {
            Self::Block(bytes, size) => Item::Block(bytes.as_slice(), *size),
            Self::Texture(texture, sampler) => Item::Texture(texture, sampler.as_ref()),
            Self::Unset => Item::Unset,
        }
    }
}

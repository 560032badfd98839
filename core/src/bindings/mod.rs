//! Structs of resources, and the types of their fields.

mod entries;
mod fields;
mod group;

pub use entries::Entries;
pub(crate) use entries::{Use, resolve};
pub use fields::*;
pub use group::Group;
pub(crate) use group::{GroupRecord, RawGroup, check_counts};

use crate::shader::ResourceKind;
use crate::{Binding, GroupLayout};

/// A struct of resources that a shader reads by name. Derive it.
pub trait Bindings: 'static {
    /// The fields, in order.
    const LAYOUT: GroupLayout<'static>;

    /// Calls [`Resource::collect`] on each field, in order.
    fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>);
}

/// A type that a field of a [`Bindings`] struct may have.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a `Bindings` struct",
    note = "use `Uniform<T>`, `Storage<T>`, `StorageMut<T>`, a sampler such as `Sampler2D`, \
            an image such as `Image2D<F>`, or an array of one"
)]
pub trait Resource {
    /// What it holds.
    const KIND: ResourceKind<'static>;
    /// The length of an array; otherwise 1.
    const COUNT: u32 = 1;

    /// Hands over what it holds.
    fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>);
}

impl<R: Resource, const N: usize> Resource for [R; N] {
    const KIND: ResourceKind<'static> = R::KIND;
    const COUNT: u32 = R::COUNT * N as u32;

    fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>) {
        self.iter().for_each(|element| element.collect(entries));
    }
}

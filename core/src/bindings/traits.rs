//! What `#[derive(Bindings)]` implements, and asks of fields.

use lockstride_types::GroupLayout;
use lockstride_types::shader::ResourceKind;

use super::entries::Entries;
use super::layout::Reflected;

/// A struct of resources that a shader reads by name. Derive it.
pub trait Bindings: 'static {
    /// The fields, in order.
    const LAYOUT: GroupLayout<'static>;

    /// Calls [`Resource::collect`] on each field, in order.
    fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>);

    /// What errors and debugging tools call a group of it. Empty takes the struct's name.
    fn group_label(&self) -> &str {
        ""
    }

    /// The fields, if `LAYOUT` leaves them to a program.
    #[doc(hidden)]
    fn reflected(&self) -> Option<&Reflected> {
        None
    }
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

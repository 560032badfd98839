//! What `#[derive(Bindings)]` calls to join the fields of several structs.
//!
//! A mistake is a panic during constant evaluation, which the compiler reports at the field.

use crate::matching::same_name;
use crate::shader::{ResourceKind, Scalar, Type};
use crate::text::{Text, say};
use crate::{Binding, GroupLayout};

/// Up to `N` fields. A generic struct cannot size an array by its fields, so the derive picks a bound.
#[derive(Debug)]
pub struct Flattened<const N: usize> {
    name: &'static str,
    bindings: [Binding<'static>; N],
    len: usize,
}

impl<const N: usize> Flattened<N> {
    /// Starts the layout of the struct `name`.
    pub const fn new(name: &'static str) -> Self {
        let kind = ResourceKind::Uniform(Type::Vector(Scalar::F32, 1));
        Self { name, bindings: [Binding { name: "", renames: &[], kind, count: 0 }; N], len: 0 }
    }

    /// Adds one field.
    #[track_caller]
    pub const fn push(&mut self, binding: Binding<'static>) {
        assert!(
            self.len < N,
            "this generic struct flattens to more fields than the derive has room for"
        );
        let mut at = 0;
        while at < self.len {
            if same_name(self.bindings[at].name, binding.name) {
                let mut text = Text::EMPTY;
                say!(
                    &mut text,
                    "`",
                    self.name,
                    "` flattens to two fields called `",
                    binding.name,
                    "`; rename one"
                );
                panic!("{}", text.as_str());
            }
            at += 1;
        }
        self.bindings[self.len] = binding;
        self.len += 1;
    }

    /// Adds all the fields of another struct.
    #[track_caller]
    pub const fn extend(&mut self, other: GroupLayout<'static>) {
        assert!(
            !other.is_dynamic(),
            "dynamic bindings cannot be flattened; give them a place of their own in `bindings`"
        );
        let mut rest = other.bindings;
        while let [binding, others @ ..] = rest {
            self.push(*binding);
            rest = others;
        }
    }

    /// The layout so far.
    pub const fn layout(&self) -> GroupLayout<'_> {
        GroupLayout { name: self.name, bindings: self.bindings.split_at(self.len).0 }
    }
}

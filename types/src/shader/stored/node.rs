//! The untyped tree that every copy, file and constant of a program passes through.

use std::borrow::Cow;

use bumpalo::Bump;

/// Any part of a program.
#[derive(PartialEq)]
pub(crate) enum Node<'a> {
    Number(u64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    List(Vec<Node<'a>>),
    /// A struct, which has no `variant`, or a variant of an enum. Only Rust needs `ty`.
    Record {
        ty: &'static str,
        variant: &'a str,
        fields: Vec<Field<'a>>,
    },
    /// A node that Rust passes to an operator or a function, such as `&`.
    Wrapped(&'static str, Box<Node<'a>>),
}

#[derive(PartialEq)]
pub(crate) struct Field<'a> {
    /// Empty in a tuple.
    pub name: &'a str,
    pub value: Node<'a>,
    /// Whether a reader assumes this value when the field is left out.
    pub is_default: bool,
}

/// What turns into a [`Node`] and back. An error says what was wrong with the node.
pub(crate) trait Stored<'a>: Copy {
    fn node(&self) -> Node<'a>;

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String>;
}

impl<'a> Field<'a> {
    pub(super) fn new<T: Stored<'a>>(name: &'a str, value: &T, default: Option<T>) -> Self {
        let value = value.node();
        Self { name, is_default: default.is_some_and(|default| default.node() == value), value }
    }
}

impl<'a> Node<'a> {
    pub(super) fn wrapped(self, wrapper: &'static str) -> Self {
        Self::Wrapped(wrapper, Box::new(self))
    }

    pub(super) fn bare(self) -> Self {
        match self {
            Self::Wrapped(_, inner) => inner.bare(),
            other => other,
        }
    }

    /// The variant and the fields of a record of the type `ty`.
    pub(super) fn open(self, ty: &'static str) -> Result<(&'a str, Fields<'a>), String> {
        match self.bare() {
            Self::Record { variant, fields, .. } => Ok((variant, Fields { ty, rest: fields })),
            _ => Err(format!("expected a `{ty}`")),
        }
    }
}

/// The fields of a record that are still to be read.
pub(super) struct Fields<'a> {
    ty: &'static str,
    rest: Vec<Field<'a>>,
}

impl Fields<'_> {
    pub(super) fn take<'a, T: Stored<'a>>(
        &mut self,
        name: &str,
        default: Option<T>,
        arena: &'a Bump,
    ) -> Result<T, String> {
        match self.rest.iter().position(|field| field.name == name) {
            Some(at) => T::read(self.rest.remove(at).value, arena),
            None => default.ok_or_else(|| format!("a `{}` lacks its field `{name}`", self.ty)),
        }
    }

    /// An unknown field may change what the code means, so it cannot be passed over.
    pub(super) fn finish<T>(self, value: T) -> Result<T, String> {
        match self.rest.first() {
            Some(field) => Err(format!("a `{}` has the unknown field `{}`", self.ty, field.name)),
            None => Ok(value),
        }
    }
}

impl<'a> Stored<'a> for u64 {
    fn node(&self) -> Node<'a> {
        Node::Number(*self)
    }

    fn read(node: Node<'_>, _: &Bump) -> Result<Self, String> {
        let Node::Number(number) = node else { return Err("expected a number".into()) };
        Ok(number)
    }
}

impl<'a> Stored<'a> for u32 {
    fn node(&self) -> Node<'a> {
        Node::Number((*self).into())
    }

    fn read(node: Node<'_>, arena: &Bump) -> Result<Self, String> {
        u64::read(node, arena)?.try_into().map_err(|_| "a number is too large".into())
    }
}

impl<'a> Stored<'a> for bool {
    fn node(&self) -> Node<'a> {
        Node::Record { ty: "", variant: if *self { "true" } else { "false" }, fields: Vec::new() }
    }

    fn read(node: Node<'_>, _: &Bump) -> Result<Self, String> {
        let (word, fields) = node.open("bool")?;
        fields.finish(word.parse().map_err(|_| "expected `true` or `false`")?)
    }
}

impl<'a> Stored<'a> for &'a str {
    fn node(&self) -> Node<'a> {
        Node::Text(Cow::Borrowed(self))
    }

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
        let Node::Text(text) = node else { return Err("expected text".into()) };
        Ok(arena.alloc_str(&text))
    }
}

impl<'a> Stored<'a> for &'a [u8] {
    fn node(&self) -> Node<'a> {
        Node::Bytes(Cow::Borrowed(self))
    }

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
        let Node::Bytes(bytes) = node else { return Err("expected bytes".into()) };
        Ok(arena.alloc_slice_copy(&bytes))
    }
}

impl<'a, T: Stored<'a>> Stored<'a> for &'a [T] {
    fn node(&self) -> Node<'a> {
        Node::List(self.iter().map(T::node).collect()).wrapped("&")
    }

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
        let Node::List(items) = node.bare() else { return Err("expected a list".into()) };
        let items = items.into_iter().map(|item| T::read(item, arena));
        Ok(arena.alloc_slice_copy(&items.collect::<Result<Vec<T>, _>>()?))
    }
}

impl<'a, T: Stored<'a> + 'a, const N: usize> Stored<'a> for [T; N] {
    fn node(&self) -> Node<'a> {
        Node::List(self.iter().map(T::node).collect())
    }

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
        <&[T]>::read(node, arena)?.try_into().map_err(|_| format!("expected a list of {N}"))
    }
}

impl<'a, T: Stored<'a>> Stored<'a> for &'a T {
    fn node(&self) -> Node<'a> {
        T::node(self).wrapped("&")
    }

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
        Ok(arena.alloc(T::read(node.bare(), arena)?))
    }
}

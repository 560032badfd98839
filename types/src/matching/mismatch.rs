//! The ways in which Rust and GLSL can disagree.

use crate::shader::{Member, Origin, ResourceKind, Type};
use crate::{GroupLayout, Layout, VertexFormat};

/// The GLSL side of a [`Mismatch`].
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    /// The block or struct that it is a member of, or empty.
    pub parent: &'a str,
    /// Its name.
    pub name: &'a str,
    /// Where it is declared.
    pub origin: Origin<'a>,
}

/// The Rust side of a [`Mismatch`].
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// The type that it is a field of. Empty for a whole `push` value.
    pub owner: &'a str,
    /// Its name. Empty for a tuple field or a bare value.
    pub name: &'a str,
}

/// The fields among which a variable found none.
#[derive(Clone, Copy, Debug)]
pub enum Candidates<'a> {
    /// The program's `input`.
    Streams(&'a [Layout<'a>]),
    /// The `push` type, or a struct inside it.
    Push(Type<'a>),
    /// The program's `bindings`.
    Groups(&'a [GroupLayout<'a>]),
}

/// Why a shader does not fit the Rust types that feed it.
///
/// In every variant `wanted` is what the shader asks for, and `found` is what Rust gives.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described above")]
pub enum Mismatch<'a> {
    /// No field has the variable's name.
    NoField { variable: Variable<'a>, candidates: Candidates<'a> },
    /// Two fields fit the variable's name equally well.
    Ambiguous { variable: Variable<'a>, fields: [Field<'a>; 2] },
    /// Two variables that differ in their prefixes would read one field.
    Contested { variables: [Variable<'a>; 2], field: Field<'a> },

    /// The streams have more attributes than any device takes.
    TooManyAttributes { limit: u32 },
    /// Two attributes have one location.
    Overlap { fields: [Field<'a>; 2], location: u32 },
    /// No attribute has the input's location or its name.
    NoAttribute { variable: Variable<'a>, location: u32, streams: &'a [Layout<'a>] },
    /// The field of the input's name is at another location. `occupant` is at the wanted one.
    Location {
        variable: Variable<'a>,
        wanted: u32,
        field: Field<'a>,
        found: u32,
        occupant: Option<Field<'a>>,
    },
    /// A matrix or array input has more columns than its field.
    Columns { variable: Variable<'a>, wanted: u32, field: Field<'a>, found: u32 },
    /// An attribute has the wrong kind of number, or too few components.
    Format { variable: Variable<'a>, wanted: Type<'a>, field: Field<'a>, found: VertexFormat },

    /// A block member lies on padding, inside a field or past the end of the Rust struct `owner`.
    NoFieldAtOffset { variable: Variable<'a>, member: &'a Member<'a>, owner: &'a str },
    /// A field lies before or after its member.
    Offset { variable: Variable<'a>, wanted: u32, field: Field<'a>, found: u32 },
    /// A member would read `occupant`, and not the field of its own name.
    Swapped { variable: Variable<'a>, field: Field<'a>, occupant: Field<'a> },
    /// A field's type is not its member's.
    Type { variable: Variable<'a>, wanted: Type<'a>, field: Field<'a>, found: Type<'a> },
    /// The elements of an array or the columns of a matrix are spaced differently.
    Stride { variable: Variable<'a>, wanted: u32, field: Field<'a>, found: u32, element: Type<'a> },
    /// One side holds a matrix by rows and the other by columns.
    Majorness { variable: Variable<'a>, row_major: bool, field: Field<'a> },
    /// A Rust `bool` is in a buffer.
    Bool { variable: Variable<'a>, field: Field<'a> },
    /// The field for an unsized array has another field after it.
    NotLast { variable: Variable<'a>, field: Field<'a> },

    /// A field holds another kind of resource.
    Kind {
        variable: Variable<'a>,
        wanted: ResourceKind<'a>,
        field: Field<'a>,
        found: ResourceKind<'a>,
    },
    /// Arrays of resources differ in length.
    Count { variable: Variable<'a>, wanted: u32, field: Field<'a>, found: u32 },
    /// A read-only field feeds a block that the shader writes.
    ReadOnly { variable: Variable<'a>, field: Field<'a> },
    /// Two groups are dynamic, so neither can take the rest.
    TwoDynamicGroups,
}

impl Field<'_> {
    /// A value that is given by itself, for a name.
    pub(super) const GIVEN: Self = Self { owner: "", name: "" };
}

impl<'a> Variable<'a> {
    /// `member` of this block or struct, whose type is called `parent`.
    pub(super) const fn member(self, parent: &'a str, member: &Member<'a>) -> Self {
        let origin = if member.origin.line == 0 { self.origin } else { member.origin };
        Self { parent, name: member.name, origin }
    }
}

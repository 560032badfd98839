//! What each mismatch says: both sides on the first line, and the way to mend it on the second.

use std::fmt;

use super::spelling::{Glsl, Rust};
use super::values::{name, scalar_size, vector};
use super::{Candidates, Field, Mismatch, Variable};
use crate::VertexFormat;
use crate::shader::{Member, Scalar, Type};
use crate::text::{Text, say};

const HELP: &str = "\nhelp: ";

impl Mismatch<'_> {
    /// What `Display` prints, for use in constants.
    pub const fn message(&self) -> Text {
        let mut text = Text::EMPTY;
        self.write(&mut text);
        text
    }

    const fn write(&self, t: &mut Text) {
        match *self {
            Self::NoField { variable, candidates } => no_field(t, variable, candidates),
            Self::Ambiguous { variable, fields: [a, b] } => {
                say!(t, variable, " fits both ", a, " and ", b);
                say!(t, HELP, "rename one of them");
            }
            Self::Contested { variables: [a, b], field } => {
                say!(t, a, " and ", b, " would both read ", field);
                say!(t, HELP, "give `", a.name, "` a field that keeps its prefix");
            }

            Self::TooManyAttributes { limit } => {
                say!(t, "the vertex streams have more than ", limit, " attributes");
            }
            Self::Overlap { fields: [a, b], location } => {
                say!(t, a, " and ", b, " are both at location ", location);
                say!(t, HELP, "locations count on from one stream to the next, unless given");
            }
            Self::NoAttribute { variable, location, streams } => {
                say!(t, variable, " reads location ", location, ", but ");
                if streams.is_empty() {
                    say!(t, "the program has no `input`");
                } else {
                    say!(t, "no field of ", Candidates::Streams(streams), " is there");
                }
            }
            Self::Location { variable, wanted, field, found, occupant } => {
                say!(t, variable, " is at location ", wanted, ", but ", field, " is at ", found);
                if let Some(occupant) = occupant {
                    say!(t, ", so it would read ", occupant);
                }
                say!(
                    t,
                    HELP,
                    "reorder the fields, or put `#[vertex(location = ",
                    wanted,
                    ")]` on `"
                );
                say!(t, field.name, "`");
            }
            Self::Columns { variable, wanted, field, found } => {
                say!(t, variable, " has ", wanted, " columns, but ", field, " has ", found);
            }
            Self::Format { variable, wanted, field, found } => {
                say!(t, variable, " reads `", Glsl(wanted), "`, but ", field, " gives `");
                say!(t, Glsl(Type::Vector(found.scalar(), found.components())), "` (");
                say!(t, found.name(), ")");
                conversion_help(t, wanted, found);
            }

            Self::NoFieldAtOffset { variable, member, owner } => {
                say!(t, variable, " is at offset ", member.offset, ", where no field of `", owner);
                say!(t, "` starts", HELP, "add a field for this `", Glsl(member.ty));
                say!(t, "`; one whose name starts with `_` is padding, which feeds nothing");
            }
            Self::Offset { variable, wanted, field, found } => {
                say!(
                    t,
                    variable,
                    " is at offset ",
                    wanted,
                    ", but ",
                    field,
                    " is at ",
                    found,
                    HELP
                );
                if found < wanted {
                    say!(t, "add `_pad: [u8; ", wanted - found, "]` before ", field);
                } else {
                    say!(t, "remove ", found - wanted, " bytes before ", field);
                }
            }
            Self::Swapped { variable, field, occupant } => {
                say!(
                    t,
                    variable,
                    " would read ",
                    occupant,
                    " and not ",
                    field,
                    ": they are swapped"
                );
                say!(t, HELP, "give the fields the order that the shader's members have");
            }
            Self::Type { variable, wanted: wanted @ Type::Struct { .. }, field, found } => {
                say!(t, variable, " has the members ");
                each!(index, member in wanted.members() => {
                    say!(t, if index == 0 { "`" } else { ", `" }, Glsl(member.ty), " ", member.name, "`");
                });
                say!(t, ", but ", field, " holds `", Rust(found), "`");
                say!(
                    t,
                    HELP,
                    "give it a struct that derives `Block`, with a field for each member"
                );
                if let [.., Member { ty: Type::Array { len: None, .. }, .. }] = wanted.members() {
                    say!(
                        t,
                        "; the last is an array of any length, and `from_bytes` binds a longer buffer"
                    );
                }
            }
            Self::Type { variable, wanted, field, found } => {
                say!(t, variable, " needs `", Glsl(wanted), "`, but ", field, " holds `");
                say!(t, Rust(found), "`");
            }
            Self::Stride { variable, wanted, field, found, element } => {
                say!(
                    t,
                    variable,
                    " has a stride of ",
                    wanted,
                    " bytes, but ",
                    field,
                    " has ",
                    found
                );
                stride_help(t, wanted, found, element);
            }
            Self::Majorness { variable, row_major: true, field } => {
                say!(t, variable, " is `row_major`, but ", field, " holds columns");
                say!(t, HELP, "remove `row_major` from the shader");
            }
            Self::Majorness { variable, row_major: false, field } => {
                say!(t, variable, " holds columns, but ", field, " holds rows");
                say!(t, HELP, "use a column-major type, or declare the member `row_major`");
            }
            Self::Bool { variable, field } => {
                say!(t, variable, " reads four bytes, but the `bool` in ", field, " has one");
                say!(t, HELP, "use `u32` in buffers; only `push` data may hold `bool`");
            }
            Self::NotLast { variable, field } => {
                say!(t, variable, " runs to the end of the buffer, but ", field);
                say!(t, " is not the last field");
            }

            Self::Kind { variable, wanted, field, found } => {
                say!(t, variable, " is ", wanted, ", but ", field, " is ", found);
            }
            Self::Count { variable, wanted, field, found } => {
                say!(t, variable, " has a length of ", wanted, ", but ", field, " has ", found);
            }
            Self::ReadOnly { variable, field } => {
                say!(t, variable, " is written, but ", field, " is read-only");
                say!(t, HELP, "make the field a `StorageMut`");
            }
            Self::TwoDynamicGroups => {
                say!(t, "the program's `bindings` have two dynamic groups");
                say!(t, HELP, "keep one: it takes all that the typed groups do not feed");
            }
        }
    }
}

const fn no_field(t: &mut Text, variable: Variable<'_>, candidates: Candidates<'_>) {
    let absent = match candidates {
        Candidates::Streams([]) => "input",
        Candidates::Push(Type::Struct { name, size: 0, .. })
            if matches!(name.as_bytes(), b"()") =>
        {
            "push"
        }
        Candidates::Groups([]) => "bindings",
        _ => "",
    };
    if !absent.is_empty() {
        return say!(t, variable, " needs a field, but the program has no `", absent, "`");
    }
    say!(t, variable, " has no field of its name in ", candidates);
    let mut lead = "\nhelp: the fields are ";
    match candidates {
        Candidates::Streams(streams) => each!(_, layout in streams => {
            each!(index, attribute in layout.attributes => {
                let column = index > 0
                    && super::names::same(layout.attributes[index - 1].name, attribute.name);
                if !column {
                    list(t, &mut lead, attribute.name);
                }
            });
        }),
        Candidates::Push(ty) => each!(_, field in ty.members() => {
            list(t, &mut lead, field.name);
        }),
        Candidates::Groups(groups) => each!(_, group in groups => {
            each!(_, binding in group.bindings => {
                list(t, &mut lead, binding.name);
            });
        }),
    }
}

const fn list(t: &mut Text, lead: &mut &str, name: &str) {
    if !name.is_empty() {
        say!(t, *lead, Field { owner: "", name });
        *lead = ", ";
    }
}

const fn conversion_help(t: &mut Text, wanted: Type<'_>, found: VertexFormat) {
    if matches!((wanted, found.scalar()), (Type::Vector(Scalar::F32, _), Scalar::U32 | Scalar::I32))
        && found.align() < 4
    {
        say!(t, HELP, "`#[vertex(normalized)]` or `#[vertex(scaled)]` reads integers as floats");
    }
}

const fn stride_help(t: &mut Text, wanted: u32, found: u32, element: Type<'_>) {
    if let Type::Struct { .. } = element {
        if found < wanted {
            say!(t, HELP, "add `_pad: [u8; ", wanted - found, "]` at the end of `");
        } else {
            say!(t, HELP, "remove ", found - wanted, " bytes from the end of `");
        }
        say!(t, name(element), "`");
    } else if let Some((scalar, _)) = vector(element) {
        let padded = Type::Vector(scalar, wanted / scalar_size(scalar));
        say!(t, HELP, "make each element or column `", Rust(padded), "`");
    }
}

impl fmt::Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message().as_str())
    }
}

impl std::error::Error for Mismatch<'_> {}

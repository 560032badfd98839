//! How messages write variables, fields and types.

use std::fmt;

use super::{Candidates, Field, Variable};
use crate::Dimension;
use crate::shader::{ResourceKind, Scalar, Type};
use crate::text::{Piece, Text, say};

/// A type as GLSL writes it.
pub(super) struct Glsl<'a>(pub(super) Type<'a>);

/// A type as Rust writes it, with arrays for vectors and matrices.
pub(super) struct Rust<'a>(pub(super) Type<'a>);

/// As GLSL writes it.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Text::EMPTY;
        say!(&mut text, Glsl(*self));
        f.pad(text.as_str())
    }
}

impl Piece<Variable<'_>> {
    pub(super) const fn write(self, t: &mut Text) {
        let Variable { parent, name, origin } = self.0;
        say!(t, "the shader's `", parent, if parent.is_empty() { "" } else { "." }, name, "`");
        if origin.line != 0 {
            say!(t, " (", origin.file, ":", origin.line, ")");
        }
    }
}

impl Piece<Field<'_>> {
    pub(super) const fn write(self, t: &mut Text) {
        match self.0 {
            Field { owner, name } if owner.is_empty() && name.is_empty() => say!(t, "the value"),
            Field { owner, name } if owner.is_empty() => say!(t, "`", name, "`"),
            Field { owner, name } if name.is_empty() => {
                say!(t, "an unnamed field of `", owner, "`")
            }
            Field { owner, name } => say!(t, "`", owner, "::", name, "`"),
        }
    }
}

impl Piece<Candidates<'_>> {
    pub(super) const fn write(self, t: &mut Text) {
        match self.0 {
            Candidates::Streams(streams) => each!(index, layout in streams => {
                say!(t, if index == 0 { "`" } else { " or `" }, layout.name, "`");
            }),
            Candidates::Push(ty) => say!(t, "`", Rust(ty), "`"),
            Candidates::Groups(groups) => each!(index, group in groups => {
                say!(t, if index == 0 { "`" } else { " or `" }, group.name, "`");
            }),
        }
    }
}

impl Piece<Glsl<'_>> {
    pub(super) const fn write(self, t: &mut Text) {
        let Glsl(ty) = self.0;
        let mut innermost = ty;
        while let Type::Array { element, .. } = innermost {
            innermost = *element;
        }
        match innermost {
            Type::Vector(scalar, 1) => say!(t, words(scalar).glsl),
            Type::Vector(scalar, count) => say!(t, words(scalar).letter, "vec", count),
            Type::Matrix { scalar, columns, rows, .. } => {
                say!(t, words(scalar).letter, "mat", columns);
                if rows != columns {
                    say!(t, "x", rows);
                }
            }
            Type::Struct { name, .. } => say!(t, name),
            Type::Array { .. } => {}
        }
        // Unlike Rust, GLSL writes the outermost length first.
        let mut array = ty;
        while let Type::Array { element, len, .. } = array {
            match len {
                Some(len) => say!(t, "[", len, "]"),
                None => say!(t, "[]"),
            }
            array = *element;
        }
    }
}

impl Piece<Rust<'_>> {
    pub(super) const fn write(self, t: &mut Text) {
        let Rust(ty) = self.0;
        match (ty, super::values::elements(ty)) {
            (_, Some(elements)) => match elements.len {
                Some(len) => say!(t, "[", Rust(elements.ty), "; ", len, "]"),
                None => say!(t, "[", Rust(elements.ty), "]"),
            },
            (Type::Vector(scalar, _), None) => say!(t, words(scalar).rust),
            (_, None) => say!(t, super::values::name(ty)),
        }
    }
}

impl Piece<ResourceKind<'_>> {
    pub(super) const fn write(self, t: &mut Text) {
        match self.0 {
            ResourceKind::Uniform(_) => say!(t, "a uniform block"),
            ResourceKind::Storage { .. } => say!(t, "a storage block"),
            ResourceKind::Sampled { dimension, scalar, shadow, multisampled } => {
                let (shape, array) = shape(dimension);
                say!(t, "of type `", words(scalar).letter, "sampler", shape);
                say!(t, if multisampled { "MS" } else { "" }, array);
                say!(t, if shadow { "Shadow" } else { "" }, "`");
            }
            ResourceKind::Image { dimension, scalar, format } => {
                let (shape, array) = shape(dimension);
                say!(t, "of type `", words(scalar).letter, "image", shape, array, "`");
                match format {
                    Some(format) => say!(t, " in the format `", format.name(), "`"),
                    None => say!(t, " with no format"),
                }
            }
        }
    }
}

const fn shape(dimension: Dimension) -> (&'static str, &'static str) {
    match dimension {
        Dimension::D2 => ("2D", ""),
        Dimension::D2Array => ("2D", "Array"),
        Dimension::Cube => ("Cube", ""),
        Dimension::CubeArray => ("Cube", "Array"),
        Dimension::D3 => ("3D", ""),
    }
}

struct Words {
    rust: &'static str,
    glsl: &'static str,
    /// What GLSL puts before `vec`, `mat`, `sampler` and `image`.
    letter: &'static str,
}

const fn words(scalar: Scalar) -> Words {
    let (rust, glsl, letter) = match scalar {
        Scalar::Bool => ("bool", "bool", "b"),
        Scalar::I32 => ("i32", "int", "i"),
        Scalar::U32 => ("u32", "uint", "u"),
        Scalar::F32 => ("f32", "float", ""),
        Scalar::F64 => ("f64", "double", "d"),
    };
    Words { rust, glsl, letter }
}

//! What the keys on a vertex's fields mean, and the mistakes that tokens alone can show.

use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprLit, Ident, Lit, LitStr, Member, Token, bracketed, token};

use crate::input::{Field, Struct, check_distinct};
use crate::keys::Errors;

/// A field that shaders can read.
pub(super) struct Attribute<'a> {
    pub(super) field: &'a Field<'a>,
    /// `None` for a tuple field with no `name`.
    pub(super) name: Option<LitStr>,
    pub(super) location: Option<Number>,
    pub(super) reading: Reading,
}

/// How a field's bytes are read.
pub(super) enum Reading {
    /// As its type says.
    Plain,
    /// `normalized` or `scaled`.
    Converted(Ident),
    /// `format = ..`, and the span of that key.
    Given(Box<Format>, Span),
}

/// `Float32x4`, or `[Float32x4; 4]`.
pub(super) struct Format {
    pub(super) format: Expr,
    pub(super) columns: Option<Number>,
}

/// A `u32` literal, or an expression for the compiler to judge.
pub(super) struct Number(pub(super) Expr);

pub(super) fn attributes<'a>(item: &'a Struct<'a>, errors: &mut Errors) -> Vec<Attribute<'a>> {
    let visible: Vec<_> = item.fields.iter().filter(|field| field.is_visible(errors)).collect();
    if visible.is_empty() && errors.is_empty() {
        let name = item.name();
        let advice = "a vertex needs a field that is not skipped and does not start with `_`";
        errors.add(item.ident, format!("`{name}` has no attributes: {advice}"));
    }
    let attributes: Vec<_> = visible.into_iter().map(|field| attribute(field, errors)).collect();
    check_distinct(attributes.iter().filter_map(|attribute| attribute.name.as_ref()), errors);
    attributes
}

fn attribute<'a>(field: &'a Field<'a>, errors: &mut Errors) -> Attribute<'a> {
    let is_named = matches!(field.member, Member::Named(_)) || field.keys.get("name").is_some();
    let location = field.keys.get("location");
    Attribute {
        field,
        name: is_named.then(|| field.name(errors)),
        location: location.and_then(|key| key.value("a `u32`, such as `location = 4`", errors)),
        reading: reading(field, errors),
    }
}

fn reading(field: &Field<'_>, errors: &mut Errors) -> Reading {
    let mut keys = ["format", "normalized", "scaled"].into_iter().filter_map(|k| field.keys.get(k));
    let Some(key) = keys.next() else { return Reading::Plain };
    for other in keys {
        let (a, b) = (&key.ident, &other.ident);
        errors.add(b, format!("`{a}` and `{b}` both say how the field is read; keep one"));
    }
    if key.ident != "format" {
        return Reading::Converted(key.ident.clone());
    }
    let expected = "a `VertexFormat`, such as `Unorm8x4`, or `[Float32x4; 4]` for a matrix";
    let format = key.value(expected, errors);
    format.map_or(Reading::Plain, |format| Reading::Given(format, key.span()))
}

impl Parse for Format {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(Lit) {
            return Err(input.error("a literal is no format"));
        } else if !input.peek(token::Bracket) {
            return Ok(Self { format: input.parse()?, columns: None });
        }
        let inside;
        bracketed!(inside in input);
        let format = inside.parse()?;
        inside.parse::<Token![;]>()?;
        Ok(Self { format, columns: Some(inside.parse()?) })
    }
}

impl Parse for Number {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let expression = input.parse()?;
        match &expression {
            Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) => _ = int.base10_parse::<u32>()?,
            Expr::Lit(_) | Expr::Unary(_) => return Err(input.error("not a `u32`")),
            _ => {}
        }
        Ok(Self(expression))
    }
}

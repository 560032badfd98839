//! The syntax of the `structs` key.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Result, Token, Type, Visibility, braced};

use crate::parse::Declaration;

/// `Light`, `pub Frame.sun as Sun`, or `Light = other::Light`.
pub(crate) struct Request {
    pub(super) attributes: Vec<Attribute>,
    visibility: Visibility,
    /// A GLSL struct or block, then the members that lead to a struct inside it.
    pub(super) path: Vec<Ident>,
    /// What Rust calls it.
    pub(super) name: Ident,
    /// The type to use, when none is to be made.
    pub(super) existing: Option<Type>,
}

pub(crate) fn parse(input: ParseStream<'_>) -> Result<Vec<Request>> {
    if !input.peek(syn::token::Brace) {
        return Err(input.error("expected GLSL names such as `{ Light, push as PerDraw }`"));
    }
    let body;
    braced!(body in input);
    // Parsed apart from `input`, so that a mistake inside leaves no unread tokens to report.
    let list = Punctuated::<Request, Token![,]>::parse_terminated.parse2(body.parse()?)?;
    Ok(list.into_iter().collect())
}

impl Parse for Request {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let path =
            Punctuated::<_, Token![.]>::parse_separated_nonempty_with(input, Ident::parse_any);
        let path = Vec::from_iter(path?);
        let (mut name, mut existing) = (path[0].clone(), None);
        if input.parse::<Option<Token![as]>>()?.is_some() {
            name = input.parse()?;
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            existing = Some(input.parse()?);
        } else if path.len() > 1
            || name == "push"
            || syn::parse_str::<Ident>(&name.to_string()).is_err()
        {
            return Err(Error::new(name.span(), "this needs a name in Rust: add `as Name`"));
        }
        Ok(Self { attributes, visibility, path, name, existing })
    }
}

impl Request {
    /// Its own, or else the program's.
    pub(super) fn visibility<'a>(&'a self, declaration: &'a Declaration) -> &'a Visibility {
        match self.visibility {
            Visibility::Inherited => &declaration.visibility,
            _ => &self.visibility,
        }
    }
}

/// A GLSL name as an identifier, even if Rust keeps the word for itself.
pub(super) fn identifier(name: &str) -> Ident {
    let spellings = [name.to_owned(), format!("r#{name}"), format!("{name}_")];
    // `gen` is a keyword in the latest edition only, and these five cannot be raw.
    let first = match name {
        "gen" => 1,
        "_" | "crate" | "self" | "Self" | "super" => 2,
        _ => 0,
    };
    let mut identifiers = spellings[first..].iter().filter_map(|text| syn::parse_str(text).ok());
    identifiers.next().unwrap_or_else(|| quote::format_ident!("unnamed"))
}

//! The keys inside `#[vertex(..)]`, `#[block(..)]` and `#[bindings(..)]`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitStr, Token};

/// Every mistake found so far.
#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    pub(crate) fn add(&mut self, at: impl ToTokens, message: impl std::fmt::Display) {
        self.0.push(Error::new_spanned(at, message));
    }

    pub(crate) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An expression that reports them. As the value of a constant it also silences that
    /// constant's users, so that one mistake gives one error.
    pub(crate) fn into_expression(self) -> Option<TokenStream> {
        let errors = self.0.iter().map(Error::to_compile_error);
        (!self.is_empty()).then(|| quote::quote!((#(#errors),*)))
    }
}

/// The keys of one derive, each written as an example of its use.
pub(crate) struct Grammar {
    pub(crate) derive: &'static str,
    pub(crate) attribute: &'static str,
    pub(crate) on_struct: &'static [&'static str],
    pub(crate) on_field: &'static [&'static str],
    /// The key that may be given more than once.
    pub(crate) repeatable: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Struct,
    Field,
}

/// A known key, with a value if it takes one.
pub(crate) struct Key {
    pub(crate) ident: Ident,
    value: TokenStream,
}

impl Key {
    pub(crate) fn span(&self) -> Span {
        self.ident.span()
    }

    /// Parses the value, or says that it should be `expected`.
    pub(crate) fn value<T: Parse>(&self, expected: &str, errors: &mut Errors) -> Option<T> {
        let value = syn::parse2(self.value.clone()).ok();
        if value.is_none() {
            errors.add(&self.value, format!("`{}` takes {expected}", self.ident));
        }
        value
    }

    /// The value, as a name that a shader could use.
    pub(crate) fn name(&self, errors: &mut Errors) -> Option<LitStr> {
        let name: LitStr = self.value("a name in quotes", errors)?;
        if name.value().is_empty() {
            errors.add(&name, "a name cannot be empty");
            return None;
        }
        Some(name)
    }
}

/// The keys on one struct or field.
pub(crate) struct Keys(Vec<Key>);

impl Keys {
    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &Key> {
        self.0.iter().filter(move |key| key.ident == name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Key> {
        self.all(name).next()
    }

    pub(crate) fn other_than(&self, name: &str) -> Option<&Key> {
        self.0.iter().find(|key| key.ident != name)
    }
}

impl Grammar {
    /// Gathers the keys of all of this derive's attributes. A faulty key is reported and left out.
    pub(crate) fn parse(
        &self,
        attributes: &[Attribute],
        place: Place,
        errors: &mut Errors,
    ) -> Keys {
        let mut keys = Keys(Vec::new());
        for attribute in attributes.iter().filter(|a| a.path().is_ident(self.attribute)) {
            for key in errors.keep(attribute.parse_args_with(split)).into_iter().flatten() {
                match self.fault(&key, place, &keys) {
                    Some(message) => errors.add(&key.ident, message),
                    None => keys.0.push(key),
                }
            }
        }
        keys
    }

    fn fault(&self, key: &Key, place: Place, before: &Keys) -> Option<String> {
        let name = key.ident.to_string();
        let find = |keys: &[&'static str]| {
            keys.iter().copied().find(|example| example.split(' ').next() == Some(&name))
        };
        let (here, elsewhere, other_place) = match place {
            Place::Struct => (self.on_struct, self.on_field, "a field"),
            Place::Field => (self.on_field, self.on_struct, "the struct"),
        };
        Some(match find(here) {
            None if find(elsewhere).is_some() => format!("`{name}` belongs on {other_place}"),
            None => format!("unknown key `{name}`; expected one of `{}`", here.join("`, `")),
            Some(example) if example.contains('=') == key.value.is_empty() => {
                format!("write this key as `{example}`")
            }
            Some(_) if before.get(&name).is_some() && self.repeatable != Some(&name) => {
                format!("`{name}` is given twice; remove one")
            }
            Some(_) => return None,
        })
    }
}

/// Splits `a, b = 1` at its commas, so that a fault in one key does not hide the next.
fn split(input: ParseStream<'_>) -> syn::Result<Vec<Key>> {
    let mut keys = Vec::new();
    while !input.is_empty() {
        let ident = Ident::parse_any(input)?;
        let mut value = TokenStream::new();
        if input.parse::<Option<Token![=]>>()?.is_some() {
            while !input.is_empty() && !input.peek(Token![,]) {
                value.extend([input.parse::<TokenTree>()?]);
            }
        } else if !input.is_empty() && !input.peek(Token![,]) {
            return Err(input.error(format!("expected `=` or `,` after `{ident}`")));
        }
        input.parse::<Option<Token![,]>>()?;
        keys.push(Key { ident, value });
    }
    Ok(keys)
}

//! `#[derive(Vertex)]`.

mod expand;
mod parse;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::input::Struct;
use crate::keys::{Errors, Grammar};

const GRAMMAR: Grammar = Grammar {
    derive: "Vertex",
    attribute: "vertex",
    on_struct: &["instance", "crate = \"path\""],
    on_field: &["location = N", "name = \"..\"", "normalized", "scaled", "format = ..", "skip"],
    repeatable: None,
};

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let item = Struct::parse(input, &GRAMMAR, &mut errors);
    let attributes = parse::attributes(&item, &mut errors);
    expand::expand(&item, &attributes, errors)
}

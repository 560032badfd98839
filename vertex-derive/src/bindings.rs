//! `#[derive(Bindings)]`.

use std::iter;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, LitStr};

use crate::input::{Field, Struct, check_distinct};
use crate::keys::{Errors, Grammar};

const GRAMMAR: Grammar = Grammar {
    derive: "Bindings",
    attribute: "bindings",
    on_struct: &["crate = \"path\""],
    on_field: &["name = \"..\""],
    repeatable: Some("name"),
};

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let item = Struct::parse(input, &GRAMMAR, &mut errors);
    let names: Vec<_> = item.fields.iter().map(|field| names(field, &mut errors)).collect();
    check_distinct(names.iter().flatten(), &mut errors);

    let (root, name) = (&item.root, item.name());
    let resource = quote!(#root::__derive::Resource);
    let bindings = item.fields.iter().zip(&names).map(|(Field { ty, .. }, names)| {
        let (name, renames) = (&names[0], &names[1..]);
        quote!(#root::__derive::Binding {
            name: #name,
            renames: &[#(#renames),*],
            kind: <#ty as #resource>::KIND,
            count: <#ty as #resource>::COUNT,
        })
    });
    let value = errors.into_expression().unwrap_or_else(
        || quote!(#root::__derive::GroupLayout { name: #name, bindings: &[#(#bindings),*] }),
    );
    let collect = (item.fields.iter()).map(
        |Field { member, ty, .. }| quote!(<#ty as #resource>::collect(&self.#member, __entries);),
    );
    let bounds = item.bounds(item.fields.iter().map(|field| field.ty), resource.clone());
    let header = item.impl_header(quote!(Bindings), quote!(#bounds Self: 'static));
    quote! {
        #[automatically_derived]
        #header {
            const LAYOUT: #root::__derive::GroupLayout<'static> = #value;

            fn collect<'__a>(&'__a self, __entries: &mut #root::__derive::Entries<'_, '__a>) {
                #(#collect)*
            }
        }
    }
}

/// The field's own name, then its renames.
fn names(field: &Field<'_>, errors: &mut Errors) -> Vec<LitStr> {
    let own = field.own_name();
    let renames = field.keys.all("name").filter_map(|key| key.name(errors));
    iter::once(own.clone()).chain(renames.filter(|name| name.value() != own.value())).collect()
}

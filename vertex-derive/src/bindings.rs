//! `#[derive(Bindings)]`.

use std::iter;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, LitStr};

use crate::input::{Field, Struct, check_distinct};
use crate::keys::{Errors, Grammar};

const GRAMMAR: Grammar = Grammar {
    derive: "Bindings",
    attribute: "bindings",
    on_struct: &["crate = \"path\""],
    on_field: &["name = \"..\"", "flatten", "label"],
    repeatable: Some("name"),
};

/// The most fields that a generic struct may flatten to.
const MAX_GENERIC_FIELDS: usize = 256;

enum Role {
    /// With the field's own name, then its renames.
    Resource(Vec<LitStr>),
    Flatten,
    Label,
}

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let item = Struct::parse(input, &GRAMMAR, &mut errors);
    let fields: Vec<_> =
        item.fields.iter().map(|field| (field, role(field, &mut errors))).collect();
    let names = fields
        .iter()
        .flat_map(|(_, role)| if let Role::Resource(names) = role { &names[..] } else { &[] });
    check_distinct(names, &mut errors);
    let mut labels = fields.iter().filter(|(_, role)| matches!(role, Role::Label));
    let label = labels.next().map(|(Field { member, .. }, _)| {
        quote!(fn group_label(&self) -> &::core::primitive::str {
            ::core::convert::AsRef::as_ref(&self.#member)
        })
    });
    labels.for_each(|(field, _)| errors.add(field.ty, "a group has one `label`; remove one"));

    let root = &item.root;
    let (mut bounds, mut collect) = (TokenStream::new(), TokenStream::new());
    for (Field { member, ty, .. }, role) in &fields {
        let bound = match role {
            Role::Resource(_) => quote!(#root::__derive::Resource),
            Role::Flatten => quote!(#root::Bindings),
            Role::Label => quote!(::core::convert::AsRef<::core::primitive::str>),
        };
        if !matches!(role, Role::Label) {
            collect.extend(quote!(<#ty as #bound>::collect(&self.#member, __entries);));
        }
        bounds.extend(item.bounds(iter::once(*ty), bound));
    }
    let flattens = fields.iter().any(|(_, role)| matches!(role, Role::Flatten));
    let value = errors.into_expression().unwrap_or_else(|| match flattens {
        true => flattened(&item, &fields),
        false => listed(&item, &fields),
    });
    // An associated constant is evaluated only when used, and `cargo check` sees few uses.
    let ident = item.ident;
    let evaluate = (flattens && item.generics.params.is_empty())
        .then(|| quote!(const _: #root::__derive::GroupLayout<'static> = <#ident as #root::Bindings>::LAYOUT;));
    let header = item.impl_header(quote!(Bindings), quote!(#bounds Self: 'static));
    quote! {
        #[automatically_derived]
        #header {
            const LAYOUT: #root::__derive::GroupLayout<'static> = #value;

            fn collect<'__a>(&'__a self, __entries: &mut #root::__derive::Entries<'_, '__a>) {
                #collect
            }

            #label
        }
        #evaluate
    }
}

fn role(field: &Field<'_>, errors: &mut Errors) -> Role {
    for (key, role) in [("flatten", Role::Flatten), ("label", Role::Label)] {
        if field.keys.get(key).is_some() {
            if let Some(other) = field.keys.other_than(key) {
                errors.add(&other.ident, format!("`{}` has no effect beside `{key}`", other.ident));
            }
            return role;
        }
    }
    let own = field.own_name();
    let renames = field.keys.all("name").filter_map(|key| key.name(errors));
    let renames = renames.filter(|name| name.value() != own.value());
    Role::Resource(iter::once(own.clone()).chain(renames).collect())
}

fn binding(item: &Struct<'_>, Field { ty, .. }: &Field<'_>, names: &[LitStr]) -> TokenStream {
    let (root, name, renames) = (&item.root, &names[0], &names[1..]);
    quote!(#root::__derive::Binding {
        name: #name,
        renames: &[#(#renames),*],
        kind: <#ty as #root::__derive::Resource>::KIND,
        count: <#ty as #root::__derive::Resource>::COUNT,
    })
}

fn listed(item: &Struct<'_>, fields: &[(&Field<'_>, Role)]) -> TokenStream {
    let (root, name) = (&item.root, item.name());
    let bindings = fields.iter().filter_map(|(field, role)| match role {
        Role::Resource(names) => Some(binding(item, field, names)),
        _ => None,
    });
    quote!(#root::__derive::GroupLayout { name: #name, bindings: &[#(#bindings),*] })
}

fn flattened(item: &Struct<'_>, fields: &[(&Field<'_>, Role)]) -> TokenStream {
    let (root, name, all) = (&item.root, item.name(), quote!(all));
    let (mut room, mut steps) = (quote!(0), TokenStream::new());
    for (field @ Field { ty, .. }, role) in fields {
        let (count, step) = match role {
            Role::Resource(names) => {
                let binding = binding(item, field, names);
                (quote!(1), quote_spanned!(field.span()=> #all.push(#binding);))
            }
            Role::Flatten => {
                let layout = quote!(<#ty as #root::Bindings>::LAYOUT);
                (
                    quote!(#layout.bindings.len()),
                    quote_spanned!(field.span()=> #all.extend(#layout);),
                )
            }
            Role::Label => continue,
        };
        room.extend(quote!(+ #count));
        steps.extend(step);
    }
    let room = if item.generics.params.is_empty() { room } else { quote!(#MAX_GENERIC_FIELDS) };
    quote!(#root::__derive::Flattened::<{ #room }>::layout(&const {
        let mut #all = #root::__derive::Flattened::new(#name);
        #steps
        #all
    }))
}

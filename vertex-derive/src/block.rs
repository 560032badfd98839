//! `#[derive(Block)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::input::{Field, Struct, check_distinct};
use crate::keys::{Errors, Grammar};

const GRAMMAR: Grammar = Grammar {
    derive: "Block",
    attribute: "block",
    on_struct: &["crate = \"path\""],
    on_field: &["name = \"..\"", "skip"],
    repeatable: None,
};

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let item = Struct::parse(input, &GRAMMAR, &mut errors);
    let fields: Vec<_> = item.fields.iter().filter(|f| f.is_visible(&mut errors)).collect();
    let names: Vec<_> = fields.iter().map(|field| field.name(&mut errors)).collect();
    check_distinct(names.iter(), &mut errors);

    let (root, name) = (&item.root, item.name());
    let members = fields.iter().zip(&names).map(|(Field { member, ty, .. }, name)| {
        quote!(#root::__derive::Member {
            name: #name,
            offset: ::core::mem::offset_of!(Self, #member) as ::core::primitive::u32,
            ty: <#ty as #root::Block>::TYPE,
            origin: #root::__derive::Origin::NONE,
        })
    });
    let value = errors.into_expression().unwrap_or_else(|| {
        quote!(#root::__derive::Type::Struct {
            name: #name,
            size: #root::__derive::size_of_u32::<Self>(),
            members: &[#(#members),*],
        })
    });
    let bounds = item.bounds(fields.iter().map(|field| field.ty), quote!(#root::Block));
    let header = item.impl_header(quote!(Block), quote!(#bounds Self: 'static));
    // The impl is sound because each member is a field that is a `Block`, at its true offset.
    quote! {
        #[automatically_derived]
        unsafe #header {
            const TYPE: #root::__derive::Type<'static> = #value;
        }
    }
}

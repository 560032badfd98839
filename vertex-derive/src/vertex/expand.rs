//! The `Vertex` impl: calls to the core's const builder, which checks whatever depends on types.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::parse::{Attribute, Format, Number, Reading};
use crate::input::Struct;
use crate::keys::Errors;

const MAX_COLUMNS: usize = 4;

pub(super) fn expand(
    item: &Struct<'_>,
    attributes: &[Attribute<'_>],
    errors: Errors,
) -> TokenStream {
    let (root, ident) = (&item.root, item.ident);
    let value = errors.into_expression().unwrap_or_else(|| layout(item, attributes));
    let typed = attributes.iter().filter(|a| !matches!(a.reading, Reading::Given(..)));
    let bounds = item.bounds(typed.map(|a| a.field.ty), quote!(#root::VertexField));
    let header = item.impl_header(quote!(Vertex), bounds);

    // An associated constant is evaluated only when used, and `cargo check` sees few uses.
    let lifetimes = item.generics.lifetimes().map(|_| quote!('static));
    let evaluate = (!item.is_generic()).then(|| {
        quote!(const _: #root::Layout<'static> = <#ident<#(#lifetimes),*> as #root::Vertex>::LAYOUT;)
    });
    quote! {
        #[automatically_derived]
        #header {
            const LAYOUT: #root::Layout<'static> = #value;
        }
        #evaluate
    }
}

fn layout(item: &Struct<'_>, attributes: &[Attribute<'_>]) -> TokenStream {
    let (root, name) = (&item.root, item.name());
    let capacity = attributes.len() * MAX_COLUMNS;
    let step = if item.keys.get("instance").is_some() { quote!(Instance) } else { quote!(Vertex) };
    let pushes = attributes.iter().map(|attribute| push(root, attribute));
    quote!(#root::__derive::LayoutBuilder::<#capacity>::layout(&const {
        use #root::__derive::Columns as __Columns;
        let mut __builder = #root::__derive::LayoutBuilder::new::<Self>(#name, #root::Step::#step);
        #(#pushes;)*
        __builder
    }))
}

/// Adds one field, at the span where a clash or a misalignment is to be reported.
fn push(root: &TokenStream, attribute: &Attribute<'_>) -> TokenStream {
    let Attribute { field, name, location, reading } = attribute;
    let (member, ty) = (&field.member, field.ty);
    let name = name.as_ref().map_or_else(|| quote!(""), ToTokens::to_token_stream);
    let location = match location {
        Some(Number(location)) => quote!(::core::option::Option::Some(#location)),
        None => quote!(::core::option::Option::None),
    };
    let columns = match reading {
        Reading::Plain => quote!(__Columns::of::<#ty>()),
        Reading::Converted(key) => quote_spanned!(key.span()=> __Columns::#key::<#ty>()),
        Reading::Given(format, span) => {
            let Format { format, columns } = &**format;
            let format = qualified(root, format);
            let columns = columns.as_ref().map_or_else(|| quote!(1), |n| n.0.to_token_stream());
            quote_spanned!(*span=> __Columns::given::<#ty>(#format, #columns))
        }
    };
    let offset = quote!(::core::mem::offset_of!(Self, #member));
    let span = Span::call_site().located_at(field.span());
    quote_spanned!(span=> __builder.push(#name, #offset, #location, #columns))
}

/// A lone name in camel case is a variant of `VertexFormat`. Anything else stands as written.
fn qualified(root: &TokenStream, format: &Expr) -> TokenStream {
    let name = match format {
        Expr::Group(group) => return qualified(root, &group.expr),
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    };
    match name.filter(|name| name.to_string().contains(char::is_lowercase)) {
        Some(name) => quote_spanned!(format.span()=> #root::VertexFormat::#name),
        None => format.to_token_stream(),
    }
}

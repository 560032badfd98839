//! The `structs` key: Rust structs with the layout of GLSL's.
//!
//! `request` reads what is asked for, `find` gives each its layout, and `write` makes the items.

mod find;
mod request;
mod write;

use std::collections::HashSet;

use lockstride_types::shader::Shader;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
pub(crate) use request::{Request, parse};
use syn::Result;

use crate::parse::Declaration;

/// The items for every request.
pub(crate) fn expand(
    krate: &TokenTree,
    declaration: &Declaration,
    shader: &Shader<'_>,
) -> Result<TokenStream> {
    let structs = find::all(declaration, shader)?;
    let writer = write::Writer { krate, declaration, shader, structs: &structs };
    structs.iter().map(|found| writer.items(found)).collect()
}

/// Stand-ins after a mistake, so that naming one of the types adds no error.
pub(crate) fn stand_ins(krate: &TokenTree, declaration: &Declaration) -> TokenStream {
    let conditions = declaration.conditions();
    let mut names = HashSet::new();
    let new =
        declaration.structs.iter().filter(|it| it.existing.is_none() && names.insert(&it.name));
    new.map(|request| {
        let (visibility, name) = (request.visibility(declaration), &request.name);
        quote! {
            #conditions
            #[allow(dead_code, missing_docs, non_camel_case_types)]
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            #visibility struct #name {}

            #conditions
            // SAFETY: it describes no bytes.
            unsafe impl #krate::Block for #name {
                const TYPE: #krate::__program::Type<'static> = <() as #krate::Block>::TYPE;
            }
        }
    })
    .collect()
}

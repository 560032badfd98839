//! Writes a program's type, its impls and the constants that check it.

use std::path::Path;

use lockstride_types::shader::{Shader, stored};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::parse::{Declaration, Input};
use crate::{Build, precompiled, structs};

pub(crate) fn expand(
    krate: &TokenTree,
    declaration: &Declaration,
    root: &Path,
    mut build: Build,
) -> TokenStream {
    let Declaration { attributes, visibility, name, .. } = declaration;
    let conditions = declaration.conditions();
    let structs = build.shader.as_ref().map(|it| structs::expand(krate, declaration, it.get()));
    let structs = structs.transpose().unwrap_or_else(|error| {
        build.errors.push(error);
        build.shader = None;
        None
    });
    let structs = structs.unwrap_or_else(|| structs::stand_ins(krate, declaration));
    let errors = declaration.errors.iter().chain(&build.errors).map(syn::Error::to_compile_error);
    let [input, push, bindings] = types(krate, declaration);
    let files: Vec<_> = build.files.iter().filter_map(|file| file.to_str()).collect();
    let sources = sources(krate, declaration, root, &files);
    let request = declaration.precompiled.as_ref().map(|_| precompiled::REQUEST).into_iter();

    let refusal = build.shader.is_some().then(|| refusal(krate, declaration));

    // After a mistake the impls are still written, so that no use of the type adds an error.
    let (shader, checks) = match &build.shader {
        Some(shader) => (constant(krate, shader.get()), checks(krate, declaration)),
        None => (quote!(::core::unreachable!()), TokenStream::new()),
    };

    quote! {
        #(#attributes)*
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #visibility struct #name;

        #structs

        #conditions
        const _: () = {
            #(#errors)*

            // Cargo builds the crate again when one of these changes.
            #(const _: &[u8] = ::core::include_bytes!(#files);)*
            #(const _: bool = ::core::option_env!(#request).is_some();)*

            const fn __shader() -> &'static #krate::driver::shader::Shader<'static> {
                #shader
            }

            #[automatically_derived]
            impl #krate::Program for #name {
                type Input = #input;
                type Push = #push;
                type Bindings = #bindings;
            }

            // SAFETY: the code and its interface are the shader compiler's output.
            #[automatically_derived]
            unsafe impl #krate::Compiled for #name {
                type Program = Self;

                fn with_shader<R>(
                    &self,
                    visit: impl ::core::ops::FnOnce(&#krate::driver::shader::Shader<'_>) -> R,
                ) -> R {
                    visit(__shader())
                }
            }

            #[automatically_derived]
            impl #krate::Declared for #name {
                const DECLARATION: #krate::__program::Declaration = #sources;
            }

            #refusal
            #checks
        };
    }
}

/// An expression of type `&'static Shader<'static>`.
fn constant(krate: &TokenTree, shader: &Shader<'_>) -> TokenStream {
    let shader: TokenStream = stored::rust(shader).parse().expect("all text in it is escaped");
    quote! {
        use ::core::option::Option;
        use #krate::{Dimension, Format, driver::shader::*};
        const SHADER: &Shader<'static> = &#shader;
        SHADER
    }
}

/// Makes it a compile error to dispatch a graphics program, or to draw with a compute one.
fn refusal(krate: &TokenTree, declaration: &Declaration) -> TokenStream {
    let computes = declaration
        .stages
        .iter()
        .any(|source| source.stage == lockstride_types::shader::Stage::Compute);
    let claim = if computes { quote!(IsNoComputeProgram) } else { quote!(IsNoGraphicsProgram) };
    let name = &declaration.name;
    quote!(impl #krate::__derive::#claim<#name> for #name {})
}

/// `Input`, `Push` and `Bindings`.
fn types(krate: &TokenTree, declaration: &Declaration) -> [TokenStream; 3] {
    let input = match &declaration.input {
        Some(Input::Dynamic(span)) => quote_spanned!(*span=> #krate::Dynamic),
        Some(Input::Streams(ty)) => quote!(#ty),
        None => quote!(()),
    };
    let or_dynamic = |ty: &Type, dynamic: &str| match bare(ty) {
        Type::Path(path) if path.path.is_ident("dynamic") => {
            let dynamic = format_ident!("{dynamic}", span = ty.span());
            quote_spanned!(ty.span()=> #krate::#dynamic)
        }
        _ => quote!(#ty),
    };
    let push = declaration.push.as_ref().map_or(quote!(()), |ty| or_dynamic(ty, "DynamicBlock"));
    let bindings = declaration.bindings.as_ref().map(bare).map_or(quote!(()), |ty| {
        let groups = match ty {
            Type::Tuple(tuple) => Vec::from_iter(&tuple.elems),
            _ => vec![ty],
        };
        let groups = groups.into_iter().map(|group| or_dynamic(group, "DynamicBindings"));
        quote_spanned!(ty.span()=> (#(#groups,)*))
    });
    [input, push, bindings]
}

/// A type without the parentheses, or the invisible ones of `macro_rules!`, around it.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// One constant for each type key, so that each error points at its own type.
fn checks(krate: &TokenTree, declaration: &Declaration) -> TokenStream {
    let name = &declaration.name;
    let input = declaration.input.as_ref().map(|input| match input {
        Input::Dynamic(span) => *span,
        Input::Streams(ty) => ty.span(),
    });
    let check = |(function, span): (&str, Option<Span>)| {
        let function = format_ident!("{function}");
        let mismatch = quote!(mismatch);
        let refuse = quote_spanned! {span.unwrap_or(name.span())=>
            ::core::panic!("{}", #mismatch.message().as_str())
        };
        quote! {
            #[allow(long_running_const_eval)]
            const _: () = if let ::core::result::Result::Err(#mismatch) =
                #krate::driver::matching::#function(
                    &__shader().interface,
                    &<#name as #krate::Program>::SIGNATURE,
                )
            {
                #refuse
            };
        }
    };
    let parts = [
        ("check_inputs", input),
        ("check_push", declaration.push.as_ref().map(Spanned::span)),
        ("check_resources", declaration.bindings.as_ref().map(Spanned::span)),
    ];
    parts.into_iter().map(check).collect()
}

/// What it takes to compile the program again at run time.
fn sources(
    krate: &TokenTree,
    declaration: &Declaration,
    root: &Path,
    files: &[&str],
) -> TokenStream {
    let (name, root) = (declaration.name.unraw().to_string(), root.to_string_lossy());
    let stages = declaration.stages.iter().map(|source| {
        let stage = format_ident!("{}", format!("{:?}", source.stage));
        let (kind, text) =
            (if source.inline { quote!(Inline) } else { quote!(File) }, &source.text);
        quote!((#krate::driver::shader::Stage::#stage, #krate::__program::Glsl::#kind(#text)))
    });
    let defines = declaration.defines.iter().map(|(name, value)| quote!((#name, #value)));
    quote! {
        #krate::__program::Declaration {
            name: #name,
            root: #root,
            stages: &[#(#stages),*],
            defines: &[#(#defines),*],
            files: &[#(#files),*],
        }
    }
}

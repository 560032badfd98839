//! Writes a struct whose bytes are those of a GLSL layout, with its padding as fields.

use lockstride_types::shader::{Member, Origin, Scalar, Shader, Type};
use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Ident, Result};

use super::find::{Found, innermost, name, same};
use super::request::identifier;
use crate::parse::Declaration;

pub(super) struct Writer<'a> {
    pub(super) krate: &'a TokenTree,
    pub(super) declaration: &'a Declaration,
    pub(super) shader: &'a Shader<'a>,
    pub(super) structs: &'a [Found<'a>],
}

struct Field<'a> {
    name: Ident,
    ty: TokenStream,
    /// `None` for padding.
    member: Option<&'a Member<'a>>,
}

impl Writer<'_> {
    pub(super) fn items(&self, found: &Found<'_>) -> Result<TokenStream> {
        if let Some(existing) = found.existing() {
            return Ok(self.check_existing(existing, found.layout));
        }
        let (krate, conditions) = (self.krate, self.declaration.conditions());
        let Found { layout, name: rust, request, is_nested } = found;
        let (fields, visibility) = (self.fields(found)?, request.visibility(self.declaration));
        let attributes = request.attributes.iter().filter(|_| !is_nested);
        let summary = format!("GLSL's `{}`, with its padding.", name(*layout));

        let tail = tail(*layout);
        let (parameter, argument) = tail.map(|_| (quote!(<const N: usize>), quote!(<N>))).unzip();
        // Rust would end an odd number of floats after a double with padding that has no field.
        let is_ragged = tail.is_some_and(|(offset, stride)| (offset | stride) % 8 != 0);
        let packed = (is_ragged && has_doubles(*layout)).then(|| quote!(packed(4)));
        let sizes = match tail {
            Some((offset, stride)) => {
                vec![(quote!(#rust<1>), offset + stride), (quote!(#rust<2>), offset + 2 * stride)]
            }
            None => vec![(quote!(#rust), size(*layout))],
        };
        let sizes = sizes.into_iter().map(|(ty, size)| {
            let size = size as usize;
            quote!(::core::mem::size_of::<#ty>() == #size)
        });
        let misaligned = format!("a type inside `{rust}` has the wrong size or alignment for GLSL");

        let declarations = fields.iter().map(|Field { name, ty, member }| match member {
            Some(Member { name: glsl, offset, .. }) => {
                let doc = format!("`{glsl}`, at byte {offset}.");
                quote!(#[doc = #doc] pub #name: #ty)
            }
            None => quote!(#[doc(hidden)] pub #name: #ty),
        });
        let described = fields.iter().filter_map(|Field { ty, member, .. }| {
            let Member { name, offset, .. } = (*member)?;
            Some(quote!(#krate::__program::Member {
                name: #name,
                offset: #offset,
                ty: <#ty as #krate::Block>::TYPE,
                origin: #krate::__program::Origin::NONE,
            }))
        });
        let (label, default) = (rust.unraw().to_string(), self.default(*layout));

        Ok(quote! {
            #conditions
            #(#attributes)*
            #[doc = ""]
            #[doc = #summary]
            #[allow(dead_code, non_camel_case_types, non_snake_case)]
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            #[derive(::core::cmp::PartialEq)]
            #[repr(C, #packed)]
            #visibility struct #rust #parameter { #(#declarations),* }

            #conditions
            const _: () = {
                // The fields add up to these sizes. So Rust adds no padding, and each field lies
                // at its member's offset.
                ::core::assert!(#(#sizes)&&*, #misaligned);

                // SAFETY: every field is `Pod`, and no byte lies outside them.
                unsafe impl #parameter #krate::__program::Zeroable for #rust #argument {}
                // SAFETY: as above.
                unsafe impl #parameter #krate::__program::Pod for #rust #argument {}

                // SAFETY: each member is a field that is a `Block`, at its true offset.
                unsafe impl #parameter #krate::Block for #rust #argument {
                    const TYPE: #krate::__program::Type<'static> = #krate::__program::Type::Struct {
                        name: #label,
                        size: #krate::__program::size_of_u32::<Self>(),
                        members: &[#(#described),*],
                    };
                }

                impl #parameter ::core::default::Default for #rust #argument {
                    fn default() -> Self {
                        #default
                    }
                }
            };
        })
    }

    /// Only what keeps the structs around it sound. The matcher checks its members when it is bound.
    fn check_existing(&self, existing: &syn::Type, layout: Type<'_>) -> TokenStream {
        let (krate, conditions) = (self.krate, self.declaration.conditions());
        let size = size(layout) as usize;
        let message =
            format!("GLSL's `{}` takes {size} bytes here, and this type does not", name(layout));
        let check = quote_spanned! {existing.span()=>
            ::core::assert!(size_of_pod::<#existing>() == #size, #message)
        };
        let function = Ident::new("size_of_pod", existing.span());
        quote! {
            #conditions
            const _: () = {
                const fn #function<T: #krate::__program::Pod>() -> usize {
                    ::core::mem::size_of::<T>()
                }
                #check
            };
        }
    }

    /// Zeros, but for the initialisers of loose uniforms.
    fn default(&self, layout: Type<'_>) -> TokenStream {
        let (krate, initial) = (self.krate, self.shader.interface.push.initial);
        if name(layout) == Shader::PUSH_BLOCK && initial.len() == size(layout) as usize {
            let bytes = Literal::byte_string(initial);
            return quote!(#krate::__program::pod_read_unaligned(#bytes));
        }
        quote!(#krate::__program::Zeroable::zeroed())
    }

    fn fields<'a>(&self, found: &Found<'a>) -> Result<Vec<Field<'a>>> {
        let mut all = Vec::from_iter(found.layout.members());
        all.sort_by_key(|member| member.offset);
        let (mut fields, mut end) = (Vec::new(), 0);
        for &member in &all {
            let refuse = |why| {
                let Member { name, origin: Origin { file, line }, .. } = member;
                Error::new(found.name.span(), format!("`{name}` ({file}:{line}) {why}"))
            };
            if let Type::Matrix { row_major: true, .. } = innermost(member.ty) {
                return Err(refuse("is `row_major`, but Rust's arrays count as column-major"));
            }
            let gap = member.offset.checked_sub(end);
            fields
                .extend(padding(end, gap.ok_or_else(|| refuse("lies in the padding before it"))?));
            let snake = snake_case(member.name);
            let is_shared = all.iter().filter(|other| snake_case(other.name) == snake).count() > 1;
            let name = identifier(if is_shared { member.name } else { &snake });
            fields.push(Field { name, ty: self.ty(member.ty, None), member: Some(member) });
            end = member.offset.saturating_add(size(member.ty));
        }
        if tail(found.layout).is_none() {
            fields.extend(padding(end, size(found.layout).saturating_sub(end)));
        }
        Ok(fields)
    }

    /// An element fills its array's `stride`, so a vector there may get more components.
    fn ty(&self, ty: Type<'_>, stride: Option<u32>) -> TokenStream {
        let array = |element, len: u32| {
            let len = Literal::u32_unsuffixed(len);
            quote!([#element; #len])
        };
        match ty {
            Type::Vector(scalar, components) => {
                let component = match scalar {
                    Scalar::Bool | Scalar::U32 => quote!(::core::primitive::u32),
                    Scalar::I32 => quote!(::core::primitive::i32),
                    Scalar::F32 => quote!(::core::primitive::f32),
                    Scalar::F64 => quote!(::core::primitive::f64),
                };
                match stride.map_or(components, |stride| stride / size(Type::Vector(scalar, 1))) {
                    1 => component,
                    len => array(component, len),
                }
            }
            Type::Matrix { scalar, columns, rows, stride, .. } => {
                array(self.ty(Type::Vector(scalar, rows), Some(stride)), columns)
            }
            Type::Array { element, len, stride } => match (self.ty(*element, Some(stride)), len) {
                (element, Some(len)) => array(element, len),
                (element, None) => quote!([#element; N]),
            },
            Type::Struct { .. } => {
                let found = self.structs.iter().find(|found| same(found.layout, ty));
                let found @ Found { name, .. } = found.expect("`find::all` adds nested structs");
                found.existing().map_or(quote!(#name), |existing| quote!(#existing))
            }
        }
    }
}

/// GLSL reserves names with two underscores, so no member has this one.
fn padding<'a>(offset: u32, bytes: u32) -> Option<Field<'a>> {
    let (name, len) = (format_ident!("__pad{offset}"), bytes as usize);
    (bytes > 0).then(|| Field { name, ty: quote!([::core::primitive::u8; #len]), member: None })
}

/// The offset and stride of the array with no length that ends a block.
fn tail(block: Type<'_>) -> Option<(u32, u32)> {
    match *block.members().last()? {
        Member { offset, ty: Type::Array { len: None, stride, .. }, .. } => Some((offset, stride)),
        _ => None,
    }
}

fn size(ty: Type<'_>) -> u32 {
    match ty {
        Type::Vector(scalar, components) => components * if scalar == Scalar::F64 { 8 } else { 4 },
        Type::Matrix { columns, stride, .. } => columns * stride,
        Type::Array { len, stride, .. } => len.unwrap_or(0).saturating_mul(stride),
        Type::Struct { size, .. } => size,
    }
}

fn has_doubles(ty: Type<'_>) -> bool {
    match innermost(ty) {
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => scalar == Scalar::F64,
        other => other.members().iter().any(|member| has_doubles(member.ty)),
    }
}

/// `viewPos` gives `view_pos`, and `uMVPMatrix` gives `u_mvp_matrix`.
fn snake_case(name: &str) -> String {
    let (bytes, mut snake) = (name.as_bytes(), String::new());
    for (at, letter) in name.char_indices() {
        let starts_word = letter.is_ascii_uppercase()
            && bytes[..at].last().is_some_and(|before| {
                before.is_ascii_lowercase()
                    || *before != b'_' && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
            });
        snake.extend(starts_word.then_some('_').into_iter().chain([letter.to_ascii_lowercase()]));
    }
    snake
}

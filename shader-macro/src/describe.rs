//! Writes a compiled program as a constant expression.
//!
//! Types go by their bare names, which `expand` brings into scope. The expression thus reads the
//! same under any name of the crate, and a precompiled file can hold it as text. Raise
//! `precompiled::VERSION` whenever its shape or its meaning changes.

use lockstride_types::shader::*;
use lockstride_types::{Dimension, Format};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

pub(crate) trait Describe {
    fn describe(&self) -> TokenStream;
}

/// Names every field, so that a new one cannot be forgotten.
macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Describe for structs!(@type $name) {
            fn describe(&self) -> TokenStream {
                let Self { $($field),* } = self;
                $(let $field = $field.describe();)*
                quote!($name { $($field: #$field),* })
            }
        }
    )*};
    (@type Geometry) => { Geometry };
    (@type Tessellation) => { Tessellation };
    (@type Workgroup) => { Workgroup };
    (@type $name:ident) => { $name<'_> };
}

structs! {
    Shader { name, stages, interface }
    Code { stage, spirv, glsl }
    Interface {
        inputs, outputs, resources, push, constants, sizes, geometry, tessellation, workgroup,
        varying_locations, writes_point_size, clip_distances, reads_draw_id, reads_primitive_id,
        reads_base_vertex
    }
    Input { name, location, located, scalar, components, columns, origin }
    Output { name, location, scalar, components, origin }
    Resource { name, block_name, kind, count, origin }
    Push { size, members, optional, initial }
    Constant { name, id, scalar }
    Sizes { terms, ranges, shared_bytes }
    SizeRange { what, term, least, most }
    Member { name, offset, ty, origin }
    Origin { file, line }
    Geometry { input, output, max_vertices, invocations, output_components }
    Tessellation { patch_vertices, output }
    Workgroup { size, size_ids, shared_bytes }
}

macro_rules! plain_enums {
    ($($name:ident),*) => {$(
        impl Describe for $name {
            fn describe(&self) -> TokenStream {
                let variant = format_ident!("{}", format!("{self:?}"));
                quote!($name::#variant)
            }
        }
    )*};
}

plain_enums!(Stage, Scalar, Primitive, Dimension, Format, Operator);

macro_rules! variant {
    ($name:ident::$variant:ident { $($field:ident),* }) => {{
        $(let $field = $field.describe();)*
        quote!($name::$variant { $($field: #$field),* })
    }};
}

/// One literal, where an array would cost the compiler a token for every byte.
impl Describe for &[u8] {
    fn describe(&self) -> TokenStream {
        Literal::byte_string(self).to_token_stream()
    }
}

impl Describe for Type<'_> {
    fn describe(&self) -> TokenStream {
        match *self {
            Self::Vector(scalar, count) => {
                let (scalar, count) = (scalar.describe(), count.describe());
                quote!(Type::Vector(#scalar, #count))
            }
            Self::Matrix { scalar, columns, rows, stride, row_major } => {
                variant!(Type::Matrix { scalar, columns, rows, stride, row_major })
            }
            Self::Array { element, len, stride } => {
                let (element, len, stride) =
                    (element.describe(), len.describe(), stride.describe());
                quote!(Type::Array { element: &#element, len: #len, stride: #stride })
            }
            Self::Struct { name, size, members } => variant!(Type::Struct { name, size, members }),
        }
    }
}

impl Describe for ResourceKind<'_> {
    fn describe(&self) -> TokenStream {
        match *self {
            Self::Uniform(ty) => {
                let ty = ty.describe();
                quote!(ResourceKind::Uniform(#ty))
            }
            Self::Storage { ty, writable } => variant!(ResourceKind::Storage { ty, writable }),
            Self::Sampled { dimension, scalar, shadow, multisampled } => {
                variant!(ResourceKind::Sampled { dimension, scalar, shadow, multisampled })
            }
            Self::Image { dimension, scalar, format } => {
                variant!(ResourceKind::Image { dimension, scalar, format })
            }
        }
    }
}

impl Describe for Term {
    fn describe(&self) -> TokenStream {
        match *self {
            Self::Number { value } => variant!(Term::Number { value }),
            Self::Constant { id, default } => variant!(Term::Constant { id, default }),
            Self::Apply { operator, terms } => variant!(Term::Apply { operator, terms }),
            Self::Select { terms } => variant!(Term::Select { terms }),
        }
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self) -> TokenStream {
        match self.as_ref().map(T::describe) {
            Some(value) => quote!(Some(#value)),
            None => quote!(None),
        }
    }
}

impl<T: Describe> Describe for &[T] {
    fn describe(&self) -> TokenStream {
        let items = self.iter().map(T::describe);
        quote!(&[#(#items),*])
    }
}

impl<T: Describe, const N: usize> Describe for [T; N] {
    fn describe(&self) -> TokenStream {
        let items = self.iter().map(T::describe);
        quote!([#(#items),*])
    }
}

impl Describe for &str {
    fn describe(&self) -> TokenStream {
        self.to_token_stream()
    }
}

impl Describe for bool {
    fn describe(&self) -> TokenStream {
        self.to_token_stream()
    }
}

impl Describe for u32 {
    fn describe(&self) -> TokenStream {
        Literal::u32_unsuffixed(*self).to_token_stream()
    }
}

//! The `Vertex`, `Block` and `Bindings` derives. Use them through `lockstride`.
//!
//! A macro sees only tokens, so sizes, offsets and formats are left to the compiler: the output is
//! constants, built from `offset_of!` and the fields' traits.

mod bindings;
mod block;
mod input;
mod keys;
mod vertex;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Describes a struct's fields as vertex attributes, in `Vertex::LAYOUT`.
///
/// Locations count up from 0 in field order, one for each column of a matrix. A field whose name
/// starts with `_` is padding. A field's type must be a `VertexField`, unless it has a `format`.
///
/// | `#[vertex(..)]` on a field | Meaning |
/// |---|---|
/// | `location = 4` | Its location; later fields count on from it |
/// | `name = "aColor"` | The name that shaders know it by |
/// | `normalized` | 8 or 16-bit integers become floats in 0 to 1, or -1 to 1 |
/// | `scaled` | 8 or 16-bit integers become floats of the same value |
/// | `format = Snorm10_10_10_2` | A `VertexFormat` for any type of that size |
/// | `format = [Float32x4; 4]` | The same, for a matrix |
/// | `skip` | It is no attribute |
///
/// | `#[vertex(..)]` on the struct | Meaning |
/// |---|---|
/// | `instance` | The stream advances by instance |
/// | `crate = "engine::gfx"` | Where `lockstride` is, if renamed or re-exported |
#[proc_macro_derive(Vertex, attributes(vertex))]
pub fn derive_vertex(input: TokenStream) -> TokenStream {
    vertex::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Describes a struct's fields as the members of a shader's block, in `Block::TYPE`.
///
/// A field whose name starts with `_` is padding. Every other field's type must be a `Block`.
///
/// | `#[block(..)]` | On | Meaning |
/// |---|---|---|
/// | `name = "uView"` | a field | The name that shaders know it by |
/// | `skip` | a field | Shaders cannot read it |
/// | `crate = "engine::gfx"` | the struct | Where `lockstride` is, if renamed or re-exported |
#[proc_macro_derive(Block, attributes(block))]
pub fn derive_block(input: TokenStream) -> TokenStream {
    block::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Describes a struct of resources, which shaders find by field name, in `Bindings::LAYOUT`.
///
/// | `#[bindings(..)]` | On | Meaning |
/// |---|---|---|
/// | `name = "diffuseMap"` | a field | One more name that shaders know it by; may be repeated |
/// | `flatten` | a field that is `Bindings` | Its fields count as fields of this struct |
/// | `label` | a field that is text | It names groups of the struct in errors and debugging tools |
/// | `crate = "engine::gfx"` | the struct | Where `lockstride` is, if renamed or re-exported |
#[proc_macro_derive(Bindings, attributes(bindings))]
pub fn derive_bindings(input: TokenStream) -> TokenStream {
    bindings::derive(&parse_macro_input!(input as DeriveInput)).into()
}

#[test]
fn a_renamed_crate_is_never_called_by_its_own_name() {
    let input = syn::parse_quote! {
        #[vertex(crate = "gfx")]
        #[block(crate = "gfx")]
        #[bindings(crate = "gfx")]
        struct S(#[vertex(normalized)] A, #[vertex(format = Unorm8x4, location = 3)] B, C);
    };
    for derive in [vertex::derive, block::derive, bindings::derive] {
        let output = derive(&input).to_string();
        assert!(output.contains("gfx ::") && !output.contains("lockstride"), "{output}");
        assert!(!output.contains("compile_error"), "{output}");
    }
}

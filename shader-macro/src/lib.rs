//! The `program!` macro of lockstride: GLSL compiled and checked at build time.
//!
//! Use it through the `lockstride` crate. `parse` reads a declaration, `compile` or `precompiled`
//! gives its code, `expand` writes the type and the constants that run the matcher, and `structs`
//! writes Rust structs for GLSL's.

#[cfg(feature = "compiler")]
mod compile;
mod expand;
mod format2;
mod parse;
mod precompiled;
mod structs;

use std::env;
use std::path::{Path, PathBuf};

use lockstride_types::shader::OwnedShader;
use proc_macro2::TokenStream;

use parse::{Declaration, Invocation};

/// The body of `lockstride::program!`, which passes its own `$crate` first.
#[doc(hidden)]
#[proc_macro]
pub fn program(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let Invocation { krate, declarations } = syn::parse_macro_input!(input);
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let expand =
        |declaration| expand::expand(&krate, declaration, &root, build(declaration, &root));
    declarations.iter().map(expand).collect::<TokenStream>().into()
}

/// What became of a program's GLSL.
#[derive(Default)]
struct Build {
    /// `None` after a mistake.
    shader: Option<OwnedShader>,
    /// Every file that the result depends on.
    files: Vec<PathBuf>,
    errors: Vec<syn::Error>,
}

fn build(declaration: &Declaration, root: &Path) -> Build {
    if !declaration.errors.is_empty() {
        return Build::default();
    }
    match &declaration.precompiled {
        Some(path) => precompiled::load(declaration, root, path),
        None => compile(declaration, root),
    }
}

#[cfg(feature = "compiler")]
use compile::compile;

#[cfg(not(feature = "compiler"))]
fn compile(declaration: &Declaration, _root: &Path) -> Build {
    let message = "compiling GLSL needs lockstride's `glsl` feature\n\
                   help: turn it on, or give the program a `precompiled` file";
    Build { errors: vec![syn::Error::new(declaration.name.span(), message)], ..Build::default() }
}

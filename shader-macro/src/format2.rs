//! Reads the precompiled files of format 2, which users have in their repositories.
//!
//! ```text
//! lockstride precompiled program, format 2
//! checksum 5f1c03a9
//! sources "shaders/mesh.frag", "shaders/mesh.vert"
//! Shader { .. }
//! ```
//!
//! One checksum covers the declaration, the sources and the last line, so only `program!` can
//! check such a file.

use std::fs;
use std::path::Path;

use bumpalo::Bump;
use lockstride_types::shader::stored::{self, DAMAGED};
use lockstride_types::shader::{OwnedShader, Recipe, digest};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token};

use crate::parse::Declaration;

/// `text` follows the title. An error finishes a sentence that starts with the file's name.
pub(crate) fn read(
    declaration: &Declaration,
    root: &Path,
    text: &str,
) -> Result<OwnedShader, String> {
    let mut lines = text.lines();
    let mut line = |label| lines.next().and_then(|line| line.strip_prefix(label)).ok_or(DAMAGED);
    let (recorded, paths, expression) = (line("checksum ")?, line("sources ")?, line("")?);
    let paths = Punctuated::<LitStr, Token![,]>::parse_terminated.parse_str(paths);

    let mut checksum = Checksum::of(declaration);
    let mut files = Vec::new();
    for path in paths.map_err(|_| DAMAGED)?.iter().map(LitStr::value) {
        let bytes = fs::read(root.join(&path));
        let bytes = bytes.map_err(|error| format!("is stale: cannot read `{path}`: {error}"))?;
        checksum.add(&bytes);
        files.push((root.join(path), digest(&bytes)));
    }
    checksum.add(expression.as_bytes());
    if format!("{:08x}", checksum.0.finalize()) != recorded {
        return Err("is stale: it or the program's sources have changed".into());
    }
    let arena = Bump::new();
    let recipe = Recipe { compiler: "", ..Recipe::new(&declaration.sources(root), &files, &arena) };
    stored::upgrade(expression, recipe).map_err(|why| format!("{DAMAGED}: {why}"))
}

struct Checksum(crc32fast::Hasher);

impl Checksum {
    fn of(declaration: &Declaration) -> Self {
        let mut this = Self(crc32fast::Hasher::new());
        this.add(declaration.name.to_string().as_bytes());
        for source in &declaration.stages {
            this.add(&[source.stage as u8, source.inline.into()]);
            this.add(source.text.value().as_bytes());
        }
        for (name, value) in &declaration.defines {
            this.add(name.as_bytes());
            this.add(value.as_bytes());
        }
        this
    }

    /// Carriage returns and byte order marks do not count, so that any checkout gives the same sum.
    fn add(&mut self, bytes: &[u8]) {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        bytes.split(|&byte| byte == b'\r').for_each(|run| self.0.update(run));
        self.0.update(&[0]);
    }
}

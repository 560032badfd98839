//! A compiled program as a file, and as a Rust constant.
//!
//! `fields` turns a program into a tree of `node`s and back. `print` writes that tree, and `parse`
//! reads it. A file is text, whose checksum covers all that follows it:
//!
//! ```text
//! lockstride precompiled program, format 3
//! checksum 5f1c03a97be2d410
//! {
//!   name: "Flat",
//!   ..
//! }
//! ```

mod fields;
mod node;
mod parse;
mod print;

use bumpalo::Bump;
pub(super) use node::Stored;

use super::{OwnedShader, Recipe, Shader, digest, survey};

/// How every file starts. The number of its format follows.
pub const TITLE: &str = "lockstride precompiled program, format ";

/// A new field needs no new format: see `fields`. A new meaning for the code or a field does.
const FORMAT: &str = "3";

/// Why a file cannot be read, to follow its name.
pub const DAMAGED: &str = "is damaged, or is not a precompiled program";

/// The text of a program's file.
pub fn save(shader: &Shader<'_>) -> String {
    seal(&print::text(&shader.node()))
}

fn seal(body: &str) -> String {
    format!("{TITLE}{FORMAT}\nchecksum {}\n{body}\n", checksum(body))
}

fn checksum(body: &str) -> String {
    format!("{:016x}", digest(body.trim_end().as_bytes()))
}

/// The format that a file claims, and the text after that line.
pub fn format(file: &[u8]) -> Option<(&str, &str)> {
    let text = str::from_utf8(file).ok()?.trim_start_matches('\u{feff}');
    let (format, rest) = text.strip_prefix(TITLE)?.split_once('\n')?;
    Some((format.trim_end(), rest)).filter(|(format, _)| format.len() < 8)
}

/// Reads what [`save`] wrote. An error finishes a sentence that starts with the file's name.
pub fn load(file: &[u8]) -> Result<OwnedShader, String> {
    let (format, rest) = format(file).ok_or(DAMAGED)?;
    if format != FORMAT {
        return Err(format!("has format {format}, but this lockstride writes format {FORMAT}"));
    }
    let (line, body) = rest.split_once('\n').ok_or(DAMAGED)?;
    if line.trim_end().strip_prefix("checksum ") != Some(&checksum(body)) {
        return Err(DAMAGED.into());
    }
    OwnedShader::build(|arena| read(body, arena))
        .map_err(|why| format!("cannot be read, and may be from a newer lockstride: {why}"))
}

/// Reads the Rust expression that ends a file of format 2, and adds what that format lacks.
pub fn upgrade(expression: &str, recipe: Recipe<'_>) -> Result<OwnedShader, String> {
    OwnedShader::build(|arena| {
        let recipe = Recipe::read(recipe.node(), arena)?;
        survey(Shader { recipe, ..read(expression, arena)? }, arena)
    })
}

fn read<'a>(text: &str, arena: &'a Bump) -> Result<Shader<'a>, String> {
    Shader::read(parse::parse(text)?, arena)
}

/// A constant expression of type `Shader<'static>`, in which types go by their bare names.
pub fn rust(shader: &Shader<'_>) -> String {
    print::rust(&shader.node())
}

#[cfg(test)]
mod tests;

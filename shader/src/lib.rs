//! The shader compiler of lockstride: GLSL to SPIR-V, GLSL 450 and an interface description.
//!
//! ```
//! use lockstride_shader::{Source, Sources, Stage, compile};
//!
//! let text = "#version 330 core\nin vec4 position;\nvoid main() { gl_Position = position; }";
//! let sources = Sources::new("Depth").stage(Stage::Vertex, Source::Inline(text.into()));
//! let output = compile(&sources)?;
//! output.with_shader(|shader| assert_eq!(shader.interface.inputs[0].name, "position"));
//! # Ok::<(), lockstride_shader::Error>(())
//! ```
//!
//! `front` compiles each stage alone with glslang. `link` matches the stages, and rewrites their
//! SPIR-V so that they agree on locations, bindings and one `push` block. `gl` translates the
//! result with SPIRV-Cross.

mod error;
mod front;
mod gl;
mod link;
mod output;
mod request;
mod spirv;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::thread;

pub use error::{Error, Message};
pub use lockstride_types::shader::{Source, Sources, Stage};
pub use output::Output;

use bumpalo::Bump;
use error::Mistakes;
use lockstride_types::shader::{OwnedShader, Recipe, Shader};

/// glslang and SPIRV-Cross recurse once for each operator of an expression.
const STACK_BYTES: usize = 256 << 20;

/// Compiles and links a program. Any number of threads may call it at once.
pub fn compile(sources: &Sources) -> Result<Output, Error> {
    let mut files = BTreeSet::new();
    let mut mistakes = Mistakes::default();
    let output = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, || build(sources, &mut files, &mut mistakes))?;
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let output = output.unwrap_or_else(|error: std::io::Error| {
        mistakes.add(None, format!("cannot start the shader compiler's thread: {error}"));
        None
    });
    let files = files.into_iter().map(|(path, _)| path).collect();
    match output {
        Some(shader) => Ok(Output { shader, files }),
        None => Err(Error { messages: mistakes.into_messages(), files }),
    }
}

/// `files` gets the path and digest of each file that is read.
fn build(
    sources: &Sources,
    files: &mut BTreeSet<(PathBuf, u64)>,
    mistakes: &mut Mistakes,
) -> Option<OwnedShader> {
    request::check(sources, mistakes);
    mistakes.none()?;
    let stages = sources.stages.keys();
    let units =
        stages.filter_map(|&stage| front::compile(sources, stage, files, mistakes)).collect();
    mistakes.none()?;
    let arena = Bump::new();
    let shader = link::link(&sources.name, units, &arena, mistakes)?;
    let recipe = Recipe::new(sources, &Vec::from_iter(files.iter().cloned()), &arena);
    Some(OwnedShader::new(&Shader { recipe, ..shader }))
}

//! The shader compiler of lockstride: GLSL to SPIR-V, GLSL 450 and an interface description.

mod error;
mod sources;

use std::path::PathBuf;

pub use error::{Error, Message};
use lockstride_core::shader::Shader;
pub use lockstride_core::shader::Stage;
pub use sources::{Source, Sources};

/// A compiled program.
#[derive(Clone, Debug)]
pub struct Output {
    files: Vec<PathBuf>,
}

impl Output {
    /// Lends the program in the form that the matcher and the backends take.
    pub fn with_shader<R>(&self, _visit: impl FnOnce(&Shader<'_>) -> R) -> R {
        unreachable!("nothing makes an `Output` yet")
    }

    /// Every file that was read, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

/// Compiles and links a program.
pub fn compile(sources: &Sources) -> Result<Output, Error> {
    let text = format!("cannot compile `{}`: the compiler has no front end yet", sources.name);
    Err(Error { messages: vec![Message { stage: None, text }], files: Vec::new() })
}

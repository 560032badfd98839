//! What compiling gives.

use std::path::PathBuf;

use lockstride_types::shader::{OwnedShader, Shader};

/// A compiled program.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its code and interface.
    pub shader: OwnedShader,
    /// Every file that was read, includes too.
    pub files: Vec<PathBuf>,
}

impl Output {
    /// Lends the program to `visit`.
    pub fn with_shader<R>(&self, visit: impl FnOnce(&Shader<'_>) -> R) -> R {
        visit(self.shader.get())
    }

    /// Every file that was read, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

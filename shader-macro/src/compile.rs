//! Runs the shader compiler on a declaration.

use std::path::Path;

use crate::Build;
use crate::parse::Declaration;

pub(crate) fn compile(declaration: &Declaration, root: &Path) -> Build {
    match lockstride_shader::compile(&declaration.sources(root)) {
        Ok(output) => {
            Build { shader: Some(output.shader), files: output.files, errors: Vec::new() }
        }
        Err(error) => {
            let errors = error.messages().iter().map(|message| {
                let source = declaration.stages.iter().find(|s| Some(s.stage) == message.stage);
                syn::Error::new(source.map_or(declaration.name.span(), |s| s.text.span()), message)
            });
            Build { shader: None, files: error.files().to_vec(), errors: errors.collect() }
        }
    }
}

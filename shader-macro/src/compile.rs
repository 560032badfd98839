//! Runs the shader compiler on a declaration.

use std::path::Path;

use lockstride_shader::{Source, Sources, Stage};
use syn::ext::IdentExt;

use crate::Build;
use crate::describe::Describe;
use crate::parse::{Declaration, StageSource};

pub(crate) fn compile(declaration: &Declaration, root: &Path) -> Build {
    let mut sources = Sources::new(declaration.name.unraw().to_string()).directory(root);
    for source in &declaration.stages {
        let text = source.text.value();
        let glsl = match source.inline {
            true => Source::Inline(text),
            false => Source::File { path: root.join(&text), name: text },
        };
        sources = sources.stage(stage(source), glsl);
    }
    for (name, value) in &declaration.defines {
        sources = sources.define(name, value);
    }

    match lockstride_shader::compile(&sources) {
        Ok(output) => Build {
            shader: Some(output.with_shader(|shader| shader.describe())),
            files: output.files().to_vec(),
            errors: Vec::new(),
        },
        Err(error) => {
            let errors = error.messages().iter().map(|message| {
                let source = declaration.stages.iter().find(|s| Some(stage(s)) == message.stage);
                syn::Error::new(source.map_or(declaration.name.span(), |s| s.text.span()), message)
            });
            Build { shader: None, files: error.files().to_vec(), errors: errors.collect() }
        }
    }
}

fn stage(source: &StageSource) -> Stage {
    use Stage::{Compute, Fragment, Geometry, TessControl, TessEval, Vertex};
    [Vertex, TessControl, TessEval, Geometry, Fragment, Compute][source.stage]
}

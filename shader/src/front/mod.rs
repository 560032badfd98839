//! From the source of one stage to its SPIR-V.

mod declarations;
mod dialect;
mod files;
mod glslang;
mod initialisers;
mod limits;
mod log;
mod tokens;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(crate) use declarations::{Declaration, Declarations};
use files::Files;
pub(crate) use initialisers::Values;
use lockstride_types::shader::Stage;

use crate::Sources;
use crate::error::Mistakes;
use crate::link::Unit;
use crate::spirv::Module;

/// Compiles one stage, and adds what it read to `paths` whether or not that works.
pub(crate) fn compile(
    sources: &Sources,
    stage: Stage,
    paths: &mut BTreeSet<(PathBuf, u64)>,
    mistakes: &mut Mistakes,
) -> Option<Unit> {
    let mut files = Files::default();
    let unit = translate(sources, stage, &mut files, mistakes);
    paths.extend(files.paths);
    unit
}

fn translate(
    sources: &Sources,
    stage: Stage,
    files: &mut Files,
    mistakes: &mut Mistakes,
) -> Option<Unit> {
    let text = files.start(sources, stage).map_err(|why| mistakes.add(stage, why)).ok()?;
    let defines = sources.defines.iter().map(|(name, value)| format!("#define {name} {value}\n"));
    let defines: String = defines.collect();

    let text =
        glslang::preprocess(stage, &defines, &text, &mut |name, depth| files.include(name, depth));
    let text = text.map_err(|log| log::report(&log, files, stage, mistakes)).ok()?;
    let mut text = dialect::adapt(&text, stage);
    let tokens = tokens::tokens(&text);
    // The preprocessor writes this for a character that it does not know, and says nothing.
    let mut triples = tokens.array_windows();
    if let Some([bad, ..]) =
        triples.find(|three| three.map(|token| token.text) == ["<", "bad", "token"])
    {
        let what = "a character that GLSL allows only in comments, such as a no-break space";
        mistakes.add(stage, log::quote(files, bad.label, bad.line, what));
        return None;
    }
    let declarations = Declarations::scan(&tokens, files);

    let (initialised, mut values) = (&declarations.initialised, Values::new());
    if !initialised.uniforms.is_empty() {
        let module = module(&initialised.as_variables(&text), stage, files, mistakes)?;
        (values, text) = initialised.evaluate(&module, &text);
    }
    let module = module(&text, stage, files, mistakes)?;
    Some(Unit::new(stage, files.name(), module, declarations, values))
}

fn module(text: &str, stage: Stage, files: &Files, mistakes: &mut Mistakes) -> Option<Module> {
    let words = glslang::compile(stage, text);
    let words = words.map_err(|log| log::report(&log, files, stage, mistakes)).ok()?;
    Module::load(&words).map_err(|why| mistakes.add(stage, format!("{}: {why}", files.name()))).ok()
}

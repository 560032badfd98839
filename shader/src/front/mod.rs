//! From the source of one stage to its SPIR-V.

mod declarations;
mod files;
mod glslang;
mod limits;
mod log;
mod tokens;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(crate) use declarations::{Declaration, Declarations};
use files::Files;
use lockstride_core::shader::Stage;

use crate::Sources;
use crate::error::Mistakes;
use crate::link::Unit;
use crate::spirv::Module;

/// Compiles one stage, and adds what it read to `paths` whether or not that works.
pub(crate) fn compile(
    sources: &Sources,
    stage: Stage,
    paths: &mut BTreeSet<PathBuf>,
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
    let mut report = |log: String| log::report(&log, files, stage, mistakes);
    let text = text.map_err(&mut report).ok()?;
    let words = glslang::compile(stage, &text).map_err(&mut report).ok()?;

    let file = files.name();
    let module =
        Module::load(&words).map_err(|why| mistakes.add(stage, format!("{file}: {why}"))).ok()?;
    let declarations = Declarations::scan(&tokens::tokens(&text), files);
    Some(Unit::new(stage, file, module, declarations))
}

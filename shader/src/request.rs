//! What is wrong with a program before any GLSL is read.

use crate::error::Mistakes;
use crate::{Sources, Stage};

/// Checks that the stages make a pipeline, and that each define is one line of GLSL.
pub(crate) fn check(sources: &Sources, mistakes: &mut Mistakes) {
    let has = |stage| sources.stages.contains_key(&stage);
    let mut refuse = |why: &str| mistakes.add(None, format!("`{}` {why}", sources.name));
    if has(Stage::Compute) {
        if sources.stages.len() > 1 {
            refuse("has other stages beside its compute stage, which must stand alone");
        }
    } else if !has(Stage::Vertex) {
        refuse("needs a vertex stage or a compute stage");
    } else if has(Stage::TessControl) != has(Stage::TessEval) {
        refuse("has one tessellation stage, but needs both control and evaluation");
    }

    for (name, value) in &sources.defines {
        let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let runs_on =
            value.contains(['\n', '\r', '\0']) || value.contains("/*") || value.ends_with('\\');
        if !is_identifier {
            refuse(&format!("defines {name:?}, which is not a GLSL identifier"));
        } else if runs_on {
            refuse(&format!(
                "defines `{name}` as {value:?}, but a value must be one line, \
                     with no `/*` and no backslash at its end"
            ));
        }
    }
}

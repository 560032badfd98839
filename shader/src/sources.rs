//! What a program is compiled from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use lockstride_types::shader::Stage;

use crate::error::Mistakes;

/// The GLSL of one stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file. Its `#include`s are relative to it.
    File {
        /// The path to open.
        path: PathBuf,
        /// What messages call it.
        name: String,
    },
    /// Text. Its `#include`s are relative to [`Sources::directory`].
    Inline(String),
}

impl Source {
    /// A file that messages call by its path.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::File { name: path.display().to_string(), path }
    }
}

/// The stages and defines of one program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Sources {
    pub(crate) name: String,
    pub(crate) stages: BTreeMap<Stage, Source>,
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) directory: PathBuf,
}

impl Sources {
    /// A program with no stage yet, which messages call `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            stages: BTreeMap::new(),
            defines: Vec::new(),
            directory: PathBuf::new(),
        }
    }

    /// Sets the source of a stage.
    pub fn stage(mut self, stage: Stage, source: Source) -> Self {
        self.stages.insert(stage, source);
        self
    }

    /// Defines a macro in every stage. The value must fit on one line.
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.defines.push((name.into(), value.into()));
        self
    }

    /// Sets the folder in which inline text finds its `#include`s. By default, the current one.
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = directory.into();
        self
    }

    /// Checks that the stages make a pipeline, and that each define is one line of GLSL.
    pub(crate) fn check(&self, mistakes: &mut Mistakes) {
        let has = |stage| self.stages.contains_key(&stage);
        let mut refuse = |why: &str| mistakes.add(None, format!("`{}` {why}", self.name));
        if has(Stage::Compute) {
            if self.stages.len() > 1 {
                refuse("has other stages beside its compute stage, which must stand alone");
            }
        } else if !has(Stage::Vertex) {
            refuse("needs a vertex stage or a compute stage");
        } else if has(Stage::TessControl) != has(Stage::TessEval) {
            refuse("has one tessellation stage, but needs both control and evaluation");
        }

        for (name, value) in &self.defines {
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
}

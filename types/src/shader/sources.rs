//! What a program is compiled from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Stage;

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
#[non_exhaustive]
pub struct Sources {
    /// What messages call the program.
    pub name: String,
    /// The GLSL of each stage.
    pub stages: BTreeMap<Stage, Source>,
    /// The name and value of each macro.
    pub defines: Vec<(String, String)>,
    /// Where inline text finds its `#include`s, and where a saved program's paths start.
    pub directory: PathBuf,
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
    /// A saved program records its files' paths from there.
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = directory.into();
        self
    }
}

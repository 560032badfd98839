//! The text of one stage and of the files that it includes.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lockstride_types::shader::{Stage, digest};

use crate::types::Place;
use crate::{Source, Sources};

const MAX_DEPTH: usize = 64;
/// The most text that a stage may have, counting a file each time that it is included.
const MAX_BYTES: usize = 16 << 20;
/// Small files that each include the next twice would take minutes to reach `MAX_BYTES`.
const MAX_INCLUDES: usize = 10_000;

struct Text {
    /// What messages call it.
    name: Arc<str>,
    /// The folder of its includes, to open and to name.
    directory: (PathBuf, PathBuf),
    content: String,
    /// Whether it has `#pragma once`.
    once: bool,
}

/// The files of one stage. The stage's own text is the first.
#[derive(Default)]
pub(super) struct Files {
    texts: Vec<Text>,
    by_identity: HashMap<PathBuf, (usize, u64)>,
    /// The chain of files that is being read.
    open: Vec<usize>,
    bytes: usize,
    includes: usize,
    /// Every path that was opened, with the digest of what it held.
    pub paths: Vec<(PathBuf, u64)>,
    /// Why the first `#include` that failed did so.
    pub failure: Option<String>,
}

impl Files {
    /// Reads the stage's own text.
    pub(super) fn start(&mut self, sources: &Sources, stage: Stage) -> Result<String, String> {
        let index = match &sources.stages[&stage] {
            Source::File { path, name } => self.read(path, name)?,
            Source::Inline(text) => {
                let name = format!("<inline {} stage>", stage.name());
                self.add(&name, (sources.directory.clone(), PathBuf::new()), text.as_bytes())?
            }
        };
        self.enter(index)
    }

    /// Reads an included file, and gives the label by which [`Self::place`] knows it.
    pub(super) fn include(&mut self, name: &str, depth: usize) -> Option<(String, String)> {
        if self.failure.is_some() {
            return None;
        }
        self.try_include(name, depth).map_err(|why| self.failure = Some(why)).ok()
    }

    fn try_include(&mut self, name: &str, depth: usize) -> Result<(String, String), String> {
        self.open.truncate(depth);
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(format!("the stage includes files more than {MAX_INCLUDES} times"));
        }
        let name = name.replace('\\', "/");
        let (to_open, to_name) = &self.texts[self.open[depth - 1]].directory;
        let (path, name) = (to_open.join(&name), to_name.join(&name));
        let known = self.texts.len();
        let index = self.read(&path, &name.to_string_lossy())?;
        let skip = index < known && self.texts[index].once;
        Ok((format!("file{index}"), if skip { String::new() } else { self.enter(index)? }))
    }

    /// Include guards make a cycle legal, so it is a mistake only once it is too deep.
    fn too_deep(&self) -> String {
        let repeat = self.open.iter().enumerate().find_map(|(end, index)| {
            let start = self.open[..end].iter().position(|earlier| earlier == index)?;
            Some(&self.open[start..=end])
        });
        let Some(cycle) = repeat else {
            return format!("includes are nested more than {MAX_DEPTH} deep");
        };
        let names: Vec<&str> = cycle.iter().map(|&index| &*self.texts[index].name).collect();
        format!("include cycle: {}", names.join(" -> "))
    }

    fn enter(&mut self, index: usize) -> Result<String, String> {
        let Text { name, content, .. } = &self.texts[index];
        self.open.push(index);
        self.bytes += content.len();
        if self.bytes > MAX_BYTES {
            return Err(format!("with `{name}`, the stage's source is over the limit of 16 MiB"));
        }
        Ok(content.clone())
    }

    fn read(&mut self, path: &Path, name: &str) -> Result<usize, String> {
        let cannot = |error| format!("cannot read `{name}`: {error}");
        let identity = path.canonicalize().map_err(cannot)?;
        if let Some(&(index, digest)) = self.by_identity.get(&identity) {
            // This path may be a link, and lead elsewhere one day.
            if self.paths.iter().all(|(known, _)| known != path) {
                self.paths.push((path.to_owned(), digest));
            }
            return Ok(index);
        }
        let mut bytes = Vec::new();
        let file = File::open(path).map_err(cannot)?;
        file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(cannot)?;
        let digest = digest(&bytes);
        self.paths.push((path.to_owned(), digest));
        let parent = |path: &Path| path.parent().map(Path::to_owned).unwrap_or_default();
        let index = self.add(name, (parent(path), parent(Path::new(name))), &bytes)?;
        self.by_identity.insert(identity, (index, digest));
        Ok(index)
    }

    fn add(
        &mut self,
        name: &str,
        directory: (PathBuf, PathBuf),
        bytes: &[u8],
    ) -> Result<usize, String> {
        if bytes.len() > MAX_BYTES {
            return Err(format!("`{name}` is over the limit of 16 MiB"));
        }
        if bytes.contains(&0) {
            return Err(format!(
                "`{name}` has NUL bytes, as UTF-16 and SPIR-V do: GLSL must be UTF-8"
            ));
        }
        let text = String::from_utf8_lossy(bytes);
        let mut content =
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // glslang wants every directive to end its line.
        if !content.ends_with('\n') {
            content.push('\n');
        }
        let once =
            content.lines().any(|line| line.split_whitespace().take(2).eq(["#pragma", "once"]));
        self.texts.push(Text { name: name.into(), directory, content, once });
        Ok(self.texts.len() - 1)
    }

    fn text(&self, label: &str) -> Option<&Text> {
        match label.strip_prefix("file") {
            Some(index) => self.texts.get(index.parse::<usize>().ok()?),
            None => self.texts.first().filter(|_| label.parse::<u32>().is_ok()),
        }
    }

    /// The place that glslang calls `label:line`.
    pub(super) fn place(&self, label: &str, line: u32) -> Place {
        // Any other label comes from the user's own `#line` directive.
        let file = self.text(label).map_or_else(|| label.into(), |text| text.name.clone());
        Place { file, line }
    }

    /// The source text at that place.
    pub(super) fn line(&self, label: &str, line: u32) -> Option<&str> {
        self.text(label)?.content.lines().nth(line.checked_sub(1)? as usize)
    }

    /// What messages call the stage's own text.
    pub(super) fn name(&self) -> Arc<str> {
        self.texts[0].name.clone()
    }
}

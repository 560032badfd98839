//! What a program was compiled from, to tell without compiling whether it is out of date.

use std::fs;
use std::path::{self, MAIN_SEPARATOR, Path, PathBuf};

use bumpalo::Bump;

use super::{Source, Sources};

/// Digests of all that went into a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe<'a> {
    /// The version of lockstride that compiled it. Empty if that is unknown.
    pub compiler: &'a str,
    /// Of its name, its defines, and each stage's path or inline text.
    pub sources: u64,
    /// Every file that was read, includes too.
    pub files: &'a [SourceFile<'a>],
}

/// A file that the compiler read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceFile<'a> {
    /// From the directory of the [`Sources`], with `/` on every system.
    pub path: &'a str,
    /// The [`digest`] of what it held.
    pub digest: u64,
}

impl<'a> Recipe<'a> {
    /// That of a program whose sources are unknown.
    pub const NONE: Self = Self { compiler: "", sources: 0, files: &[] };

    /// The version of this lockstride.
    pub const COMPILER: &'static str = env!("CARGO_PKG_VERSION");

    /// The recipe of compiling `sources` now. `files` has the digest of each file that was read.
    pub fn new(sources: &Sources, files: &[(PathBuf, u64)], arena: &'a Bump) -> Self {
        let files = arena.alloc_slice_fill_iter(files.iter().map(|(path, digest)| SourceFile {
            path: arena.alloc_str(&portable(sources, path)),
            digest: *digest,
        }));
        Self { compiler: Self::COMPILER, sources: digest_of(sources), files }
    }

    /// The first way in which `sources`, or the files that they read, differ from the recipe.
    pub fn change(&self, sources: &Sources) -> Option<String> {
        if self.sources != digest_of(sources) {
            return Some("the program's name, stages or defines have changed".into());
        }
        self.files.iter().find_map(|&SourceFile { path, digest: recorded }| {
            match fs::read(sources.directory.join(path)) {
                Ok(bytes) => (digest(&bytes) != recorded).then(|| format!("`{path}` has changed")),
                Err(error) => Some(format!("cannot read `{path}`: {error}")),
            }
        })
    }
}

/// The 64-bit FNV-1a hash of text, whatever its line endings and with no byte order mark.
pub fn digest(text: &[u8]) -> u64 {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while let [b'\r', byte @ b'\n', after @ ..] | [byte, after @ ..] = rest {
        hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
        rest = after;
    }
    hash
}

fn digest_of(sources: &Sources) -> u64 {
    let mut all = String::new();
    let mut add = |parts: &[&str]| {
        for part in parts {
            // Parts of a fixed length cannot run into each other.
            all += &format!("{:016x}", digest(part.as_bytes()));
        }
    };
    add(&[&sources.name]);
    for (stage, source) in &sources.stages {
        let stage = format!("{stage:?}");
        match source {
            // What messages call it changes no code, and may be a path of this machine.
            Source::File { path, .. } => add(&[&stage, "file", &portable(sources, path)]),
            Source::Inline(text) => add(&[&stage, "inline", text]),
        }
    }
    sources.defines.iter().for_each(|(name, value)| add(&["define", name, value]));
    digest(all.as_bytes())
}

/// A path that leads to `path` when it is joined to the directory of `sources`.
fn portable(sources: &Sources, path: &Path) -> String {
    let absolute = |path: &Path| path::absolute(Path::new(".").join(path)).unwrap_or(path.into());
    let (whole, directory) = (absolute(path), absolute(&sources.directory));
    let inside = path.strip_prefix(&sources.directory).or(whole.strip_prefix(directory));
    let path = inside.unwrap_or(&whole);
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

//! Compiled programs kept in files, so that a crate builds without the shader compiler.
//!
//! A file is text, one item a line:
//!
//! ```text
//! lockstride precompiled program, format 2
//! checksum 5f1c03a9
//! sources "shaders/mesh.frag", "shaders/mesh.vert"
//! Shader { .. }
//! ```
//!
//! The checksum covers the declaration, the sources and the last line. Carriage returns and byte
//! order marks do not count, so that any checkout gives the same one.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{env, fs, io};

use proc_macro2::{Literal, TokenStream};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, LitStr, Token};

use crate::Build;
use crate::parse::Declaration;

/// The environment variable that lets the macro write files.
pub(crate) const REQUEST: &str = "LOCKSTRIDE_PRECOMPILE";

const TITLE: &str = "lockstride precompiled program, format ";

/// Raised whenever `describe` writes something else, or the backends expect other code.
const VERSION: &str = "2";

/// Reads the program from `path`. If that fails and the user asked, compiles it and writes `path`.
pub(crate) fn load(declaration: &Declaration, root: &Path, path: &LitStr) -> Build {
    let file = root.join(path.value());
    let requested = env::var_os(REQUEST).is_some_and(|value| !value.is_empty() && value != "0");
    let mut build = match read(declaration, root, &file) {
        Ok(build) => build,
        Err(_) if requested && cfg!(feature = "compiler") => {
            let mut build = crate::compile(declaration, root);
            if let Err(error) = write(declaration, root, &file, &build) {
                let message = format!("cannot write `{}`: {error}", path.value());
                build.errors.push(Error::new(path.span(), message));
            }
            build
        }
        Err(problem) => {
            let message = format!(
                "`{}` {problem}\nhelp: to make it again, run \
                 `{REQUEST}=1 cargo check --all-targets --features lockstride/glsl` in its crate",
                path.value()
            );
            Build { errors: vec![Error::new(path.span(), message)], ..Build::default() }
        }
    };
    if file.is_file() {
        build.files.push(file);
    }
    build
}

/// The error finishes a sentence that starts with the file's name.
fn read(declaration: &Declaration, root: &Path, file: &Path) -> Result<Build, String> {
    let text = fs::read_to_string(file).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "does not exist".into(),
        _ => format!("cannot be read: {error}"),
    })?;
    let damaged = || "is damaged, or is not a precompiled program".to_owned();
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let mut line = |label| lines.next().and_then(|l| l.strip_prefix(label)).ok_or_else(damaged);

    let version = line(TITLE)?;
    if version != VERSION {
        return Err(format!("has format {version}, but this lockstride reads format {VERSION}"));
    }
    let (recorded, sources, shader) = (line("checksum ")?, line("sources ")?, line("")?);
    let sources = Punctuated::<LitStr, Token![,]>::parse_terminated
        .parse_str(sources)
        .map_err(|_| damaged())?;
    let files: Vec<_> = sources.iter().map(|source| root.join(source.value())).collect();
    match checksum(declaration, &files, shader) {
        Ok(checksum) if checksum == recorded => {}
        Ok(_) => return Err("is stale: it or the program's sources have changed".into()),
        Err(error) => return Err(format!("is stale: {error}")),
    }
    let shader: TokenStream = shader.parse().map_err(|_| damaged())?;
    Ok(Build { shader: Some(shader), files, errors: Vec::new() })
}

fn write(declaration: &Declaration, root: &Path, file: &Path, build: &Build) -> io::Result<()> {
    let Some(shader) = &build.shader else { return Ok(()) };
    // A path may be mistyped, and must not cost the user a shader or a source file.
    if fs::read(file)
        .is_ok_and(|old| !old.is_empty() && !String::from_utf8_lossy(&old).contains(TITLE))
    {
        return Err(io::Error::other("it exists, and is not a precompiled program"));
    }
    // The compiler breaks long lines between tokens. Inside literals, line ends are escaped.
    let shader = shader.to_string().lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let checksum = checksum(declaration, &build.files, &shader)?;
    let sources = build.files.iter().map(|file| Literal::string(&portable(root, file)).to_string());
    let sources = sources.collect::<Vec<_>>().join(", ");
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(file, format!("{TITLE}{VERSION}\nchecksum {checksum}\nsources {sources}\n{shader}\n"))
}

/// The path from `root` to `file`, as every platform reads it.
fn portable(root: &Path, file: &Path) -> String {
    file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

fn checksum(declaration: &Declaration, files: &[PathBuf], shader: &str) -> io::Result<String> {
    let mut hasher = crc32fast::Hasher::new();
    let mut add = |bytes: &[u8]| {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        bytes.split(|&byte| byte == b'\r').for_each(|run| hasher.update(run));
        hasher.update(&[0]);
    };
    add(declaration.name.to_string().as_bytes());
    for source in &declaration.stages {
        add(&[source.stage as u8, source.inline.into()]);
        add(source.text.value().as_bytes());
    }
    for (name, value) in &declaration.defines {
        add(name.as_bytes());
        add(value.as_bytes());
    }
    for file in files {
        let unreadable = |error| format!("cannot read {}: {error}", file.display());
        add(&fs::read(file).map_err(unreadable).map_err(io::Error::other)?);
    }
    add(shader.as_bytes());
    Ok(format!("{:08x}", hasher.finalize()))
}

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use super::*;

    /// `describe` names every field, so no change of shape can leave its code alone.
    #[test]
    fn the_version_rises_when_the_description_changes() {
        let lines = include_str!("describe.rs").lines().map(str::trim);
        let code = lines.filter(|line| !line.starts_with("//")).flat_map(str::split_whitespace);
        assert_eq!(
            (VERSION, crc32fast::hash(String::from_iter(code).as_bytes())),
            ("2", 2_246_594_508),
            "raise `VERSION` if `describe` now writes something else, then record both here"
        );
    }

    #[test]
    fn a_written_file_reads_back_and_replaces_nothing_else() {
        let root = env::temp_dir().join(format!("lockstride-precompiled-{}", std::process::id()));
        let (source, file) = (root.join("entrée \"1\".comp"), root.join("out/a.lockstride"));
        let glsl = "#version 450\nvoid main() {}";
        fs::create_dir_all(&root).unwrap();
        fs::write(&source, glsl).unwrap();
        let declaration = syn::parse_quote!(struct A { compute: "entrée \"1\".comp" });
        let build = crate::compile(&declaration, &root);

        write(&declaration, &root, &file, &build).unwrap();
        write(&declaration, &root, &file, &build).unwrap();
        assert!(write(&declaration, &root, &source, &build).is_err());
        assert_eq!(fs::read_to_string(&source).unwrap(), glsl);

        let loaded = read(&declaration, &root, &file).unwrap();
        assert_eq!(loaded.files, [source]);
        assert_eq!(loaded.shader.unwrap().to_string(), build.shader.unwrap().to_string());
        fs::remove_dir_all(root).unwrap();
    }
}

//! Compiled programs kept in files, so that a crate builds without the shader compiler.

use std::path::Path;
use std::{env, fs, io};

use lockstride_types::shader::stored;
use syn::{Error, LitStr};

use crate::parse::Declaration;
use crate::{Build, format2};

/// The environment variable that lets the macro write files.
pub(crate) const REQUEST: &str = "LOCKSTRIDE_PRECOMPILE";

/// Reads the program from `path`. If that fails and the user asked, compiles it and writes `path`.
pub(crate) fn load(declaration: &Declaration, root: &Path, path: &LitStr) -> Build {
    let file = root.join(path.value());
    let requested = env::var_os(REQUEST).is_some_and(|value| !value.is_empty() && value != "0");
    let mut build = match read(declaration, root, &file) {
        Ok(build) => build,
        Err(_) if requested && cfg!(feature = "compiler") => {
            let mut build = crate::compile(declaration, root);
            if let Err(error) = write(&file, &build) {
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
    let bytes = fs::read(file).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "does not exist".into(),
        _ => format!("cannot be read: {error}"),
    })?;
    let shader = match stored::format(&bytes) {
        Some(("2", _)) if !declaration.structs.is_empty() => {
            return Err("has format 2, which lacks the layouts that `structs` needs".into());
        }
        Some(("2", text)) => format2::read(declaration, root, text)?,
        _ => stored::load(&bytes)?,
    };
    let recipe = shader.get().recipe;
    if let Some(change) = recipe.change(&declaration.sources(root)) {
        return Err(format!("is stale: {change}"));
    }
    let files = recipe.files.iter().map(|file| root.join(file.path)).collect();
    Ok(Build { shader: Some(shader), files, errors: Vec::new() })
}

fn write(file: &Path, build: &Build) -> io::Result<()> {
    let Some(shader) = &build.shader else { return Ok(()) };
    // A path may be mistyped, and must not cost the user a shader or a source file.
    if fs::read(file)
        .is_ok_and(|old| !old.is_empty() && !String::from_utf8_lossy(&old).contains(stored::TITLE))
    {
        return Err(io::Error::other("it exists, and is not a precompiled program"));
    }
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(file, stored::save(shader.get()))
}

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use super::*;

    #[test]
    fn a_written_file_reads_back_and_replaces_nothing_else() {
        let root = env::temp_dir().join(format!("lockstride-precompiled-{}", std::process::id()));
        let (source, file) = (root.join("entrée \"1\".comp"), root.join("out/a.lockstride"));
        let glsl = "#version 450\nvoid main() {}";
        fs::create_dir_all(&root).unwrap();
        fs::write(&source, glsl).unwrap();
        let declaration = syn::parse_quote!(struct A { compute: "entrée \"1\".comp" });
        let build = crate::compile(&declaration, &root);

        write(&file, &build).unwrap();
        write(&file, &build).unwrap();
        assert!(write(&source, &build).is_err());
        assert_eq!(fs::read_to_string(&source).unwrap(), glsl);

        let loaded = read(&declaration, &root, &file).unwrap();
        assert_eq!(loaded.files, [source]);
        let [loaded, built] = [loaded, build].map(|it| stored::rust(it.shader.unwrap().get()));
        assert_eq!(loaded, built);
        fs::remove_dir_all(root).unwrap();
    }
}

//! Programs that are compiled, saved or loaded while the application runs, with the checks and
//! messages of [`program!`](crate::program).
//!
//! Each result goes to [`Device::pipeline`](crate::Device::pipeline), and makes the same
//! `Pipeline<P>` as a declared value does. Any number of threads may call these functions at once.
//!
//! # Compiling
//!
//! This needs the `runtime-glsl` feature. `reload` compiles a declared program again from its
//! files. `compile` takes any GLSL for the Rust types of a program.
//!
//! ```
//! # #[cfg(feature = "runtime-glsl")] {
//! use lockstride::runtime::{self, Source, Sources, Stage};
//!
//! /// The Rust side alone, for GLSL that is not known at build time.
//! struct Points;
//!
//! impl lockstride::Program for Points {
//!     type Input = [f32; 4];
//!     type Push = ();
//!     type Bindings = ();
//! }
//!
//! let glsl = "#version 330 core\nin ivec4 cell;\nvoid main() { gl_Position = vec4(cell); }";
//! let sources = Sources::new("Points").stage(Stage::Vertex, Source::Inline(glsl.into()));
//! let error = runtime::compile::<Points>(&sources).unwrap_err();
//! assert!(error.to_string().contains("reads `ivec4`"));
//! # }
//! ```
//!
//! # Compiling once
//!
//! [`save`] and [`load`] need no feature, and so no C++. With [`Loaded::is_stale`] they make a cache:
//!
//! ```
//! # #[cfg(feature = "runtime-glsl")]
//! # mod cache {
//! use std::{fs, path::Path};
//!
//! use lockstride::Program;
//! use lockstride::runtime::{self, Error, Loaded, Sources};
//!
//! fn cached<P: Program>(sources: &Sources, file: &Path) -> Result<Loaded<P>, Error> {
//!     match runtime::load(fs::read(file).unwrap_or_default()) {
//!         Ok(program) if !program.is_stale(sources) => Ok(program),
//!         _ => runtime::compile(sources).inspect(|new| _ = fs::write(file, runtime::save(new))),
//!     }
//! }
//! # }
//! ```

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::{error, fmt};

use lockstride_core::{Compiled, Program};
use lockstride_types::matching::{check_inputs, check_push, check_resources};
use lockstride_types::shader::{OwnedShader, Recipe, Shader, stored};
pub use lockstride_types::shader::{Source, Sources, Stage};

use crate::__program::Glsl;
use crate::Declared;

/// Compiles `sources`, and checks them against the Rust types of `P`.
#[cfg(feature = "runtime-glsl")]
pub fn compile<P: Program>(sources: &Sources) -> Result<Loaded<P>, Error> {
    reflect(sources)?.checked()
}

/// Compiles `sources` and leaves the check against `P` to pipeline creation. This is for tools
/// that want to read the interface of a program for which they have no types.
#[cfg(feature = "runtime-glsl")]
pub fn reflect<P: Program>(sources: &Sources) -> Result<Loaded<P>, Error> {
    match lockstride_shader::compile(sources) {
        Ok(output) => {
            Ok(Loaded { shader: output.shader, files: output.files, program: PhantomData })
        }
        Err(error) => Err(Error {
            messages: error.messages().iter().map(ToString::to_string).collect(),
            files: error.files().to_vec(),
        }),
    }
}

/// Compiles a declared program again, from what its files hold now.
#[cfg(feature = "runtime-glsl")]
pub fn reload<P: Declared>(program: P) -> Result<Loaded<P>, Error> {
    compile(&sources(program))
}

/// The text of a file that holds a declared or loaded program. It is what `program!` writes for
/// `precompiled`, so either side can read the other's files.
pub fn save(program: impl Compiled) -> String {
    program.with_shader(stored::save)
}

/// Reads what [`save`] gave, and checks it against the Rust types of `P`.
///
/// A file that is damaged, cut short, or of another kind or format is an error. The checksum finds
/// accidents and not forgeries: the code goes to the driver, so trust a file as you would a library.
pub fn load<P: Program>(file: impl AsRef<[u8]>) -> Result<Loaded<P>, Error> {
    let shader = stored::load(file.as_ref())
        .map_err(|why| Error { messages: vec![format!("the file {why}")], files: Vec::new() })?;
    let files = shader.get().recipe.files.iter().map(|file| file.path.into()).collect();
    Loaded { shader, files, program: PhantomData }.checked()
}

/// The stages and defines of a declared program, to change before compiling. The paths are those
/// of the machine that built it.
pub fn sources<P: Declared>(_program: P) -> Sources {
    let declaration = P::DECLARATION;
    let root = Path::new(declaration.root);
    let mut sources = Sources::new(declaration.name).directory(root);
    for (stage, glsl) in declaration.stages {
        let source = match *glsl {
            Glsl::File(name) => Source::File { path: root.join(name), name: name.into() },
            Glsl::Inline(text) => Source::Inline(text.into()),
        };
        sources = sources.stage(*stage, source);
    }
    declaration.defines.iter().fold(sources, |sources, &(name, value)| sources.define(name, value))
}

/// The files to watch for a declared program: those that its build read, includes too. An edit
/// may change the list, so after a reload use [`Loaded::files`] or [`Error::files`].
pub fn files<P: Declared>(_program: P) -> Vec<PathBuf> {
    P::DECLARATION.files.iter().map(PathBuf::from).collect()
}

/// Code for the program `P` that was compiled or loaded at run time. Clones share it.
pub struct Loaded<P> {
    shader: OwnedShader,
    files: Vec<PathBuf>,
    program: PhantomData<fn() -> P>,
}

impl<P> Loaded<P> {
    /// Every file that compiling read, includes too. After [`load`], the paths start at the
    /// [directory](Sources::directory) of its sources.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether compiling `sources` now could give other code: the name, a stage, a define, an
    /// included file or lockstride's version differs. It reads the files, and compiles nothing.
    pub fn is_stale(&self, sources: &Sources) -> bool {
        let recipe = self.shader.get().recipe;
        recipe.compiler != Recipe::COMPILER || recipe.change(sources).is_some()
    }
}

impl<P: Program> Loaded<P> {
    fn checked(self) -> Result<Self, Error> {
        let (interface, checks) =
            (&self.shader.get().interface, [check_inputs, check_push, check_resources]);
        let mismatches =
            checks.into_iter().filter_map(|check| check(interface, &P::SIGNATURE).err());
        let messages = Vec::from_iter(mismatches.map(|mismatch| mismatch.to_string()));
        if messages.is_empty() { Ok(self) } else { Err(Error { messages, files: self.files }) }
    }
}

// SAFETY: the code and its interface are the shader compiler's output, which a file's checksum
// shows to be unchanged.
unsafe impl<P: Program> Compiled for Loaded<P> {
    type Program = P;

    fn with_shader<R>(&self, f: impl FnOnce(&Shader<'_>) -> R) -> R {
        f(self.shader.get())
    }
}

impl<P> Clone for Loaded<P> {
    fn clone(&self) -> Self {
        Self { shader: self.shader.clone(), files: self.files.clone(), program: PhantomData }
    }
}

impl<P> fmt::Debug for Loaded<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.shader.get().name;
        f.debug_struct("Loaded").field("name", &name).field("files", &self.files()).finish()
    }
}

/// Why a program does not compile or load, or does not fit its Rust types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    messages: Vec<String>,
    files: Vec<PathBuf>,
}

impl Error {
    /// One message for each mistake. Never empty.
    pub fn messages(&self) -> &[String] {
        &self.messages
    }

    /// Every file that was read before the mistake, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.messages.join("\n"))
    }
}

impl error::Error for Error {}

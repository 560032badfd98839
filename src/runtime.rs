//! GLSL compiled while the program runs, with the checks and messages of [`program!`](crate::program).
//!
//! [`reload`] compiles a declared program again from its files. [`compile`] takes any GLSL for the
//! Rust types of a program. Either result goes to [`Device::pipeline`](crate::Device::pipeline) and
//! makes the same `Pipeline<P>` as the declared value does.
//!
//! ```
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
//! ```

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::{error, fmt};

use lockstride_core::matching::{check_inputs, check_push, check_resources};
use lockstride_core::shader::Shader;
use lockstride_core::{Compiled, Program};
use lockstride_shader::Output;
pub use lockstride_shader::{Source, Sources, Stage};

use crate::__program::Glsl;
use crate::Declared;

/// Compiles `sources`, and checks them against the Rust types of `P`.
pub fn compile<P: Program>(sources: &Sources) -> Result<Loaded<P>, Error> {
    let loaded = reflect(sources)?;
    let messages: Vec<_> = loaded.with_shader(|shader| {
        let checks = [check_inputs, check_push, check_resources];
        let mismatches = checks.map(|check| check(&shader.interface, &P::SIGNATURE).err());
        mismatches.iter().flatten().map(ToString::to_string).collect()
    });
    if messages.is_empty() {
        Ok(loaded)
    } else {
        Err(Error { messages, files: loaded.files().to_vec() })
    }
}

/// Compiles `sources` and leaves the check against `P` to pipeline creation. This is for tools
/// that want to read the interface of a program for which they have no types.
pub fn reflect<P: Program>(sources: &Sources) -> Result<Loaded<P>, Error> {
    match lockstride_shader::compile(sources) {
        Ok(output) => Ok(Loaded { output, program: PhantomData }),
        Err(error) => Err(Error {
            messages: error.messages().iter().map(ToString::to_string).collect(),
            files: error.files().to_vec(),
        }),
    }
}

/// Compiles a declared program again, from what its files hold now.
pub fn reload<P: Declared>(program: P) -> Result<Loaded<P>, Error> {
    compile(&sources(program))
}

/// The stages and defines of a declared program, to change before [`compile`]. The paths are those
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

/// Code for the program `P` that was compiled at run time.
pub struct Loaded<P> {
    output: Output,
    program: PhantomData<fn() -> P>,
}

impl<P> Loaded<P> {
    /// Every file that was read, includes too.
    pub fn files(&self) -> &[PathBuf] {
        self.output.files()
    }
}

// SAFETY: the code and its interface are the shader compiler's output.
unsafe impl<P: Program> Compiled for Loaded<P> {
    type Program = P;

    fn with_shader<R>(&self, f: impl FnOnce(&Shader<'_>) -> R) -> R {
        self.output.with_shader(f)
    }
}

impl<P> Clone for Loaded<P> {
    fn clone(&self) -> Self {
        Self { output: self.output.clone(), program: PhantomData }
    }
}

impl<P> fmt::Debug for Loaded<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.output.with_shader(|shader| shader.name.to_owned());
        f.debug_struct("Loaded").field("name", &name).field("files", &self.files()).finish()
    }
}

/// Why GLSL does not compile, or does not fit its Rust types.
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

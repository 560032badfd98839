//! `program!`, and what its expansion refers to.

use lockstride_core::Program;

/// Declares a program: compiles its GLSL while the crate builds, and checks it against the Rust
/// types that feed it. A mismatch is a compile error that names both sides.
///
/// ```
/// # #[cfg(feature = "glsl")] {
/// use lockstride::{Block, Vertex};
///
/// #[derive(Vertex)]
/// struct Corner {
///     position: [f32; 2],
/// }
///
/// #[derive(Block)]
/// struct Paint {
///     tint: [f32; 4],
/// }
///
/// lockstride::program! {
///     /// Fills shapes with one colour.
///     struct Flat {
///         vertex: inline r"#version 330 core
///             in vec2 aPosition;
///             void main() { gl_Position = vec4(aPosition, DEPTH, 1.0); }",
///         fragment: inline r"#version 330 core
///             uniform vec4 tint;
///             out vec4 colour;
///             void main() { colour = tint; }",
///         input: Corner,
///         push: Paint,
///         defines: { DEPTH: 0.5 },
///     }
/// }
/// # }
/// ```
///
/// | Key | Value |
/// |---|---|
/// | `vertex`, `tess_control`, `tess_eval`, `geometry`, `fragment`, `compute` | A path from the crate's `Cargo.toml`, or `inline r"..."` |
/// | `input` | A [`Vertex`](trait@crate::Vertex) type, a tuple of them, or `dynamic` |
/// | `push` | A [`Block`](trait@crate::Block) type |
/// | `bindings` | A [`Bindings`](trait@crate::Bindings) type, or a tuple of up to four |
/// | `defines` | `{ LIGHTS: 4, TINT: "vec3(1.0)", SHADOWS }`; a bare name and `true` are 1 |
/// | `precompiled` | The path of a file that holds the compiled form |
///
/// Each declaration becomes a unit struct that implements [`Program`],
/// [`Compiled`](crate::Compiled) and [`Declared`]. Editing a shader, or a file that it includes,
/// builds the crate again.
///
/// Compiling needs the `glsl` feature, and so a C++ compiler. A program with `precompiled` needs
/// neither, and is checked all the same. This writes its file when it is missing or stale:
///
/// ```text
/// LOCKSTRIDE_PRECOMPILE=1 cargo check --all-targets --features lockstride/glsl
/// ```
#[macro_export]
macro_rules! program {
    ($($declarations:tt)*) => {
        $crate::__program::expand! { $crate $($declarations)* }
    };
}

/// A program that [`program!`] declared, which knows where its GLSL came from. With the
/// `runtime-glsl` feature, `runtime::reload` compiles it again.
pub trait Declared: Program {
    #[doc(hidden)]
    const DECLARATION: __program::Declaration;
}

#[doc(hidden)]
pub mod __program {
    use lockstride_core::shader::Stage;
    pub use lockstride_shader_macro::program as expand;

    #[derive(Debug)]
    pub struct Declaration {
        pub name: &'static str,
        /// The folder of the declaring crate's `Cargo.toml`.
        pub root: &'static str,
        pub stages: &'static [(Stage, Glsl)],
        pub defines: &'static [(&'static str, &'static str)],
        /// What the build read, includes too.
        pub files: &'static [&'static str],
    }

    #[derive(Debug)]
    pub enum Glsl {
        File(&'static str),
        Inline(&'static str),
    }
}

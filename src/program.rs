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
/// | `push` | A [`Block`](trait@crate::Block) type, or `dynamic` for a [`DynamicBlock`](crate::DynamicBlock) |
/// | `bindings` | A [`Bindings`](trait@crate::Bindings) type, or a tuple of up to four. One may be `dynamic`, for [`DynamicBindings`](crate::DynamicBindings) |
/// | `defines` | `{ LIGHTS: 4, TINT: "vec3(1.0)", SHADOWS }`; a bare name and `true` are 1 |
/// | `structs` | GLSL structs and blocks to [write in Rust](#structs-from-glsl) |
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
///
/// # Structs from GLSL
///
/// `structs` declares the Rust side of a GLSL struct or block, padding included, next to the program.
///
/// ```
/// # #[cfg(feature = "glsl")] {
/// use lockstride::{Bindings, Uniform};
///
/// #[derive(Bindings)]
/// struct Scene {
///     frame: Uniform<Frame>,
/// }
///
/// lockstride::program! {
///     struct Lit {
///         vertex: inline r"#version 450
///             struct Light { vec3 toLight; bool on; };
///             uniform Frame { float time; Light sun; } frame;
///             uniform float scale = 2.0;
///             void main() { gl_Position = vec4(frame.sun.toLight * scale, 1); }",
///         push: PerDraw,
///         bindings: Scene,
///         structs: { Frame, push as PerDraw },
///     }
/// }
///
/// let frame = Frame { sun: Light { to_light: [0.0, 1.0, 0.0], on: 1 }, ..Frame::default() };
/// assert_eq!((size_of_val(&frame), PerDraw::default().scale), (32, 2.0));
/// # }
/// ```
///
/// | Entry | Gives |
/// |---|---|
/// | `Frame` | The struct or block of that name, and the structs inside it |
/// | `Frame as FrameData` | The same under another name |
/// | `push as PerDraw` | All the `push` data that the code uses |
/// | `Frame.sun as Sun` | The struct that a member holds, when one struct has two layouts |
/// | `Light = other::Light` | No new struct: the others use this type |
///
/// Attributes and a visibility may come before an entry. Each struct is `repr(C)`, a
/// [`Block`](trait@crate::Block), `Pod`, `Default`, `Debug` and `PartialEq`. A block that ends in an
/// array with no length takes one, as in `Particles<64>`.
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
    pub use bytemuck::{Pod, Zeroable, pod_read_unaligned};
    use lockstride_core::shader::Stage;
    pub use lockstride_shader_macro::program as expand;
    pub use lockstride_types::block::size_of_u32;
    pub use lockstride_types::shader::{Member, Origin, Type};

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

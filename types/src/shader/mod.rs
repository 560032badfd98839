//! A compiled program: its code for each backend, and what it expects from Rust.
//!
//! Every description borrows and is `Copy`, so that one `const fn` matcher serves both constants
//! made by `program!` and programs compiled at run time.

mod interface;
mod owned;
mod resource;
mod sizes;
mod stored;
mod types;

pub use interface::*;
pub use owned::OwnedShader;
pub use resource::*;
pub use sizes::*;
pub use types::*;

/// The most `push` data that a program may have.
pub const MAX_PUSH_BYTES: u32 = 16 * 1024;
/// The most `push` data that SPIR-V holds as push constants. More is a uniform block.
pub const PUSH_CONSTANT_BYTES: u32 = 128;

/// A compiled program.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// What messages call the program.
    pub name: &'a str,
    /// The stages, in pipeline order.
    pub stages: &'a [Code<'a>],
    /// What the stages read and write.
    pub interface: Interface<'a>,
}

/// One stage, for both backends. The entry point is `main`.
///
/// Binding numbers are placeholders that a backend replaces. Number `i` stands for
/// `interface.resources[i]`, and number `resources.len()` for the `push` block.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// Which stage this is.
    pub stage: Stage,
    /// Little-endian SPIR-V for Vulkan 1.3. Each resource has a `Binding` decoration with its
    /// number and a `DescriptorSet` decoration. The `push` block is a push-constant block up to
    /// [`PUSH_CONSTANT_BYTES`], and a uniform block above.
    pub spirv: &'a [u8],
    /// GLSL 450 without its `#version` line. Bindings are the macros `LOCKSTRIDE_BINDING_<number>`,
    /// specialization constants `SPIRV_CROSS_CONSTANT_ID_<id>`, and the `push` block is a uniform
    /// block. The last stage before rasterisation negates `gl_Position.y`.
    pub glsl: &'a str,
}

/// A programmable stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "named as in both specifications")]
pub enum Stage {
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    Fragment,
    Compute,
}

impl Shader<'_> {
    /// Whether the program has this stage.
    pub fn has(&self, stage: Stage) -> bool {
        self.stages.iter().any(|code| code.stage == stage)
    }
}

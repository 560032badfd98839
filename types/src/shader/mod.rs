//! A compiled program: its code for each backend, and what it expects from Rust.
//!
//! Every description borrows and is `Copy`, so that one `const fn` matcher serves both constants
//! made by `program!` and programs compiled at run time.

mod interface;
mod needs;
mod owned;
mod recipe;
mod resource;
mod sizes;
mod sources;
mod stage;
pub mod stored;
mod survey;
mod types;

pub use interface::*;
pub use needs::Need;
pub use owned::OwnedShader;
pub use recipe::{Recipe, SourceFile, digest};
pub use resource::*;
pub use sizes::*;
pub use sources::{Source, Sources};
pub use stage::{Stage, Stages};
pub use survey::survey;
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
    /// The whole layout of each block that the code uses, with the members that it does not. A
    /// struct's size includes its padding. The `push` block goes by [`Shader::PUSH_BLOCK`].
    pub blocks: &'a [Type<'a>],
    /// What it was compiled from.
    pub recipe: Recipe<'a>,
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
    /// number and a `DescriptorSet` decoration. The `push` block is as its [`Route`] says.
    pub spirv: &'a [u8],
    /// GLSL 450 without its `#version` line. Bindings are the macros `LOCKSTRIDE_BINDING_<number>`,
    /// specialization constants `SPIRV_CROSS_CONSTANT_ID_<id>`, and the `push` block is a uniform
    /// block. The last stage before rasterisation negates `gl_Position.y`.
    pub glsl: &'a str,
    /// Where `spirv` has its placeholders.
    pub patches: &'a [Patch],
}

/// The two words of SPIR-V that say where one variable is bound.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// The placeholder number.
    pub number: u32,
    /// The index of the word that holds the set.
    pub set_at: u32,
    /// The index of the word that holds the binding.
    pub binding_at: u32,
}

impl Code<'_> {
    /// The SPIR-V, with the set and binding that `slot` gives for each placeholder number.
    pub fn words(&self, slot: impl Fn(usize) -> [u32; 2]) -> Vec<u32> {
        let words = self.spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let mut words = Vec::from_iter(words);
        for &Patch { number, set_at, binding_at } in self.patches {
            [words[set_at as usize], words[binding_at as usize]] = slot(number as usize);
        }
        words
    }
}

impl Shader<'_> {
    /// The name of the `push` block in [`blocks`](Self::blocks).
    pub const PUSH_BLOCK: &'static str = "push";

    /// Whether the program has this stage.
    pub fn has(&self, stage: Stage) -> bool {
        self.stages.iter().any(|code| code.stage == stage)
    }
}

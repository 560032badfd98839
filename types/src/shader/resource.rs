//! The kinds of resource that a shader binds.

use super::{Scalar, Type};
use crate::{Dimension, Format};

/// What a binding holds. Shaders and `Bindings` are both described by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind<'a> {
    /// A uniform block.
    Uniform(Type<'a>),
    /// A storage block.
    Storage {
        /// The block, or in Rust the buffer's element.
        ty: Type<'a>,
        /// Whether the shader may write it.
        writable: bool,
    },
    /// A texture with its sampler.
    Sampled {
        /// The shape of the texture.
        dimension: Dimension,
        /// What sampling gives.
        scalar: Scalar,
        /// Whether sampling compares depths.
        shadow: bool,
        /// Whether it has several samples a texel.
        multisampled: bool,
    },
    /// A storage image.
    Image {
        /// The shape of the texture.
        dimension: Dimension,
        /// What loads give and stores take.
        scalar: Scalar,
        /// `None` in a shader that names no format.
        format: Option<Format>,
    },
}

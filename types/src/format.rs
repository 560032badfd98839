//! The formats of textures.

use crate::shader::Scalar;

macro_rules! formats {
    ($($name:ident $bytes:literal $channels:literal $class:ident,)*) => {
        /// What a texel holds.
        ///
        /// `Unorm` and `Snorm` are integers read as 0 to 1 and -1 to 1. `Srgb` is `Unorm` that is
        /// decoded when sampled and encoded when drawn to. `Bc` formats pack 4x4 texels in a block.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names follow the scheme above")]
        pub enum Format {
            $($name,)*
        }

        impl Format {
            /// Every format, in the order of `format as usize`.
            pub const ALL: &'static [Self] = &[$(Self::$name,)*];

            /// The variant's name, for messages that constants put together.
            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            #[inline]
            const fn facts(self) -> (u32, u32, Class) {
                const FACTS: &[(u32, u32, Class)] = &[$(($bytes, $channels, Class::$class),)*];
                FACTS[self as usize]
            }
        }
    };
}

#[derive(Clone, Copy)]
enum Class {
    Float,
    Srgb,
    Uint,
    Sint,
    Depth,
    DepthStencil,
    Stencil,
    Block,
    BlockSrgb,
}

formats! {
    R8Unorm 1 1 Float,
    R8Snorm 1 1 Float,
    R8Uint 1 1 Uint,
    R8Sint 1 1 Sint,
    Rg8Unorm 2 2 Float,
    Rg8Snorm 2 2 Float,
    Rg8Uint 2 2 Uint,
    Rg8Sint 2 2 Sint,
    Rgba8Unorm 4 4 Float,
    Rgba8Snorm 4 4 Float,
    Rgba8Srgb 4 4 Srgb,
    Rgba8Uint 4 4 Uint,
    Rgba8Sint 4 4 Sint,
    Bgra8Unorm 4 4 Float,
    Bgra8Srgb 4 4 Srgb,
    R16Unorm 2 1 Float,
    R16Uint 2 1 Uint,
    R16Sint 2 1 Sint,
    R16Float 2 1 Float,
    Rg16Unorm 4 2 Float,
    Rg16Uint 4 2 Uint,
    Rg16Sint 4 2 Sint,
    Rg16Float 4 2 Float,
    Rgba16Unorm 8 4 Float,
    Rgba16Uint 8 4 Uint,
    Rgba16Sint 8 4 Sint,
    Rgba16Float 8 4 Float,
    R32Uint 4 1 Uint,
    R32Sint 4 1 Sint,
    R32Float 4 1 Float,
    Rg32Uint 8 2 Uint,
    Rg32Sint 8 2 Sint,
    Rg32Float 8 2 Float,
    Rgba32Uint 16 4 Uint,
    Rgba32Sint 16 4 Sint,
    Rgba32Float 16 4 Float,
    Rgb10A2Unorm 4 4 Float,
    Rg11B10Float 4 3 Float,
    Depth16Unorm 2 1 Depth,
    Depth32Float 4 1 Depth,
    Depth32FloatStencil8 4 1 DepthStencil,
    Stencil8 1 1 Stencil,
    Bc1Unorm 8 4 Block,
    Bc1Srgb 8 4 BlockSrgb,
    Bc2Unorm 16 4 Block,
    Bc2Srgb 16 4 BlockSrgb,
    Bc3Unorm 16 4 Block,
    Bc3Srgb 16 4 BlockSrgb,
    Bc4Unorm 8 1 Block,
    Bc4Snorm 8 1 Block,
    Bc5Unorm 16 2 Block,
    Bc5Snorm 16 2 Block,
    Bc6hUfloat 16 3 Block,
    Bc6hFloat 16 3 Block,
    Bc7Unorm 16 4 Block,
    Bc7Srgb 16 4 BlockSrgb,
}

impl Format {
    /// The bytes of one texel, or of one compressed block. With depth and stencil, of the depth.
    #[inline]
    pub const fn block_bytes(self) -> u32 {
        self.facts().0
    }

    /// The width and height of a block: 4 if compressed, else 1.
    #[inline]
    pub const fn block_side(self) -> u32 {
        if self.is_compressed() { 4 } else { 1 }
    }

    /// The number of channels.
    #[inline]
    pub const fn channels(self) -> u32 {
        self.facts().1
    }

    /// What a shader reads and writes the channels as.
    #[inline]
    pub const fn scalar(self) -> Scalar {
        match self.facts().2 {
            Class::Uint | Class::Stencil => Scalar::U32,
            Class::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// Whether it packs 4x4 texels in a block.
    #[inline]
    pub const fn is_compressed(self) -> bool {
        matches!(self.facts().2, Class::Block | Class::BlockSrgb)
    }

    /// Whether sampling decodes sRGB, and drawing encodes it.
    #[inline]
    pub const fn is_srgb(self) -> bool {
        matches!(self.facts().2, Class::Srgb | Class::BlockSrgb)
    }

    /// Whether it holds neither depth nor stencil.
    #[inline]
    pub const fn is_color(self) -> bool {
        !self.has_depth() && !self.has_stencil()
    }

    /// Whether it holds depth.
    #[inline]
    pub const fn has_depth(self) -> bool {
        matches!(self.facts().2, Class::Depth | Class::DepthStencil)
    }

    /// Whether it holds stencil values.
    #[inline]
    pub const fn has_stencil(self) -> bool {
        matches!(self.facts().2, Class::Stencil | Class::DepthStencil)
    }
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// One image.
    D2,
    /// Layers of images.
    D2Array,
    /// Six square layers: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    /// Six layers for each cube.
    CubeArray,
    /// A volume.
    D3,
}

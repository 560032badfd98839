//! The types that a field of a `Bindings` struct may have, named after their GLSL counterparts.

use std::fmt;
use std::marker::PhantomData;

use lockstride_types::shader::{ResourceKind, Scalar};
use lockstride_types::{Block, Dimension, Format};

use super::entries::{Entries, Item};
use super::traits::Resource;
use crate::resource::{Buffer, Bytes, Data, Sampler, Texture, Transient};

/// Implements what `derive` would, without asking it of the type parameter.
macro_rules! clone_and_debug {
    ($name:ident) => {
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }
    };
}

macro_rules! blocks {
    ($($(#[$doc:meta])* $name:ident = $kind:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<T>(Bytes, PhantomData<fn() -> T>);
        clone_and_debug!($name);

        impl<T: Block> $name<T> {
            /// Binds `buffer`.
            pub fn new(buffer: &Buffer<T>) -> Self {
                Self(buffer.as_slice().keep(), PhantomData)
            }

            /// Binds bytes that start with a `T`, such as a header before an unsized array.
            pub fn from_bytes(bytes: &Buffer<u8>) -> Self {
                Self(bytes.as_slice().keep(), PhantomData)
            }
        }

        impl<T: Block> Resource for $name<T> {
            const KIND: ResourceKind<'static> = $kind;

            fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>) {
                entries.push(Self::KIND, Item::Block(self.0.as_slice(), size_of::<T>()));
            }
        }
    )*};
}

blocks! {
    /// A `uniform` block: the first `T` of a buffer.
    Uniform = ResourceKind::Uniform(T::TYPE);
    /// A `buffer` block that shaders only read. `T` is the block, or the element of a block that is
    /// one unsized array.
    Storage = ResourceKind::Storage { ty: T::TYPE, writable: false };
    /// A `buffer` block that shaders may write. `T` is as in [`Storage`].
    StorageMut = ResourceKind::Storage { ty: T::TYPE, writable: true };
}

impl<T: Block> Uniform<T> {
    /// Binds transient data, in a group made for one use.
    pub fn transient(data: Transient<T>) -> Self {
        Self(data.as_slice().keep(), PhantomData)
    }
}

impl<T: Block> Storage<T> {
    /// Binds transient data, in a group made for one use.
    pub fn transient(data: Transient<T>) -> Self {
        Self(data.as_slice().keep(), PhantomData)
    }
}

/// What sampling gives: `f32` for a `sampler`, `i32` for an `isampler`, `u32` for a `usampler`, or
/// [`Shadow`].
pub trait Sample: 'static {
    /// The type of a component.
    const SCALAR: Scalar;
    /// Whether sampling compares depths.
    const SHADOW: bool = false;
}

/// Makes a sampler compare depths: `Sampler2D<Shadow>` is a `sampler2DShadow`.
#[derive(Clone, Copy, Debug)]
pub enum Shadow {}

impl Sample for f32 {
    const SCALAR: Scalar = Scalar::F32;
}

impl Sample for i32 {
    const SCALAR: Scalar = Scalar::I32;
}

impl Sample for u32 {
    const SCALAR: Scalar = Scalar::U32;
}

impl Sample for Shadow {
    const SCALAR: Scalar = Scalar::F32;
    const SHADOW: bool = true;
}

macro_rules! samplers {
    ($($name:ident $glsl:literal $dimension:ident $multisampled:literal,)*) => {$(
        #[doc = concat!("A `", $glsl, "`: a texture with its sampler. `S` is a [`Sample`].")]
        pub struct $name<S = f32>((Texture, Option<Sampler>), PhantomData<fn() -> S>);
        clone_and_debug!($name);

        impl<S: Sample> $name<S> {
            /// Binds `texture`, read through `sampler`.
            pub fn new(texture: &Texture, sampler: &Sampler) -> Self {
                Self((texture.clone(), Some(sampler.clone())), PhantomData)
            }

            /// Binds a texture that is only fetched, and so needs no sampler. Sampling it all the
            /// same gives the nearest texel.
            pub fn fetched(texture: &Texture) -> Self {
                Self((texture.clone(), None), PhantomData)
            }
        }

        impl<S: Sample> Resource for $name<S> {
            const KIND: ResourceKind<'static> = ResourceKind::Sampled {
                dimension: Dimension::$dimension,
                scalar: S::SCALAR,
                shadow: S::SHADOW,
                multisampled: $multisampled,
            };

            fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>) {
                entries.push(Self::KIND, Item::Texture(&self.0.0, self.0.1.as_ref()));
            }
        }
    )*};
}

samplers! {
    Sampler2D "sampler2D" D2 false,
    Sampler2DArray "sampler2DArray" D2Array false,
    Sampler2DMs "sampler2DMS" D2 true,
    SamplerCube "samplerCube" Cube false,
    SamplerCubeArray "samplerCubeArray" CubeArray false,
    Sampler3D "sampler3D" D3 false,
}

/// The format of a storage image, as a type. See [`texel`].
pub trait Texel: 'static {
    /// The format.
    const FORMAT: Format;
}

/// The formats of storage images, as types: `Image2D<texel::Rgba8Unorm>`.
pub mod texel {
    macro_rules! texels {
        ($($name:ident)*) => {$(
            #[doc = concat!("[`Format::", stringify!($name), "`](crate::Format::", stringify!($name), ").")]
            #[derive(Clone, Copy, Debug)]
            pub enum $name {}

            impl super::Texel for $name {
                const FORMAT: super::Format = super::Format::$name;
            }
        )*};
    }

    texels! {
        R8Unorm R8Snorm R8Uint R8Sint Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint
        Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint
        R16Unorm R16Uint R16Sint R16Float Rg16Unorm Rg16Uint Rg16Sint Rg16Float
        Rgba16Unorm Rgba16Uint Rgba16Sint Rgba16Float
        R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint Rgba32Float
        Rgb10A2Unorm Rg11B10Float
    }
}

macro_rules! images {
    ($($name:ident $glsl:literal $dimension:ident,)*) => {$(
        #[doc = concat!("An `", $glsl, "` that shaders load from and store to. `F` is a [`Texel`].")]
        pub struct $name<F>(Texture, PhantomData<fn() -> F>);
        clone_and_debug!($name);

        impl<F: Texel> $name<F> {
            /// Binds `texture`, which has one mip.
            pub fn new(texture: &Texture) -> Self {
                Self(texture.clone(), PhantomData)
            }
        }

        impl<F: Texel> Resource for $name<F> {
            const KIND: ResourceKind<'static> = ResourceKind::Image {
                dimension: Dimension::$dimension,
                scalar: F::FORMAT.scalar(),
                format: Some(F::FORMAT),
            };

            fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>) {
                entries.push(Self::KIND, Item::Texture(&self.0, None));
            }
        }
    )*};
}

images! {
    Image2D "image2D" D2,
    Image2DArray "image2DArray" D2Array,
    ImageCube "imageCube" Cube,
    ImageCubeArray "imageCubeArray" CubeArray,
    Image3D "image3D" D3,
}

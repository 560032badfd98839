//! A low-level, typed graphics layer for people who write renderers. A Rust struct, the GLSL that
//! reads it and two backends (OpenGL 4.5 and Vulkan 1.3) stay in lockstep.
//!
//! | To | Start at |
//! |---|---|
//! | Describe data | [`Vertex`](derive@Vertex), [`Block`](derive@Block), [`Bindings`](derive@Bindings) |
//! | Compile and check shaders | [`program!`] |
//! | Open a GPU | [`Device`], [`Backend`], [`Surface`] |
//! | Make resources | [`Loader::buffer`], [`Loader::texture`], [`Loader::group`], [`Loader::pipeline`] |
//! | Feed a shader that Rust does not know | [`DynamicBindings`], [`DynamicBlock`], [`runtime`] |
//! | Record work | [`Encoder`], [`Pass`], [`Bound`], [`Compute`] |
//! | Call glow or ash yourself | `gl::interop`, `vk::interop` |
//!
//! ```
//! use lockstride::*;
//!
//! let device = Device::headless(Backend::from_env()?)?;
//! let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [2, 1]))?;
//!
//! let mut encoder = device.encoder();
//! encoder.render(target.clear([1.0, 0.0, 0.0, 1.0]))?;
//! let pixels = encoder.read_texture::<[u8; 4]>(&target)?;
//! device.submit(encoder)?;
//! assert_eq!(pixels.wait(&device)?, [[255, 0, 0, 255]; 2]);
//! # Ok::<(), Error>(())
//! ```
//!
//! The glob brings in [`Error`] and [`Result`]. `Result<T, E>` still means what it does in `std`.
//!
//! # Conventions
//!
//! These hold on both backends.
//!
//! - +Y is up in clip space, and depth runs from 0 to 1.
//! - Counter-clockwise is front, and the first vertex provokes.
//! - Row 0 of a texture, a readback, a scissor and `gl_FragCoord` is the top. Rows are tightly packed.
//! - The instance index includes the first instance.
//! - sRGB conversion happens exactly when a format says sRGB.
//! - New buffers and textures read as zeros.
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `gl`, `vk` | yes | The backends |
//! | `glsl` | yes | GLSL compiled by [`program!`]. It builds C++ |
//! | `runtime-glsl` | | [`runtime`] compiles GLSL while the program runs |
//! | `glam`, `mint`, `nalgebra`, `half` | | Their types as fields |

mod backend;
mod program;
pub mod runtime;

pub use backend::Backend;
#[doc(hidden)]
pub use lockstride_core::__derive;
pub use lockstride_core::{
    Adapter, AdapterKind, Api, Aspect, Attachment, Bindable, Bindings, Blend, BlendOp, Border,
    Bound, Buffer, BufferDesc, Capabilities, Channels, Compare, Compiled, Compute, Cull, Data,
    Depth, DepthBias, Device, DeviceDesc, DispatchArgs, Draw, DrawArgs, DrawIndexedArgs,
    DynamicBindings, Encoder, Entries, Equation, Factor, Filter, FormatSupport, Frame, Geometry,
    Group, Groups, HasGroup, Image2D, Image2DArray, Image3D, ImageCube, ImageCubeArray,
    IndexBuffer, Indices, Limits, Load, Loader, MAX_COLOR_TARGETS, MAX_GROUPS, MAX_STREAMS, Memory,
    Messages, Part, Pass, Pipeline, PipelineDesc, PipelineState, Program, Readback, Rect, Region,
    Resource, Sample, Sampler, Sampler2D, Sampler2DArray, Sampler2DMs, Sampler3D, SamplerCube,
    SamplerCubeArray, SamplerDesc, Shadow, ShortLabel, Stencil, StencilFace, StencilOp, Storage,
    StorageMut, Submission, Surface, SurfaceDesc, TargetFormats, Texel, Texture, TextureDesc,
    Timer, Timing, Topology, Transient, Uniform, Upload, Usage, Validation, Value, Winding, Wrap,
    texel,
};
pub use lockstride_derive::{Bindings, Block, Vertex};
#[cfg(all(feature = "gl", not(target_vendor = "apple")))]
pub use lockstride_gl as gl;
pub use lockstride_types::{
    Attribute, Block, BlockField, Dimension, Dynamic, DynamicBlock, Error, ErrorKind, Format,
    Index, IndexType, Layout, PerInstance, PushData, Result, Step, Streams, Vertex, VertexField,
    VertexFormat, mesh,
};
#[cfg(feature = "vk")]
pub use lockstride_vk as vk;
#[doc(hidden)]
pub use program::__program;
pub use program::Declared;

/// The details of vertex formats and layouts, for tools and for raw calls.
pub mod vertex {
    pub use lockstride_types::vertex::{
        Attribute, Component, Conversion, GlCall, GlFormat, Layout, LayoutError, MAX_ATTRIBUTES,
        PerInstance, Step, Vertex, VertexField, VertexFormat, join_streams,
    };
}

/// Read-only descriptions of what programs use, and of the Rust types that feed them.
///
/// [`Compiled::reflect`] gives a program's. Later versions may add fields to these structs.
pub mod reflect {
    pub use lockstride_types::shader::{
        Constant, Input, Member, Origin, Output, Primitive, Resource, ResourceKind, Scalar, Stage,
        Stages, Type,
    };
    pub use lockstride_types::{Binding, GroupLayout, Reflection};
}

/// The contract that a backend implements, and the compiled programs that it is given.
///
/// This module is for the authors of backends and tools. It is outside semantic versioning: any
/// release may change it, so a crate that uses it should pin lockstride with `=`.
pub mod driver {
    pub use lockstride_core::driver::*;
    pub use lockstride_types::{matching, shader};
}

/// The manual's code runs as doctests.
#[cfg(all(doctest, feature = "glsl"))]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/guide.md")]
    struct Guide;
    #[doc = include_str!("../docs/engines.md")]
    struct Engines;
    #[doc = include_str!("../docs/conventions.md")]
    struct Conventions;
    #[doc = include_str!("../docs/platforms.md")]
    struct Platforms;
    #[doc = include_str!("../docs/geometry.md")]
    struct Geometry;
    #[cfg(all(feature = "gl", feature = "vk"))]
    #[doc = include_str!("../docs/vertex-layouts.md")]
    struct VertexLayouts;
}

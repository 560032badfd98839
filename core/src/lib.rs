//! The typed API of lockstride, with all of its checks, and the contract that backends implement.
//!
//! Applications depend on `lockstride`, which re-exports what they need and states the conventions.
//!
//! Each module imports only those before it: `desc`, `driver`, `store`, `work`, `resource`, `sync`,
//! `bindings`, `program`, `pipeline`, `encoder`, `device`, `surface`.
//!
//! To follow a draw, read `encoder/draw.rs`, then `driver/list.rs`, then a backend's loop over
//! commands.

mod bindings;
mod desc;
mod device;
pub mod driver;
mod encoder;
mod error;
mod invariant;
mod pipeline;
mod program;
mod resource;
mod store;
mod surface;
mod sync;
mod work;

pub use bindings::{
    Bindable, Bindings, DynamicBindings, Entries, Group, Image2D, Image2DArray, Image3D, ImageCube,
    ImageCubeArray, Resource, Sample, Sampler2D, Sampler2DArray, Sampler2DMs, Sampler3D,
    SamplerCube, SamplerCubeArray, Shadow, Storage, StorageMut, Texel, Uniform, texel,
};
pub use desc::{
    Adapter, AdapterKind, Api, Aspect, Blend, BlendOp, Border, Capabilities, Channels, Compare,
    Cull, Depth, DepthBias, DeviceDesc, Equation, Factor, Filter, FormatSupport, Limits, Load,
    MAX_COLOR_TARGETS, MAX_GROUPS, MAX_STREAMS, Messages, PipelineDesc, PipelineState, Rect,
    Region, SamplerDesc, ShortLabel, Stencil, StencilFace, StencilOp, TargetFormats, TextureDesc,
    Topology, Usage, Validation, Value, Winding, Wrap,
};
pub use device::{Device, Loader, Submission};
pub use encoder::{
    Bound, Compute, DispatchArgs, Draw, DrawArgs, DrawIndexedArgs, Encoder, Geometry, Part, Pass,
    Readback, Timer, Timing,
};
pub use lockstride_types::{
    Attribute, Block, BlockField, Dimension, Dynamic, DynamicBlock, Error, ErrorKind, Format,
    Index, IndexType, Layout, PerInstance, PushData, Result, Step, Streams, Vertex, VertexField,
    VertexFormat, matching, shader, vertex,
};
pub use pipeline::Pipeline;
pub use program::{Compiled, Groups, HasGroup, Program};
pub use resource::{
    Attachment, Buffer, BufferDesc, Data, IndexBuffer, Indices, Sampler, Texture, Transient, Upload,
};
pub use store::Memory;
pub use surface::{Frame, Surface, SurfaceDesc};

/// What the derives and `program!` name in their output. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use lockstride_types::block::size_of_u32;
    pub use lockstride_types::flatten::Flattened;
    pub use lockstride_types::shader::{Member, Origin, Type};
    pub use lockstride_types::vertex::builder::{Columns, LayoutBuilder};
    pub use lockstride_types::{Binding, GroupLayout};

    pub use crate::bindings::{Entries, Resource};
    pub use crate::program::{IsNoComputeProgram, IsNoGraphicsProgram};
}

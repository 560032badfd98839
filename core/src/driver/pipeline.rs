//! Pipelines, and the groups and samplers that they read.

use super::object::{Handle, Object};
use crate::matching::Slot;
use crate::shader::Shader;
use crate::{PipelineState, Result, SamplerDesc, Step, TargetFormats, Value, VertexFormat};

/// Makes pipelines, groups and samplers, on any thread. A slow call holds up no other thread.
///
/// # Safety
///
/// See [`driver`](super).
pub unsafe trait Pipelines {
    /// The most `push` data that travels as [`Command::Push`](super::Command::Push): zero, or
    /// [`PUSH_CONSTANT_BYTES`](crate::shader::PUSH_CONSTANT_BYTES).
    fn push_constant_bytes(&self) -> u32;

    /// Whether the device reads vertex attributes of this format.
    fn reads_vertex_format(&self, format: VertexFormat) -> bool;

    /// A graphics or compute pipeline. What the code needs and the device lacks is an
    /// [`Unsupported`](crate::ErrorKind::Unsupported) error.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_pipeline(&self, info: &PipelineInfo<'_>) -> Result<Object>;

    /// The shape of a group: the class and array length of each binding.
    ///
    /// It may be dropped before the groups and pipelines that are made from it. No other layout gets
    /// its handle while any of those lives, and nothing is kept of it afterwards.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_layout(&self, bindings: &[(Class, u32)]) -> Result<Object>;

    /// A group, with one entry for each array element of each binding.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_group(&self, layout: Handle, entries: &[Entry], label: &str)
    -> Result<Object>;

    /// A sampler.
    ///
    /// # Safety
    ///
    /// See [`driver`](super).
    unsafe fn create_sampler(&self, desc: &SamplerDesc, label: &str) -> Result<Object>;

    /// What has been compiled, for a later [`Driver::factory`](super::Driver::factory). `None` if
    /// this factory was given no cache.
    fn save_cache(&self) -> Result<Option<Vec<u8>>>;
}

/// A checked pipeline, with its inputs and resources resolved.
#[derive(Debug)]
pub struct PipelineInfo<'a> {
    /// For debugging tools.
    pub label: &'a str,
    /// The code.
    pub shader: &'a Shader<'a>,
    /// The id and value of each specialization constant that is set.
    pub constants: &'a [(u32, Value)],
    /// The layout of each group.
    pub layouts: &'a [Handle],
    /// Where each of the shader's resources lies in them.
    pub slots: &'a [Slot],
    /// Everything but the code of a graphics pipeline. `None` for compute.
    pub graphics: Option<Graphics<'a>>,
}

/// The fixed stages of a graphics pipeline.
#[derive(Debug)]
pub struct Graphics<'a> {
    /// The stride and step of each stream.
    pub streams: &'a [(u32, Step)],
    /// What the vertex stage reads.
    pub attributes: &'a [VertexInput],
    /// What it draws to.
    pub formats: &'a TargetFormats,
    /// How. The topology is never a line loop: the core closes a strip.
    pub state: &'a PipelineState,
}

/// One location of a vertex stage.
#[derive(Clone, Copy, Debug)]
pub struct VertexInput {
    /// The location in the code.
    pub location: u32,
    /// The stream that feeds it.
    pub stream: u32,
    /// Bytes from the start of the stream's element.
    pub offset: u32,
    /// How they are read.
    pub format: VertexFormat,
}

/// The kinds of binding that the APIs tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// A texture with a sampler.
    Sampled,
    /// A storage image.
    Image,
}

/// One resource in a group.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// A uniform buffer.
    Uniform(BufferRange),
    /// A storage buffer.
    Storage(BufferRange),
    /// A texture and a sampler.
    Sampled(Handle, Handle),
    /// A texture of one mip.
    Image(Handle),
}

/// Some bytes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferRange {
    /// The buffer.
    pub buffer: Handle,
    /// The first byte.
    pub offset: u32,
    /// How many.
    pub size: u32,
}

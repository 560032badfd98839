//! Pipelines: a program with everything that a device must know to run it.

mod check;
mod desc;
mod formats;
mod input;
mod push;
mod state;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub use desc::*;
pub use formats::TargetFormats;
pub(crate) use input::StreamShape;
pub(crate) use push::{PushPlan, PushRoute};
pub use state::*;

use self::check::Check;
use self::input::Inputs;
use crate::device::{DeliverOnDrop, Owned};
use crate::driver::{Graphics, Handle, PipelineInfo};
use crate::error::{Label, ensure, error, within};
use crate::matching::{Signature, link};
use crate::program::Invariant;
use crate::program::sealed::Tuple;
use crate::shader::{Route, Shader};
use crate::{Buffer, Compiled, Device, MAX_GROUPS, Program, Result, Step};

/// The most colour targets that a pass may have on any device.
pub const MAX_COLOR_TARGETS: usize = 8;
/// The most vertex streams that a pipeline may have. Every device has one more, for defaults.
pub const MAX_STREAMS: usize = 15;

/// A program `P`, ready to draw or dispatch with.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// program! {
///     struct Caster {
///         vertex: inline r"#version 450
///             in vec3 position;
///             void main() { gl_Position = vec4(position, 1); }",
///         input: [f32; 3],
///     }
/// }
///
/// let map = device.texture(&TextureDesc::target(Format::Depth32Float, [64, 64]))?;
/// let desc = PipelineDesc::new(map.formats()).cull(Cull::Back).label("shadows");
/// let pipeline: Pipeline<Caster> = device.pipeline(Caster, &desc)?;
/// # Ok::<(), Error>(())
/// ```
pub struct Pipeline<P> {
    pub(crate) raw: Arc<RawPipeline>,
    program: Invariant<P>,
}

/// What encoders must know of a pipeline.
#[derive(Debug)]
pub(crate) struct RawPipeline {
    pub(crate) owned: Owned,
    /// `None` for compute.
    pub(crate) formats: Option<TargetFormats>,
    pub(crate) layouts: Vec<Handle>,
    /// One bit for each set that the code reads.
    pub(crate) used_sets: u8,
    pub(crate) push: PushPlan,
    pub(crate) streams: Vec<StreamShape>,
    pub(crate) defaults: Option<Buffer<[u32; 4]>>,
    pub(crate) closes_loop: bool,
    pub(crate) restarts: bool,
    pub(crate) reads_base_vertex: bool,
    pub(crate) reads_draw_id: bool,
}

impl Device {
    /// Makes a pipeline of a program.
    pub fn pipeline<C: Compiled>(
        &self,
        program: C,
        desc: &PipelineDesc<'_>,
    ) -> Result<Pipeline<C::Program>> {
        Ok(Pipeline { raw: self.typed_pipeline::<C>(&program, desc)?, program: PhantomData })
    }

    fn typed_pipeline<C: Compiled>(
        &self,
        program: &C,
        desc: &PipelineDesc<'_>,
    ) -> Result<Arc<RawPipeline>> {
        // Not `Program::SIGNATURE`, which safe code could override.
        let signature = crate::program::signature::<C::Program>();
        let types = <C::Program as Program>::Bindings::TYPES.iter().zip(signature.groups);
        let layouts = types.map(|(&ty, fields)| self.layout(ty, fields)).collect::<Result<_>>()?;
        let push_size = size_of::<<C::Program as Program>::Push>();
        program
            .with_shader(|shader| self.raw_pipeline(shader, &signature, layouts, push_size, desc))
    }

    /// Builds a pipeline and drops it, for tools that have a signature but no Rust types.
    pub fn check_pipeline(
        &self,
        program: impl Compiled,
        signature: &Signature<'_>,
        desc: &PipelineDesc<'_>,
    ) -> Result<()> {
        let count = signature.groups.len();
        ensure!(
            count <= MAX_GROUPS,
            Size,
            "the signature has {count} groups; the most is {MAX_GROUPS}"
        );
        let owned = signature.groups.iter().map(|fields| self.new_layout(fields));
        let owned: Vec<_> = owned.collect::<Result<_>>()?;
        let layouts = owned.iter().map(|layout| layout.handle).collect();
        program
            .with_shader(|shader| self.raw_pipeline(shader, signature, layouts, 0, desc))
            .map(drop)
    }

    fn raw_pipeline(
        &self,
        shader: &Shader<'_>,
        signature: &Signature<'_>,
        layouts: Vec<Handle>,
        push_size: usize,
        desc: &PipelineDesc<'_>,
    ) -> Result<Arc<RawPipeline>> {
        let name = if desc.label.is_empty() { shader.name } else { desc.label };
        let (label, interface) = (Label::new(&"pipeline", name), &shader.interface);
        let check = Check { info: &self.shared.info, interface, label: &label };

        let typed_twice = signature.streams.is_some() && !desc.streams.is_empty();
        ensure!(
            !typed_twice,
            Mismatch,
            "{label} was given streams, but its `input` is not `dynamic`"
        );
        let streams = signature.streams.unwrap_or(desc.streams);
        check.streams(streams)?;
        let defaults = Vec::from_iter(desc.defaults.iter().map(|&(name, _)| name));
        let signature = Signature { streams: Some(streams), defaults: &defaults, ..*signature };
        let links =
            link(interface, &signature).map_err(|mismatch| error!(Mismatch, "{mismatch}"))?;

        let groups = layouts.len() + usize::from(interface.push.route == Route::Uniform);
        within!(self.limits(), max_groups, groups, "the number of groups of {label}");
        crate::bindings::check_counts(signature.groups, self.limits(), name)?;
        let constants = check.constants(desc.constants)?;
        let state = match interface.workgroup {
            Some(workgroup) => check.workgroup(workgroup, &constants).map(|()| None)?,
            None => Some(check.graphics(desc)?),
        };
        let Inputs { shapes, attributes, defaults } =
            check.inputs(&*self.factory, streams, desc.defaults, &links.inputs)?;
        let defaults = (!defaults.is_empty()).then(|| self.buffer(&defaults)).transpose()?;
        let strides = shapes.iter().map(|shape| (shape.stride, shape.step));
        let strides = Vec::from_iter(strides.chain(defaults.as_ref().map(|_| (0, Step::Vertex))));

        let formats = &desc.formats;
        let graphics = state.as_ref().map(|state| Graphics {
            streams: &strides,
            attributes: &attributes,
            formats,
            state,
        });
        let slots = &links.resources;
        let info = PipelineInfo {
            label: name,
            shader,
            constants: &constants,
            layouts: &layouts,
            slots,
            graphics,
        };
        let _messages = DeliverOnDrop(&self.shared.messages);
        // SAFETY: `Compiled` vouches for the code, and everything else is checked above.
        let object = self.shared.with_factory(|f| unsafe { f.create_pipeline(&info) })?;

        let route = match interface.push.route {
            Route::None => PushRoute::Inline,
            Route::Constants if self.factory.push_constant_bytes() > 0 => PushRoute::Inline,
            _ => PushRoute::Mapped { align: self.limits().uniform_alignment as u16 },
        };
        Ok(Arc::new(RawPipeline {
            owned: self.shared.own(object, label),
            formats: state.map(|_| desc.formats),
            layouts,
            used_sets: slots.iter().fold(0, |sets, slot| sets | 1 << slot.set),
            push: PushPlan::new(&interface.push, links.push, push_size, route),
            streams: shapes,
            defaults,
            closes_loop: desc.state.topology == Topology::LineLoop,
            restarts: desc.state.primitive_restart,
            reads_base_vertex: interface.reads_base_vertex,
            reads_draw_id: interface.reads_draw_id,
        }))
    }
}

impl<P> Clone for Pipeline<P> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), program: PhantomData }
    }
}

impl<P> fmt::Debug for Pipeline<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.raw.owned.label)
    }
}

//! The handle of a pipeline.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use lockstride_types::{DynamicBlock, Result};

use super::build::{RustSide, build};
use super::raw::RawPipeline;
use crate::bindings::{DynamicBindings, Layouts};
use crate::desc::PipelineDesc;
use crate::invariant::Invariant;
use crate::program::sealed::Tuple;
use crate::program::{Compiled, HasGroup, Program, signature};
use crate::work::Supplies;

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
    raw: Arc<RawPipeline>,
    program: Invariant<P>,
}

impl<P: Program> Pipeline<P> {
    pub(crate) fn create(
        supplies: &Supplies,
        layouts: &Layouts,
        program: &impl Compiled<Program = P>,
        desc: &PipelineDesc<'_>,
    ) -> Result<Self> {
        // Not `Program::SIGNATURE`, which safe code could override.
        let types = RustSide {
            signature: signature::<P>(),
            groups: P::Bindings::TYPES,
            push_size: size_of::<P::Push>(),
        };
        let raw = program.with_shader(|shader| build(supplies, layouts, shader, &types, desc))?;
        Ok(Self { raw: Arc::new(raw), program: PhantomData })
    }

    /// The blocks and textures of its `dynamic` group, with none set yet.
    pub fn bindings<const SET: usize>(&self) -> DynamicBindings
    where
        P::Bindings: HasGroup<DynamicBindings, SET>,
    {
        DynamicBindings::new(self.raw.reflected.clone().expect("it has a dynamic group"))
    }

    /// The `push` data of a program with `push: dynamic`: its initialisers, and zeros.
    pub fn push_data(&self) -> DynamicBlock
    where
        P: Program<Push = DynamicBlock>,
    {
        self.raw.push.dynamic.clone().expect("its `push` is dynamic")
    }
}

impl<P> Pipeline<P> {
    #[inline(always)]
    pub(crate) fn raw(&self) -> &RawPipeline {
        &self.raw
    }
}

impl<P> Clone for Pipeline<P> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), program: PhantomData }
    }
}

impl<P> fmt::Debug for Pipeline<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.raw.label())
    }
}

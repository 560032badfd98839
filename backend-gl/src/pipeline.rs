//! Pipelines: a program, a vertex array, and state that is applied as a difference.

use std::sync::Arc;

use glow::{HasContext, NativeProgram, NativeVertexArray};
use lockstride_core::driver::{Graphics, PipelineInfo, VertexInput};
use lockstride_core::{MAX_GROUPS, MAX_STREAMS, PipelineState, Result, Step};

use crate::cache::Cache;
use crate::gpu::Gpu;
use crate::group::{Layout, PUSH_UNIT, Units};
use crate::name::Name;
use crate::trash::Kind;
use crate::vertex::set_attribute;
use crate::{convert, program};

pub(crate) struct Pipeline {
    program: Name,
    /// Contexts share no vertex arrays, so the first draw makes it.
    array: Name,
    pub(crate) strides: [i32; MAX_STREAMS + 1],
    steps: Vec<Step>,
    attributes: Vec<VertexInput>,
    /// `None` for compute.
    pub(crate) state: Option<PipelineState>,
    pub(crate) mode: u32,
    pub(crate) clip_distances: u32,
    /// Where each set's units start.
    pub(crate) units: [Units; MAX_GROUPS],
    /// Whether its draws may join in one multi-draw.
    pub(crate) merges: bool,
    /// Held so that no other layout gets their handles.
    _layouts: Vec<Arc<Layout>>,
}

impl Pipeline {
    /// # Safety
    ///
    /// A context is current, and the core has checked `info`.
    pub(crate) unsafe fn new(
        gpu: &Arc<Gpu>,
        cache: Option<&Cache>,
        info: &PipelineInfo<'_>,
    ) -> Result<Self> {
        let interface = &info.shader.interface;
        // SAFETY: the core passes live layouts.
        let layouts = Vec::from_iter(info.layouts.iter().map(|it| unsafe { it.share::<Layout>() }));
        let (mut units, mut next, mut unit_of) = ([Units::FIRST; _], Units::FIRST, Vec::new());
        for (first, layout) in units.iter_mut().zip(&layouts) {
            *first = next;
            let taken = layout.iter().map(|&(class, count)| next.take(class, count));
            unit_of.push(Vec::from_iter(taken));
        }
        let bindings =
            info.slots.iter().map(|slot| unit_of[slot.set as usize][slot.binding as usize]);

        let mut state = info.graphics.as_ref().map(|graphics| *graphics.state);
        // Zink doubles the constant on its way to Vulkan.
        if let Some(state) = state.as_mut().filter(|_| gpu.is_zink) {
            state.depth_bias.constant /= 2.0;
        }
        let (streams, attributes) = match info.graphics {
            Some(Graphics { streams, attributes, .. }) => (streams, attributes),
            None => Default::default(),
        };
        Ok(Self {
            // SAFETY: the caller's contract.
            program: unsafe { program::create(gpu, cache, info, bindings.chain([PUSH_UNIT])) }?,
            array: Name::new(gpu, Kind::VertexArray),
            strides: std::array::from_fn(|at| streams.get(at).map_or(0, |it| it.0 as i32)),
            steps: streams.iter().map(|&(_, step)| step).collect(),
            attributes: attributes.into(),
            state,
            mode: state.map_or(glow::NONE, |state| convert::mode(state.topology)),
            clip_distances: interface.clip_distances,
            units,
            merges: interface.lets_draws_merge(),
            _layouts: layouts,
        })
    }

    #[inline(always)]
    pub(crate) fn program(&self) -> Option<NativeProgram> {
        self.program.get().map(NativeProgram)
    }

    /// The device's vertex array, once it is made.
    #[inline(always)]
    pub(crate) fn array(&self) -> Option<NativeVertexArray> {
        self.array.get().map(NativeVertexArray)
    }

    /// Makes that. A failure leaves OpenGL's error, for the submit to report.
    ///
    /// # Safety
    ///
    /// The device's context is current.
    #[cold]
    pub(crate) unsafe fn make_array(&self, gpu: &Gpu) -> Option<NativeVertexArray> {
        // SAFETY: the caller's contract.
        unsafe { self.bind_new_array(gpu) }.inspect(|array| self.array.set(array.0))
    }

    /// # Safety
    ///
    /// A context is current.
    pub(crate) unsafe fn bind_new_array(&self, gpu: &Gpu) -> Option<NativeVertexArray> {
        // SAFETY: the caller's contract. The core checked the input against the limits.
        unsafe {
            let array = gpu.create_named_vertex_array().ok()?;
            // First, as Intel's Windows driver mishandles a vertex array that was never bound.
            gpu.bind_vertex_array(Some(array));
            for (binding, &step) in (0..).zip(&self.steps) {
                gpu.arrays.set_step(array, binding, step);
            }
            for &VertexInput { location, stream, offset, format } in &self.attributes {
                set_attribute(gpu, array, location, stream, offset, format);
            }
            Some(array)
        }
    }
}

//! Pipelines: a program, a vertex array, and state that is applied as a difference.

use std::fmt::Write;
use std::sync::Arc;

use glow::HasContext;
use lockstride_core::driver::{
    Class, Entry, Graphics, Handle, Object, PipelineInfo, Pipelines, VertexInput,
};
use lockstride_core::{
    Error, ErrorKind, MAX_GROUPS, MAX_STREAMS, PipelineState, Result, SamplerDesc, Step, Value,
    VertexFormat,
};

use crate::driver::Factory;
use crate::gpu::{Gpu, Kind, Name};
use crate::group::{self, Group, Layout, PUSH_UNIT, Units};
use crate::{convert, set_attribute};

pub(crate) struct Pipeline {
    pub(crate) program: Name,
    /// Never made for compute.
    pub(crate) array: Name,
    pub(crate) strides: [i32; MAX_STREAMS + 1],
    /// `None` for compute.
    pub(crate) state: Option<PipelineState>,
    pub(crate) mode: u32,
    pub(crate) clip_distances: u32,
    /// Where each set's units start.
    pub(crate) units: [Units; MAX_GROUPS],
    /// Whether its draws may join in one multi-draw.
    pub(crate) merges: bool,
    steps: Vec<Step>,
    attributes: Vec<VertexInput>,
    /// Keeps their handles from other layouts.
    _layouts: Vec<Arc<Layout>>,
}

// SAFETY: each method makes the context current first.
unsafe impl Pipelines for Factory {
    fn push_constant_bytes(&self) -> u32 {
        0
    }

    fn reads_vertex_format(&self, _: VertexFormat) -> bool {
        true
    }

    unsafe fn create_pipeline(&self, info: &PipelineInfo<'_>) -> Result<Object> {
        let (gpu, interface) = (&self.0, &info.shader.interface);
        let (mut units, mut next, mut unit_of) =
            ([Units::FIRST; MAX_GROUPS], Units::FIRST, Vec::new());
        for (first, layout) in units.iter_mut().zip(info.layouts) {
            *first = next;
            // SAFETY: the core passes live layouts.
            let layout = unsafe { layout.get::<Layout>() };
            unit_of
                .push(Vec::from_iter(layout.iter().map(|&(class, count)| next.take(class, count))));
        }
        let bindings =
            info.slots.iter().map(|slot| unit_of[slot.set as usize][slot.binding as usize]);
        let header = header(bindings.chain([PUSH_UNIT]), info.constants);

        let mut state = info.graphics.as_ref().map(|graphics| *graphics.state);
        // Zink doubles the constant on its way to Vulkan.
        if let Some(state) = state.as_mut().filter(|_| gpu.is_zink) {
            state.depth_bias.constant /= 2.0;
        }
        let mut pipeline = Pipeline {
            // SAFETY: the context is current.
            program: gpu.at_once(|| unsafe { link(gpu, info, &header) })?,
            // SAFETY: the core passes live layouts.
            _layouts: info.layouts.iter().map(|layout| unsafe { layout.share() }).collect(),
            steps: Vec::new(),
            attributes: Vec::new(),
            array: Name::new(gpu, Kind::VertexArray),
            strides: [0; _],
            state,
            mode: state.map_or(glow::NONE, |state| convert::mode(state.topology)),
            clip_distances: interface.clip_distances,
            units,
            merges: interface.lets_draws_merge(),
        };
        if let Some(Graphics { streams, attributes, .. }) = info.graphics {
            for (binding, &(stride, step)) in streams.iter().enumerate() {
                pipeline.strides[binding] = stride as i32;
                pipeline.steps.push(step);
            }
            pipeline.attributes = attributes.into();
        }
        Ok(Object::new(Arc::new(pipeline)))
    }

    unsafe fn create_layout(&self, bindings: &[(Class, u32)]) -> Result<Object> {
        Ok(Object::new(Arc::new(Layout::from(bindings))))
    }

    unsafe fn create_group(&self, layout: Handle, entries: &[Entry], _: &str) -> Result<Object> {
        // OpenGL has no object for a group, and so nothing to label.
        // SAFETY: the core passes a live layout.
        let _layout = unsafe { layout.share() };
        Ok(Object::new(Arc::new(Group { entries: entries.into(), _layout })))
    }

    unsafe fn create_sampler(&self, desc: &SamplerDesc, label: &str) -> Result<Object> {
        // SAFETY: a context is current, and the core checked the description.
        self.0.at_once(|| unsafe { group::sampler(&self.0, desc, label) })
    }
}

impl Pipeline {
    /// Contexts share no vertex arrays, so the first draw makes it. The submit reports a failure.
    ///
    /// # Safety
    ///
    /// The device's context is current.
    #[cold]
    pub(crate) unsafe fn make_array(&self, gpu: &Gpu) -> Option<glow::VertexArray> {
        // SAFETY: the caller's contract. The core checked the input against the limits.
        unsafe {
            let array = gpu.create_named_vertex_array().ok()?;
            self.array.set(array.0);
            // Intel's Windows driver mishandles a vertex array that was never bound.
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

/// What goes before each stage. It holds only numbers, never a user's text.
fn header(bindings: impl Iterator<Item = u32>, constants: &[(u32, Value)]) -> String {
    let mut header = String::from("#version 450\n");
    for (number, unit) in bindings.enumerate() {
        let _ = writeln!(header, "#define LOCKSTRIDE_BINDING_{number} {unit}");
    }
    for (id, value) in constants {
        let literal = match value {
            Value::Bool(value) => format!("{value}"),
            Value::I32(value) if *value < 0 => format!("int({}u)", *value as u32),
            Value::I32(value) => format!("{value}"),
            Value::U32(value) => format!("{value}u"),
            Value::F32(value) => format!("({value:?})"),
            Value::F64(value) => format!("({value:?}lf)"),
        };
        let _ = writeln!(header, "#define SPIRV_CROSS_CONSTANT_ID_{id} {literal}");
    }
    header
}

/// # Safety
///
/// The context is current.
unsafe fn link(gpu: &Arc<Gpu>, info: &PipelineInfo<'_>, header: &str) -> Result<Name> {
    // The code is valid GLSL, so what a driver refuses is past some limit of its own.
    let refused = |log: String| {
        Error::new(
            ErrorKind::Unsupported,
            format_args!("the driver refuses pipeline {:?}: {}", info.label, log.trim()),
        )
    };
    // SAFETY: the caller's contract.
    unsafe {
        let program = gpu.create_program().map_err(|_| gpu.failure())?;
        let name = Name::of(gpu, Kind::Program, program.0);
        for code in info.shader.stages {
            let shader =
                gpu.create_shader(convert::stage(code.stage)).map_err(|_| gpu.failure())?;
            gpu.shader_source(shader, &[header, code.glsl].concat());
            gpu.compile_shader(shader);
            gpu.attach_shader(program, shader);
            // It lives on until the program goes.
            gpu.delete_shader(shader);
            if !gpu.get_shader_compile_status(shader) {
                return Err(refused(gpu.get_shader_info_log(shader)));
            }
        }
        gpu.link_program(program);
        if !gpu.get_program_link_status(program) {
            return Err(refused(gpu.get_program_info_log(program)));
        }
        gpu.label(glow::PROGRAM, program.0, info.label);
        Ok(name)
    }
}

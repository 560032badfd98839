//! Pipelines: a program, a vertex array, and state that is applied as a difference.

use std::fmt::Write;
use std::sync::Arc;

use glow::HasContext;
use lockstride_core::driver::{Class, Entry, Graphics, Handle, Object, PipelineInfo, Pipelines};
use lockstride_core::{
    Error, ErrorKind, MAX_GROUPS, MAX_STREAMS, PipelineState, Result, SamplerDesc, Value,
    VertexFormat,
};

use crate::driver::Driver;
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
}

// SAFETY: each method makes the context current first.
unsafe impl Pipelines for Driver {
    fn push_constant_bytes(&self) -> u32 {
        0
    }

    fn reads_vertex_format(&self, _: VertexFormat) -> bool {
        true
    }

    unsafe fn create_pipeline(&mut self, info: &PipelineInfo<'_>) -> Result<Object> {
        let (gpu, interface) = (&self.gpu, &info.shader.interface);
        gpu.enter()?;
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
            program: unsafe { link(gpu, info, &header) }?,
            array: Name::new(gpu, Kind::VertexArray),
            strides: [0; _],
            state,
            mode: state.map_or(glow::NONE, |state| convert::mode(state.topology)),
            clip_distances: interface.clip_distances,
            units,
            merges: interface.lets_draws_merge(),
        };
        if let Some(Graphics { streams, attributes, .. }) = info.graphics {
            // SAFETY: the context is current, and the core checked the input against its limits.
            unsafe {
                let array = gpu.create_named_vertex_array().map_err(|_| gpu.failure())?;
                pipeline.array.set(array.0);
                // Not direct state access: Intel's Windows driver mishandles a vertex array that
                // was never bound. Each pass binds its own anew.
                gpu.bind_vertex_array(Some(array));
                for (binding, &(stride, step)) in streams.iter().enumerate() {
                    pipeline.strides[binding] = stride as i32;
                    gpu.arrays.set_step(array, binding as u32, step);
                }
                for input in attributes {
                    set_attribute(
                        gpu,
                        array,
                        input.location,
                        input.stream,
                        input.offset,
                        input.format,
                    );
                }
            }
        }
        Ok(Object::new(Arc::new(pipeline)))
    }

    unsafe fn create_layout(&mut self, bindings: &[(Class, u32)]) -> Result<Object> {
        Ok(Object::new(Arc::new(Layout::from(bindings))))
    }

    unsafe fn create_group(&mut self, _: Handle, entries: &[Entry]) -> Result<Object> {
        Ok(Object::new(Arc::new(Group::from(entries))))
    }

    unsafe fn create_sampler(&mut self, desc: &SamplerDesc) -> Result<Object> {
        self.gpu.enter()?;
        // SAFETY: the context is current, and the core checked the description.
        unsafe { group::sampler(&self.gpu, desc) }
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

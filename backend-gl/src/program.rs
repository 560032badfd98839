//! Programs: GLSL with its binding numbers and constants filled in, linked or taken from the cache.

use std::fmt::Write;
use std::sync::Arc;

use glow::{HasContext, NativeProgram};
use lockstride_core::driver::{PipelineInfo, fingerprint};
use lockstride_core::{Error, ErrorKind, Result, Value};

use crate::cache::Cache;
use crate::convert;
use crate::gpu::Gpu;
use crate::name::Name;
use crate::trash::Kind;

/// `bindings` has the unit of each of the code's placeholders.
///
/// # Safety
///
/// A context is current.
pub(crate) unsafe fn create(
    gpu: &Arc<Gpu>,
    cache: Option<&Cache>,
    info: &PipelineInfo<'_>,
    bindings: impl Iterator<Item = u32>,
) -> Result<Name> {
    let header = header(bindings, info.constants);
    let stages = Vec::from_iter(
        info.shader
            .stages
            .iter()
            .map(|code| (convert::stage(code.stage), [&header, code.glsl].concat())),
    );
    // SAFETY: the caller's contract.
    unsafe {
        let program = gpu.create_program().map_err(|_| gpu.failure())?;
        let name = Name::of(gpu, Kind::Program, program.0);
        let link = || link(gpu, program, &stages, info.label);
        match cache {
            Some(cache) => cache.restore_or(gpu, program, key(&stages), link)?,
            None => link()?,
        }
        gpu.label(glow::PROGRAM, program.0, info.label);
        Ok(name)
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

/// All that a program's binary depends on.
fn key(stages: &[(u32, String)]) -> u128 {
    let kinds = Vec::from_iter(stages.iter().flat_map(|(kind, _)| kind.to_le_bytes()));
    fingerprint(stages.iter().map(|(_, source)| source.as_bytes()).chain([&kinds[..]]))
}

/// # Safety
///
/// A context is current, and `program` has no shaders yet.
unsafe fn link(
    gpu: &Gpu,
    program: NativeProgram,
    stages: &[(u32, String)],
    label: &str,
) -> Result<()> {
    // SAFETY: the caller's contract.
    unsafe {
        // The code is valid GLSL, so what a working driver refuses is past some limit of its own.
        let refused = |log: String| {
            gpu.check_reset().and_then(|()| gpu.check_allocations())?;
            let message = format_args!("the driver refuses pipeline {label:?}: {}", log.trim());
            Err(Error::new(ErrorKind::Unsupported, message))
        };
        for (kind, source) in stages {
            let shader = gpu.create_shader(*kind).map_err(|_| gpu.failure())?;
            gpu.shader_source(shader, source);
            gpu.compile_shader(shader);
            gpu.attach_shader(program, shader);
            // It lives on until the program goes.
            gpu.delete_shader(shader);
            if !gpu.get_shader_compile_status(shader) {
                return refused(gpu.get_shader_info_log(shader));
            }
        }
        gpu.link_program(program);
        match gpu.get_program_link_status(program) {
            true => Ok(()),
            false => refused(gpu.get_program_info_log(program)),
        }
    }
}

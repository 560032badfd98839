//! glslang's C interface, made safe. A failure is glslang's log.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::Once;

use glslang_sys::*;
use lockstride_types::shader::Stage;

use super::limits::limits;

/// Turns on `#include`, and the `#line` directives with names that it leaves behind.
const INCLUDES: &str = "#extension GL_GOOGLE_include_directive : enable\n";

/// Given the name in an `#include` and its depth from 1, finds what `#line` directives and the log
/// should call the file, and its text.
pub(super) type Include<'a> = dyn FnMut(&str, usize) -> Option<(String, String)> + 'a;

/// Expands directives and macros, and drops comments. `defines` is read before `text`.
pub(super) fn preprocess(
    stage: Stage,
    defines: &str,
    text: &str,
    mut include: &mut Include<'_>,
) -> Result<String, String> {
    let (preamble, text) = (c_string(&format!("{INCLUDES}{defines}")), c_string(text));
    let limits = limits();
    let mut input = input(stage, &text, &limits);
    input.callbacks.include_system = Some(open_include);
    input.callbacks.free_include_result = Some(close_include);
    input.callbacks_ctx = ptr::from_mut(&mut include).cast();
    // SAFETY: all that the shader points to is declared before it, and so outlives it. The context
    // is what `open_include` expects. The result is copied while the shader lives.
    let code = unsafe {
        let shader = Shader::new(&input, &preamble);
        if glslang_shader_preprocess(shader.0, &input) == 0 {
            return Err(copy(glslang_shader_get_info_log(shader.0)));
        }
        copy(glslang_shader_get_preprocessed_code(shader.0))
    };
    // The preamble's directive is echoed on a line of its own, ahead of `#version`.
    Ok(code.strip_prefix(INCLUDES).unwrap_or(&code).to_owned())
}

/// Compiles one preprocessed stage alone. What the source gives no location or binding gets none.
pub(super) fn compile(stage: Stage, text: &str) -> Result<Vec<u32>, String> {
    let (preamble, text) = (c_string(INCLUDES), c_string(text));
    let limits = limits();
    let input = input(stage, &text, &limits);
    // SAFETY: all that the shader points to is declared before it, and the shader before the
    // program that refers to it, so each outlives its user. SPIR-V is made only from a linked
    // stage, and copied into a vector of the size that glslang states.
    unsafe {
        let shader = Shader::new(&input, &preamble);
        glslang_shader_set_preprocessed_code(shader.0, text.as_ptr());
        if glslang_shader_parse(shader.0, &input) == 0 {
            return Err(copy(glslang_shader_get_info_log(shader.0)));
        }
        let program = Program(glslang_program_create());
        glslang_program_add_shader(program.0, shader.0);
        if glslang_program_link(program.0, input.messages.0) == 0 {
            return Err(copy(glslang_program_get_info_log(program.0)));
        }
        glslang_program_SPIRV_generate(program.0, input.stage);
        let mut words = vec![0; glslang_program_SPIRV_get_size(program.0)];
        glslang_program_SPIRV_get(program.0, words.as_mut_ptr());
        Ok(words)
    }
}

fn input(stage: Stage, text: &CStr, limits: &glslang_resource_t) -> glslang_input_t {
    glslang_input_t {
        language: glslang_source_t::GLSL,
        stage: match stage {
            Stage::Vertex => glslang_stage_t::Vertex,
            Stage::TessControl => glslang_stage_t::TesselationControl,
            Stage::TessEval => glslang_stage_t::TesselationEvaluation,
            Stage::Geometry => glslang_stage_t::Geometry,
            Stage::Fragment => glslang_stage_t::Fragment,
            Stage::Compute => glslang_stage_t::Compute,
        },
        client: glslang_client_t::Vulkan,
        client_version: glslang_target_client_version_t::Vulkan1_2,
        target_language: glslang_target_language_t::SPIRV,
        // With 1.6, `discard` and `local_size_x` would each need a device feature.
        target_language_version: glslang_target_language_version_t::SPIRV1_5,
        code: text.as_ptr(),
        default_version: 100,
        default_profile: glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: glslang_messages_t::SPV_RULES
            | glslang_messages_t::VULKAN_RULES
            | glslang_messages_t::CASCADING_ERRORS
            | glslang_messages_t::SUPPRESS_WARNINGS,
        resource: limits,
        callbacks: glsl_include_callbacks_t {
            include_system: None,
            include_local: None,
            free_include_result: None,
        },
        callbacks_ctx: ptr::null_mut(),
    }
}

struct Shader(*mut glslang_shader_t);

impl Shader {
    /// # Safety
    ///
    /// `input`, what it points to, and `preamble` must outlive the shader.
    unsafe fn new(input: &glslang_input_t, preamble: &CStr) -> Self {
        static START: Once = Once::new();
        let options = glslang_shader_options_t::AUTO_MAP_BINDINGS
            | glslang_shader_options_t::AUTO_MAP_LOCATIONS
            | glslang_shader_options_t::VULKAN_RULES_RELAXED;
        // SAFETY: glslang is started first and never stopped. Creation fails only without code.
        unsafe {
            START.call_once(|| _ = glslang_initialize_process());
            let shader = glslang_shader_create(input);
            glslang_shader_set_options(shader, options.0);
            glslang_shader_set_preamble(shader, preamble.as_ptr());
            Self(shader)
        }
    }
}

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        unsafe { glslang_shader_delete(self.0) }
    }
}

struct Program(*mut glslang_program_t);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        unsafe { glslang_program_delete(self.0) }
    }
}

/// An included file, with the storage that `result` points into.
#[repr(C)]
struct Included {
    result: glsl_include_result_t,
    name: CString,
    text: CString,
}

/// With no callback for local files, glslang calls this for both `"name"` and `<name>`.
unsafe extern "C" fn open_include(
    context: *mut c_void,
    name: *const c_char,
    _includer: *const c_char,
    depth: usize,
) -> *mut glsl_include_result_t {
    // SAFETY: `preprocess` made the context from this type, and glslang passes a C string.
    let (include, name) = unsafe { (&mut *context.cast::<&mut Include<'_>>(), copy(name)) };
    let Some((name, text)) = include(&name, depth) else { return ptr::null_mut() };
    let (name, text) = (c_string(&name), c_string(&text));
    let result = glsl_include_result_t {
        header_name: name.as_ptr(),
        header_data: text.as_ptr(),
        header_length: text.count_bytes(),
    };
    Box::into_raw(Box::new(Included { result, name, text })).cast()
}

unsafe extern "C" fn close_include(_: *mut c_void, result: *mut glsl_include_result_t) -> c_int {
    // SAFETY: glslang hands back each result of `open_include` once.
    drop(unsafe { Box::from_raw(result.cast::<Included>()) });
    0
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("sources and defines with a NUL are refused earlier")
}

/// # Safety
///
/// `text` must be a C string.
unsafe fn copy(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

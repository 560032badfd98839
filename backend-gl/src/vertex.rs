//! Vertex layouts as vertex arrays, on any glow context.

use std::ffi::{CStr, c_void};
use std::mem;

use glow::HasContext;
use lockstride_core::vertex::{GlCall, GlFormat, join_streams};
use lockstride_core::{Layout, Step, VertexFormat};

/// Enables `location` in `vertex_array`, and has it read `format` at `offset` in `binding`.
///
/// # Safety
///
/// `gl` is a current OpenGL 4.5 context, and `vertex_array` is one of its objects.
pub unsafe fn set_attribute(
    gl: &glow::Context,
    vertex_array: glow::VertexArray,
    location: u32,
    binding: u32,
    offset: u32,
    format: VertexFormat,
) {
    let GlFormat { call, size, data_type, normalized } = format.gl();
    let array = vertex_array;
    // SAFETY: the caller's contract. These calls take no pointers.
    unsafe {
        match call {
            GlCall::Format => gl.vertex_array_attrib_format_f32(
                array, location, size, data_type, normalized, offset,
            ),
            GlCall::IFormat => {
                gl.vertex_array_attrib_format_i32(array, location, size, data_type, offset)
            }
            GlCall::LFormat => {
                gl.vertex_array_attrib_format_f64(array, location, size, data_type, offset)
            }
        }
        gl.vertex_array_attrib_binding_f32(array, location, binding);
        gl.enable_vertex_array_attrib(array, location);
    }
}

type BindingDivisor = unsafe extern "system" fn(vertex_array: u32, binding: u32, divisor: u32);

/// Configures vertex arrays from layouts, with direct state access only.
///
/// It holds the one entry point for that which glow lacks: `glVertexArrayBindingDivisor`.
#[derive(Clone, Copy, Debug)]
pub struct VertexArraySetup {
    binding_divisor: BindingDivisor,
}

impl VertexArraySetup {
    /// Loads the entry point, or gives `None` if `loader` does not know it.
    ///
    /// # Safety
    ///
    /// `loader` gives the address of the OpenGL function that it is asked for, or null.
    pub unsafe fn load(loader: impl FnOnce(&CStr) -> *const c_void) -> Option<Self> {
        let address = loader(c"glVertexArrayBindingDivisor");
        // SAFETY: that function has this signature, and null becomes `None`.
        let function = unsafe { mem::transmute::<*const c_void, Option<BindingDivisor>>(address) };
        Some(Self { binding_divisor: function? })
    }

    /// Has `binding` advance by vertex or by instance.
    ///
    /// # Safety
    ///
    /// The context that `self` was loaded for is current, and `vertex_array` is one of its objects.
    pub unsafe fn set_step(&self, vertex_array: glow::VertexArray, binding: u32, step: Step) {
        let divisor = u32::from(step == Step::Instance);
        // SAFETY: the caller's contract.
        unsafe { (self.binding_divisor)(vertex_array.0.get(), binding, divisor) }
    }

    /// Sets up every attribute of `streams`, with stream `i` at binding `i`. What remains is to
    /// attach buffers: `glVertexArrayVertexBuffer`, with each layout's `stride`.
    ///
    /// # Safety
    ///
    /// `gl` is the context that `self` was loaded for and is current, and `vertex_array` is one of
    /// its objects.
    pub unsafe fn configure(
        &self,
        gl: &glow::Context,
        vertex_array: glow::VertexArray,
        streams: &[Layout<'_>],
    ) {
        for (binding, stream) in (0..).zip(streams) {
            // SAFETY: the caller's contract.
            unsafe { self.set_step(vertex_array, binding, stream.step) };
        }
        for (binding, a) in join_streams(streams) {
            // SAFETY: the caller's contract.
            unsafe { set_attribute(gl, vertex_array, a.location, binding, a.offset, a.format) };
        }
    }
}

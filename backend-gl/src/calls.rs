//! The entry points that glow lacks or wraps too narrowly, and those of every draw, which its
//! wrappers would slow.

use std::ffi::{CStr, c_char, c_void};

use lockstride_core::Result;
use lockstride_core::driver::no_driver;

pub(crate) type Loader<'a> = &'a dyn Fn(&CStr) -> *const c_void;
type DebugProc = unsafe extern "system" fn(u32, u32, u32, u32, i32, *const c_char, *mut c_void);

macro_rules! calls {
    ($($field:ident = $name:literal($($arg:ty),*) $(-> $out:ty)?;)*) => {
        pub(crate) struct Calls {
            $(pub(crate) $field: unsafe extern "system" fn($($arg),*) $(-> $out)?,)*
        }

        impl Calls {
            /// # Safety
            ///
            /// `loader` gives the address of the OpenGL function that it is asked for, or null.
            pub(crate) unsafe fn load(loader: Loader<'_>) -> Result<Self> {
                Ok(Self {$($field: {
                    type Call = Option<unsafe extern "system" fn($($arg),*) $(-> $out)?>;
                    // SAFETY: the function has this signature, and null becomes `None`.
                    let call = unsafe { std::mem::transmute::<*const c_void, Call>(loader($name)) };
                    call.ok_or_else(|| no_driver(format_args!("the driver lacks {:?}", $name)))?
                },)*})
            }
        }
    };
}

// A `usize` in place of a pointer is an offset into a bound buffer.
calls! {
    bind_buffer_range = c"glBindBufferRange"(u32, u32, u32, isize, isize);
    bind_texture_unit = c"glBindTextureUnit"(u32, u32);
    clear_named_buffer_sub_data = c"glClearNamedBufferSubData"(u32, u32, isize, isize, u32, u32, *const c_void);
    clear_tex_image = c"glClearTexImage"(u32, i32, u32, u32, *const c_void);
    clip_control = c"glClipControl"(u32, u32);
    compressed_texture_sub_image_2d = c"glCompressedTextureSubImage2D"(u32, i32, i32, i32, i32, i32, u32, i32, usize);
    compressed_texture_sub_image_3d = c"glCompressedTextureSubImage3D"(u32, i32, i32, i32, i32, i32, i32, i32, u32, i32, usize);
    copy_named_buffer_sub_data = c"glCopyNamedBufferSubData"(u32, u32, isize, isize, isize);
    create_buffers = c"glCreateBuffers"(i32, *mut u32);
    create_queries = c"glCreateQueries"(u32, i32, *mut u32);
    create_samplers = c"glCreateSamplers"(i32, *mut u32);
    debug_message_callback = c"glDebugMessageCallback"(Option<DebugProc>, *const c_void);
    delete_buffers = c"glDeleteBuffers"(i32, *const u32);
    draw_elements_base_vertex = c"glDrawElementsBaseVertex"(u32, i32, u32, usize, i32);
    get_compressed_texture_sub_image = c"glGetCompressedTextureSubImage"(u32, i32, i32, i32, i32, i32, i32, i32, i32, usize);
    get_graphics_reset_status = c"glGetGraphicsResetStatus"() -> u32;
    get_query_buffer_object_u64 = c"glGetQueryBufferObjectui64v"(u32, u32, u32, isize);
    get_texture_sub_image = c"glGetTextureSubImage"(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, i32, usize);
    invalidate_named_framebuffer_data = c"glInvalidateNamedFramebufferData"(u32, i32, *const u32);
    map_named_buffer_range = c"glMapNamedBufferRange"(u32, isize, isize, u32) -> *mut u8;
    multi_draw_arrays = c"glMultiDrawArrays"(u32, *const i32, *const i32, i32);
    multi_draw_arrays_indirect = c"glMultiDrawArraysIndirect"(u32, usize, i32, i32);
    multi_draw_elements_base_vertex = c"glMultiDrawElementsBaseVertex"(u32, *const i32, u32, *const usize, i32, *const i32);
    multi_draw_elements_indirect = c"glMultiDrawElementsIndirect"(u32, u32, usize, i32, i32);
    named_buffer_storage = c"glNamedBufferStorage"(u32, isize, *const u8, u32);
    point_parameter = c"glPointParameteri"(u32, i32);
    provoking_vertex = c"glProvokingVertex"(u32);
    texture_storage_2d_multisample = c"glTextureStorage2DMultisample"(u32, i32, u32, i32, i32, u8);
    texture_view = c"glTextureView"(u32, u32, u32, u32, u32, u32, u32, u32);
    vertex_array_element_buffer = c"glVertexArrayElementBuffer"(u32, u32);
    vertex_array_vertex_buffer = c"glVertexArrayVertexBuffer"(u32, u32, u32, isize, i32);
    vertex_array_vertex_buffers = c"glVertexArrayVertexBuffers"(u32, u32, i32, *const u32, *const isize, *const i32);
}

pub(crate) type PolygonOffsetClamp = unsafe extern "system" fn(f32, f32, f32);

/// OpenGL 4.6 has it, and before that either of two extensions.
///
/// # Safety
///
/// As for [`Calls::load`].
pub(crate) unsafe fn polygon_offset_clamp(
    loader: Loader<'_>,
    has: impl Fn(&str) -> bool,
) -> Option<PolygonOffsetClamp> {
    let names = [
        ("GL_ARB_polygon_offset_clamp", c"glPolygonOffsetClamp"),
        ("GL_EXT_polygon_offset_clamp", c"glPolygonOffsetClampEXT"),
    ];
    let (_, name) = names.into_iter().find(|(extension, _)| has(extension))?;
    // SAFETY: the function has this signature, and null becomes `None`.
    unsafe { std::mem::transmute::<*const c_void, Option<PolygonOffsetClamp>>(loader(name)) }
}

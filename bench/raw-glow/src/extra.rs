//! The entry points that glow does not wrap.

use std::{ffi::c_void, mem};

macro_rules! entry_points {
    ($($field:ident = $name:literal ($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Extra {
            $(pub $field: unsafe extern "system" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Extra {
            pub unsafe fn load(context: &egl::Context) -> Self {
                Self { $($field: function(context, $name),)* }
            }
        }
    };
}

entry_points! {
    map_buffer = "glMapNamedBufferRange"(u32, isize, isize, u32) -> *mut u8;
    read_buffer = "glGetNamedBufferSubData"(u32, isize, isize, *mut u8);
    read_texture = "glGetTextureImage"(u32, i32, u32, u32, i32, *mut u8);
    multi_draw = "glMultiDrawElements"(u32, *const i32, u32, *const usize, i32);
    multi_draw_indirect = "glMultiDrawElementsIndirect"(u32, u32, usize, i32, i32);
}

unsafe fn function<F>(context: &egl::Context, name: &str) -> F {
    let address: *const c_void = context.load(name);
    assert!(!address.is_null(), "the driver has no {name}");
    mem::transmute_copy(&address)
}

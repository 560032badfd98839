//! Text to and from debugging tools.

use std::ffi::{c_char, c_void};

use lockstride_core::Messages;

/// Text as long as every driver takes for a label or a scope.
pub(crate) fn shorten(text: &str) -> &str {
    &text[..text.floor_char_boundary(255)]
}

/// The debug callback.
///
/// # Safety
///
/// It was installed with a pointer to live `Messages`.
pub(crate) unsafe extern "system" fn on_message(
    _: u32,
    ty: u32,
    _: u32,
    severity: u32,
    len: i32,
    text: *const c_char,
    messages: *mut c_void,
) {
    let level = match (ty, severity) {
        (glow::DEBUG_TYPE_PUSH_GROUP | glow::DEBUG_TYPE_POP_GROUP, _) => return,
        (glow::DEBUG_TYPE_ERROR | glow::DEBUG_TYPE_UNDEFINED_BEHAVIOR, _) => log::Level::Error,
        (_, glow::DEBUG_SEVERITY_NOTIFICATION) => log::Level::Debug,
        _ => log::Level::Warn,
    };
    // SAFETY: OpenGL passes `len` bytes, and the pointer that it was given.
    let (messages, text) = unsafe {
        (
            &*messages.cast::<Messages>(),
            std::slice::from_raw_parts(text.cast(), len.max(0) as usize),
        )
    };
    messages.send(level, &String::from_utf8_lossy(text));
}

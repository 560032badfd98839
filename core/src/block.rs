//! Rust values that shaders read as blocks or `push` data.

use crate::shader::Type;

/// A type whose members a shader reads. Derive it.
///
/// # Safety
///
/// Every scalar that `TYPE` describes lies inside `Self` and is initialised in every value.
pub unsafe trait Block: Sized + 'static {
    /// The layout of `Self`, without its padding fields.
    const TYPE: Type<'static>;
}

// SAFETY: it describes no bytes.
unsafe impl Block for () {
    const TYPE: Type<'static> = Type::Struct { name: "()", size: 0, members: &[] };
}

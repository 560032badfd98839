//! How the bytes of a vertex buffer become shader inputs.

#[doc(hidden)]
pub mod builder;
mod check;
mod field;
mod format;
mod layout;
mod streams;

use builder::{Columns, LayoutBuilder};
pub use check::{LayoutError, MAX_ATTRIBUTES};
pub use field::VertexField;
pub use format::{Component, Conversion, GlCall, GlFormat, VertexFormat};
pub use layout::{Attribute, Layout, Step, join_streams};
pub use streams::{Dynamic, Streams};

/// A type whose fields a vertex shader can read. Derive it.
///
/// Every [`VertexField`], such as `[f32; 3]`, is also a stream by itself, with no name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a vertex type",
    note = "add `#[derive(Vertex)]` to a struct, or use a bare value such as `[f32; 3]`"
)]
pub trait Vertex: Sized {
    /// Where each attribute lies. The stride is `size_of::<Self>()`.
    const LAYOUT: Layout<'static>;
}

#[diagnostic::do_not_recommend]
impl<T: VertexField> Vertex for T {
    const LAYOUT: Layout<'static> = LayoutBuilder::<4>::layout(
        &const {
            let name = if T::COLUMNS == 1 { T::FORMAT.name() } else { "matrix" };
            let mut builder = LayoutBuilder::new::<T>(name, Step::Vertex);
            builder.push("", 0, None, Columns::of::<T>());
            builder
        },
    );
}

/// Makes any vertex type advance by instance: `PerInstance<[f32; 3]>`, `PerInstance<Mat4>`.
///
/// A struct of your own can say so itself, with `#[vertex(instance)]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct PerInstance<V>(pub V);

#[diagnostic::do_not_recommend]
impl<V: Vertex> Vertex for PerInstance<V> {
    const LAYOUT: Layout<'static> = V::LAYOUT.per_instance();
}

// SAFETY: it is `repr(transparent)` over `V`, and adds no invariant.
unsafe impl<V: bytemuck::Zeroable> bytemuck::Zeroable for PerInstance<V> {}
// SAFETY: as above.
unsafe impl<V: bytemuck::Pod> bytemuck::Pod for PerInstance<V> {}
// SAFETY: as above.
unsafe impl<V> bytemuck::TransparentWrapper<V> for PerInstance<V> {}

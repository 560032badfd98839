//! What was dropped, on any thread, and waits for a context to delete it.

use std::num::NonZeroU32;
use std::sync::Mutex;

use glow::HasContext;
use lockstride_core::driver::lock;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Buffer,
    MappedBuffer,
    Texture,
    BorrowedTexture,
    Sampler,
    Program,
    VertexArray,
}

impl Kind {
    /// # Safety
    ///
    /// A context that has the object is current, and nothing names the object any more.
    #[inline]
    pub(crate) unsafe fn delete(self, gl: &glow::Context, name: NonZeroU32) {
        // SAFETY: the caller's contract.
        unsafe {
            match self {
                Self::Buffer | Self::MappedBuffer => gl.delete_buffer(glow::NativeBuffer(name)),
                Self::Texture => gl.delete_texture(glow::NativeTexture(name)),
                Self::BorrowedTexture => {}
                Self::Sampler => gl.delete_sampler(glow::NativeSampler(name)),
                Self::Program => gl.delete_program(glow::NativeProgram(name)),
                Self::VertexArray => gl.delete_vertex_array(glow::NativeVertexArray(name)),
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Trash(Mutex<Vec<(Kind, NonZeroU32)>>);

impl Trash {
    #[inline]
    pub(crate) fn push(&self, kind: Kind, name: NonZeroU32) {
        lock(&self.0).push((kind, name));
    }

    pub(crate) fn empty_into(&self, dropped: &mut Vec<(Kind, NonZeroU32)>) {
        dropped.append(&mut lock(&self.0));
    }

    /// Deletes the mapped buffers, which need not wait for the device's thread.
    ///
    /// # Safety
    ///
    /// A context is current.
    pub(crate) unsafe fn delete_mapped(&self, gl: &glow::Context) {
        let is_mapped = |&mut (kind, _): &mut _| kind == Kind::MappedBuffer;
        let mapped = Vec::from_iter(lock(&self.0).extract_if(.., is_mapped));
        // SAFETY: the caller's contract. The core drops them once the GPU has finished.
        mapped.into_iter().for_each(|(kind, name)| unsafe { kind.delete(gl, name) });
    }
}

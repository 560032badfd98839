//! The handles of buffers, textures and samplers.

mod attachment;
mod buffer;
mod create;
mod data;
mod index;
mod sampler;
mod texture;

pub use attachment::Attachment;
pub use buffer::{Buffer, BufferDesc};
pub(crate) use data::{Bytes, Slice, bytes_of, element_size};
pub use data::{Data, Transient, Upload};
pub use index::{IndexBuffer, Indices};
pub use sampler::Sampler;
pub use texture::Texture;

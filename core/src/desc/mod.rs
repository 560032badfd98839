//! Plain values that describe devices, resources and pipelines.

/// Has a type compare and hash by its `key`, which turns floats into their bits.
macro_rules! by_key {
    ($ty:ty) => {
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.key() == other.key()
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::hash::Hash::hash(&self.key(), state);
            }
        }
    };
}

mod device;
mod formats;
mod info;
mod messages;
mod pipeline;
mod sampler;
mod state;
mod texture;

pub use device::{DeviceDesc, Validation};
pub use formats::{MAX_COLOR_TARGETS, TargetFormats};
pub use info::{Adapter, AdapterKind, Api, Capabilities, DeviceInfo, FormatSupport, Limits};
pub(crate) use messages::DeliverOnDrop;
pub use messages::Messages;
pub use pipeline::{MAX_GROUPS, MAX_STREAMS, PipelineDesc, Value};
pub use sampler::{Border, Filter, SamplerDesc, ShortLabel, Wrap};
pub use state::{
    Blend, BlendOp, Channels, Compare, Cull, Depth, DepthBias, Equation, Factor, PipelineState,
    Stencil, StencilFace, StencilOp, Topology, Winding,
};
pub use texture::{Aspect, Load, Rect, Region, TextureDesc, Usage, View};
pub(crate) use texture::{check_layers, packed_bytes};

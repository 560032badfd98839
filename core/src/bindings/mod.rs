//! Structs of resources, the types of their fields, and the groups made of them.

mod dynamic;
mod entries;
mod fields;
mod group;
mod layout;
mod resolve;
mod traits;

pub use dynamic::{Bindable, DynamicBindings};
pub use entries::Entries;
pub use fields::{
    Image2D, Image2DArray, Image3D, ImageCube, ImageCubeArray, Sample, Sampler2D, Sampler2DArray,
    Sampler2DMs, Sampler3D, SamplerCube, SamplerCubeArray, Shadow, Storage, StorageMut, Texel,
    Uniform, texel,
};
pub use group::Group;
pub(crate) use group::RawGroup;
pub(crate) use layout::{Layouts, Reflected, SetLayout, check_bound, check_stages};
pub(crate) use resolve::resolve;
pub use traits::{Bindings, Resource};

//! What encoders must know of a pipeline.

use std::sync::Arc;

use super::input::StreamShape;
use super::push::PushPlan;
use crate::bindings::{Reflected, SetLayout};
use crate::desc::TargetFormats;
use crate::error::Label;
use crate::resource::Buffer;
use crate::store::Owned;
use crate::sync::Accesses;

/// It never changes once it is made.
#[derive(Debug)]
pub(crate) struct RawPipeline {
    pub(crate) owned: Owned,
    pub(crate) kind: Kind,
    pub(crate) sets: Vec<Set>,
    /// Empty, unless its groups have more fields than a device can bind. Then these layouts have only
    /// the fields that it uses, and each group is bound as one for a single use.
    pub(crate) narrowed: Vec<Arc<SetLayout>>,
    /// One bit for each set that the code reads.
    pub(crate) used_sets: u8,
    pub(crate) accesses: Arc<Accesses>,
    /// The fields of the dynamic group, if it has one.
    pub(crate) reflected: Option<Arc<Reflected>>,
    pub(crate) push: PushPlan,
    pub(crate) streams: Vec<StreamShape>,
    pub(crate) defaults: Option<Buffer<[u32; 4]>>,
    pub(crate) closes_loop: bool,
    pub(crate) restarts: bool,
    pub(crate) reads_base_vertex: bool,
    pub(crate) reads_draw_id: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// With the formats that it draws to.
    Graphics(TargetFormats),
    /// With the size of a workgroup.
    Compute([u32; 3]),
}

/// A group's place in a pipeline.
#[derive(Debug)]
pub(crate) struct Set {
    /// The layout's id, which binding reads without following a pointer.
    pub(crate) id: u64,
    pub(crate) layout: Arc<SetLayout>,
    /// That of the group's type.
    pub(crate) name: &'static str,
}

impl RawPipeline {
    #[inline(always)]
    pub(crate) fn label(&self) -> &Label {
        self.owned.label()
    }
}

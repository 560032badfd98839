//! How a `push` value becomes the shader's block.

use lockstride_types::DynamicBlock;
use lockstride_types::matching::PushCopy;
use lockstride_types::shader::Push;

#[derive(Debug)]
pub(crate) struct PushPlan {
    /// The size of the block.
    pub(crate) size: u32,
    pub(crate) route: PushRoute,
    /// The route again, if the block is the whole Rust value byte for byte, so one test finds both.
    pub(crate) verbatim: Option<PushRoute>,
    pub(crate) copies: Vec<PushCopy>,
    /// The block before the copies: the initialisers of uniforms, and zeros.
    pub(crate) initial: Box<[u8]>,
    /// The same block for users to fill, if no Rust type feeds it.
    pub(crate) dynamic: Option<DynamicBlock>,
}

/// How the block reaches the GPU.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PushRoute {
    /// In the command list.
    Inline,
    /// In mapped memory.
    Mapped { align: u16 },
}

impl PushPlan {
    pub(super) fn new(
        block: &Push<'_>,
        copies: Vec<PushCopy>,
        value_size: usize,
        route: PushRoute,
        dynamic: Option<DynamicBlock>,
    ) -> Self {
        let whole = PushCopy { from: 0, to: 0, len: value_size as u32 };
        let verbatim = copies == [whole]
            && block.size == Self::verbatim_size(value_size)
            && block.initial.is_empty();
        let mut initial = block.initial.to_vec();
        initial.resize(block.size as usize, 0);
        Self {
            size: block.size,
            route,
            verbatim: verbatim.then_some(route),
            copies,
            initial: initial.into(),
            dynamic,
        }
    }

    /// The size of a verbatim block. On the draw path it is a constant.
    #[inline(always)]
    pub(crate) const fn verbatim_size(value_size: usize) -> u32 {
        value_size.next_multiple_of(16) as u32
    }
}

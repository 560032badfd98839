//! Finding out that the driver failed in the middle of a list.
//!
//! Any call may run out of memory, and only `glGetError` tells. It stalls a threaded driver, but
//! errors wait until they are asked for, so steady frames seldom ask.

use lockstride_core::driver::{List, Op};
use lockstride_core::{Error, Result};

use crate::gpu::Gpu;

/// The most lists from one look at the errors to the next.
const LISTS_PER_LOOK: u32 = 64;

#[derive(Default)]
pub(super) struct Errors {
    /// The lists since the last look.
    unchecked: u32,
}

impl Errors {
    /// Looks for errors after `list`, if that is due.
    ///
    /// # Safety
    ///
    /// The context is current.
    pub(super) unsafe fn check(&mut self, gpu: &Gpu, list: &List, new_targets: bool) -> Result<()> {
        // Drivers put off allocating until the first use.
        let allocates = || list.ops.iter().any(|op| matches!(op, Op::InitTexture { .. }));
        self.unchecked += 1;
        if !(list.reads_back || new_targets || self.unchecked >= LISTS_PER_LOOK || allocates()) {
            return Ok(());
        }
        let lists = std::mem::take(&mut self.unchecked);
        // SAFETY: the context is current.
        unsafe { gpu.check_allocations() }.map_err(|error| {
            let when = match lists {
                1 => "this submission".into(),
                _ => format!("the last {lists} submissions"),
            };
            Error::new(error.kind(), format_args!("{error}, and left out some work of {when}"))
        })
    }
}

//! Runs of draws as multi-draws, whose arguments OpenGL wants in arrays of their own.

use std::slice::Iter;

use lockstride_core::IndexType;
use lockstride_core::driver::{Command, Run};

use crate::convert;
use crate::gpu::Gpu;

/// Batches keep the arguments in the cache, here and in the driver.
const BATCH: usize = 1024;

/// The arrays, kept for their capacity.
#[derive(Default)]
pub(super) struct MultiDraw {
    counts: Vec<i32>,
    firsts: Vec<i32>,
    offsets: Vec<usize>,
}

impl MultiDraw {
    /// Draws the run that `commands` start with, and returns the others.
    ///
    /// # Safety
    ///
    /// The context is current, and the run is of checked draws of one instance.
    #[inline(never)]
    pub(super) unsafe fn draw<'a>(
        &mut self,
        gpu: &Gpu,
        mode: u32,
        ty: Option<IndexType>,
        commands: Iter<'a, Command>,
    ) -> Iter<'a, Command> {
        let ((run, rest), Self { counts, firsts, offsets }) = (Run::split(commands), self);
        counts.resize(BATCH, 0);
        firsts.resize(BATCH, 0);
        offsets.resize(BATCH, 0);
        for batch in run.batches(BATCH) {
            let calls = batch.calls().zip(&mut *counts).zip(&mut *firsts).zip(&mut *offsets);
            for (((call, count), first), offset) in calls {
                *count = call.count as i32;
                match ty {
                    Some(ty) => {
                        (*first, *offset) = (call.base_vertex, (call.first * ty.size()) as usize)
                    }
                    None => *first = call.first as i32,
                }
            }
            let (counts, firsts, offsets) = (counts.as_ptr(), firsts.as_ptr(), offsets.as_ptr());
            let (calls, draws) = (&gpu.calls, batch.calls().len() as i32);
            // SAFETY: the caller's contract. Each array holds `draws` values.
            unsafe {
                match ty.map(convert::index_type) {
                    Some(ty) => (calls.multi_draw_elements_base_vertex)(
                        mode, counts, ty, offsets, draws, firsts,
                    ),
                    None => (calls.multi_draw_arrays)(mode, firsts, counts, draws),
                }
            }
        }
        rest
    }
}

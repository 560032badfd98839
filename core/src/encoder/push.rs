//! Copying `push` data to where the GPU reads it.

use std::ptr;

use lockstride_types::{DynamicBlock, PushData, Result};

use super::recording::Recording;
use crate::driver::{BufferRange, Command};
use crate::error::{cold, error};
use crate::pipeline::{PushPlan, PushRoute, RawPipeline};

/// # Safety
///
/// `pipeline` was made for `T`.
#[inline(always)]
pub(super) unsafe fn record_push<T: PushData>(
    recording: &mut Recording,
    pipeline: &RawPipeline,
    value: &T,
) -> Result<()> {
    if let Some(block) = T::as_dynamic(value) {
        return push_block(recording, pipeline, block);
    }
    let (plan, from) = (&pipeline.push, ptr::from_ref(value).cast::<u8>());
    let (size, copy) = (PushPlan::verbatim_size(size_of::<T>()), |to| {
        // SAFETY: a verbatim plan covers all of `T`, and lies inside the block.
        unsafe { ptr::copy_nonoverlapping(from, to, size_of::<T>()) }
    });
    // SAFETY: the plan reads only what `Block` promises to be initialised.
    unsafe {
        match plan.verbatim {
            Some(PushRoute::Inline) => push_with(recording, PushRoute::Inline, size, copy),
            Some(mapped) => push_with(recording, mapped, size, copy),
            None => push_pieces(recording, plan, from),
        }
    }
}

#[inline]
fn push_block(
    recording: &mut Recording,
    pipeline: &RawPipeline,
    block: &DynamicBlock,
) -> Result<()> {
    let (plan, bytes) = (&pipeline.push, block.bytes());
    if !plan.dynamic.as_ref().is_some_and(|own| own.is_like(block)) {
        let label = pipeline.label();
        return Err(cold(|| {
            error!(
                Mismatch,
                "the `push` data was made for a program with other uniforms than those of {label}: \
                 start from its own `Pipeline::push_data`"
            )
        }));
    }
    if bytes.is_empty() {
        return Ok(());
    }
    // SAFETY: it writes as many bytes as it asks room for.
    unsafe {
        push_with(recording, plan.route, bytes.len() as u32, |to| {
            ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len());
        })
    }
}

/// # Safety
///
/// `from` points to the value that `plan` was made for.
unsafe fn push_pieces(recording: &mut Recording, plan: &PushPlan, from: *const u8) -> Result<()> {
    if plan.size == 0 {
        return Ok(());
    }
    // SAFETY: the matcher keeps each piece inside the value and inside the block.
    unsafe {
        push_with(recording, plan.route, plan.size, |to| {
            ptr::copy_nonoverlapping(plan.initial.as_ptr(), to, plan.size as usize);
            for piece in &plan.copies {
                let (from, to) = (from.add(piece.from as usize), to.add(piece.to as usize));
                ptr::copy_nonoverlapping(from, to, piece.len as usize);
            }
        })
    }
}

/// # Safety
///
/// `write` writes only initialised bytes, within `size` of its pointer.
#[inline(always)]
unsafe fn push_with(
    recording: &mut Recording,
    route: PushRoute,
    size: u32,
    write: impl FnOnce(*mut u8),
) -> Result<()> {
    if let PushRoute::Mapped { align } = route {
        let (BufferRange { buffer, offset, .. }, memory) = recording.reserve(size, align.into())?;
        write(memory);
        recording.command(Command::PushFrom { size: size as u16, offset, buffer });
    } else {
        let list = recording.list_mut();
        let offset = list.push_len;
        list.push_len += size as usize;
        if list.push_len > list.push.len() {
            list.grow_push();
        }
        // SAFETY: the block's bytes exist, as just ensured.
        write(unsafe { list.push.as_mut_ptr().add(offset) });
        recording.command(Command::Push { size: size as u8, offset });
    }
    Ok(())
}

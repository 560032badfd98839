//! A steady frame takes nothing from the heap. What a driver allocates in C is its own affair.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(a_steady_frame_allocates_nothing);

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does all the work, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

fn allocations_in(work: impl FnOnce() -> Result<()>) -> Result<u64> {
    let before = ALLOCATIONS.get();
    work().map(|()| ALLOCATIONS.get() - before)
}

fn a_steady_frame_allocates_nothing(device: &Device) -> Outcome {
    let (flat, tinted) =
        (device.pipeline(Flat, &rgba8_desc())?, device.pipeline(Tinted, &rgba8_desc())?);
    let (blit, plot) =
        (device.pipeline(Textured, &rgba8_desc())?, device.pipeline(Plot, &row_desc())?);
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let (scene, screen) = (rgba8_target(device, [2, 2])?, rgba8_target(device, [2, 2])?);
    let (row, color) = (row_target(device)?, device.buffer(&[RED])?);
    let (terms, sums) = (device.buffer(&[0; 4])?, device.buffer(&[0; 4])?);
    let (vertices, indices) = (sums.cast::<Number>()?, device.buffer(&[0_u8, 1, 2])?);
    let (tint, source) = (device.group(&Tint::new(&color))?, Source::nearest(device, &scene)?);

    let frame = || -> Result<()> {
        let mut encoder = device.encoder();
        encoder.push_scope("frame")?;
        encoder.write_buffer(&color, &[GREEN])?;
        encoder.write_texture(&row, &[0_u32; 8])?;
        encoder
            .compute(&accumulate)?
            .group_once(&Operands::new(&terms, &sums))?
            .dispatch([4, 1, 1])?;
        let mut pass = encoder.render(scene.clear(BLACK))?;
        for _ in 0..10 {
            Quad::new(RED).draw(pass.bind(&flat)?.scissor(Rect::new([0, 0], [1, 1])))?;
            let mut bound = pass.bind(&tinted)?;
            let transient = Tint { tint: Uniform::transient(bound.transient(&[BLUE])?) };
            bound
                .group_once(&transient)?
                .draw(Draw::count(3))?
                .group(&tint)?
                .draw(Draw::count(3))?;
        }
        drop(pass);
        encoder.render(screen.keep())?.bind(&blit)?.group_once(&source)?.draw(Draw::count(3))?;
        let mut pass = encoder.render(row.keep())?;
        let mut bound = pass.bind(&plot)?;
        let transient = bound.transient(&numbers([1, 2]))?;
        bound.draw(transient)?.draw(Draw::indexed(&vertices.slice(1..)?, &indices))?;
        bound.draw_many(&vertices, [Part::new(0..1), Part::new(2..4)])?;
        bound.draw_many(Draw::indexed(&vertices, &indices), [Part::new(0..1), Part::new(1..3)])?;
        drop(pass);
        device.submit(encoder)?;
        // How many frames are in flight would otherwise vary, and each has its own lists.
        device.wait()
    };
    assert!(allocations_in(frame)? > 0, "the allocator counts");
    // What held the first uploads would otherwise be freed in the middle of the run.
    device.trim();
    (0..4).try_for_each(|_| frame())?;
    assert_eq!(allocations_in(|| (0..100).try_for_each(|_| frame()))?, 0);
    assert_result_eq!(
        read_texture::<[u8; 4]>(device, device.encoder(), &screen)?,
        [rgba8(GREEN); 4]
    );
    Ok(())
}

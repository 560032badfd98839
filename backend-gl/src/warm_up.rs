//! Having a driver finish compiling on a compiler's thread, and not in the first frame that draws.
//!
//! Linking leaves out what depends on the targets, the vertex formats and the state, and may go on in
//! the background. A draw settles both. This one reads a count of zero from a buffer: the driver
//! cannot tell that it is empty, and no shader runs without its resources.
//!
//! Every `unsafe fn` here needs a context to be current whose state nothing relies on.

use glow::{HasContext, NativeBuffer};
use lockstride_core::driver::PipelineInfo;
use lockstride_core::{PipelineState, TargetFormats, TextureDesc};

use crate::convert;
use crate::framebuffer::attachment;
use crate::gpu::Gpu;
use crate::pipeline::Pipeline;
use crate::state::Shadow;

/// It only saves time later, so whatever fails is left out.
pub(crate) unsafe fn warm_up(gpu: &Gpu, pipeline: &Pipeline, info: &PipelineInfo<'_>) {
    // llvmpipe compiles for each context anew.
    if gpu.is_llvmpipe {
        return;
    }
    // SAFETY: the caller's contract. The zeros cover the arguments of a draw or a dispatch.
    unsafe {
        let Ok(zeros) = gpu.create_named_buffer() else { return };
        gpu.named_buffer_data_u8_slice(zeros, &[0; 4096], glow::STATIC_DRAW);
        if gpu.check_allocations().is_ok() {
            gpu.use_program(pipeline.program());
            if let Some((graphics, state)) = info.graphics.as_ref().zip(pipeline.state.as_ref()) {
                with_targets(gpu, graphics.formats, || draw(gpu, pipeline, state, zeros));
            } else {
                gpu.bind_buffer(glow::DISPATCH_INDIRECT_BUFFER, Some(zeros));
                gpu.dispatch_compute_indirect(0);
            }
            gpu.use_program(None);
        }
        gpu.delete_buffer(zeros);
        let _ = gpu.check_allocations();
    }
}

unsafe fn draw(gpu: &Gpu, pipeline: &Pipeline, state: &PipelineState, zeros: NativeBuffer) {
    // SAFETY: the caller's contract, and it draws nothing.
    unsafe {
        let Some(array) = pipeline.bind_new_array(gpu) else { return };
        for (binding, stride) in (0..).zip(pipeline.strides) {
            gpu.vertex_array_vertex_buffer(array, binding, Some(zeros), 0, stride);
        }
        let mut shadow = Shadow::UNKNOWN;
        shadow.restore(gpu);
        shadow.apply(gpu, state);
        shadow.set_clip_distances(gpu, pipeline.clip_distances);
        gpu.viewport(0, 0, 1, 1);
        gpu.scissor(0, 0, 1, 1);
        gpu.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(zeros));
        (gpu.calls.multi_draw_arrays_indirect)(pipeline.mode, 0, 1, 0);
        gpu.delete_vertex_array(array);
    }
}

/// Runs `draw` with targets of one pixel.
unsafe fn with_targets(gpu: &Gpu, formats: &TargetFormats, draw: impl FnOnce()) {
    let samples = if formats.samples() > 1 { formats.samples() as i32 } else { 0 };
    // SAFETY: the caller's contract. The core checked that each format can be drawn to.
    unsafe {
        let Ok(framebuffer) = gpu.create_framebuffer() else { return };
        gpu.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        let (mut colors, mut targets) = (Vec::new(), Vec::new());
        for (index, format) in (0..).zip(formats.colors().chain(formats.depth())) {
            let Ok(target) = gpu.create_renderbuffer() else { break };
            let (kind, internal) = (glow::RENDERBUFFER, convert::format(format).internal);
            let point = attachment(index, TextureDesc::target(format, [1; 2]).view().aspect);
            gpu.bind_renderbuffer(kind, Some(target));
            gpu.renderbuffer_storage_multisample(kind, samples, internal, 1, 1);
            gpu.framebuffer_renderbuffer(glow::FRAMEBUFFER, point, kind, Some(target));
            colors.extend(format.is_color().then_some(point));
            targets.push(target);
        }
        gpu.draw_buffers(&colors);
        if gpu.check_framebuffer_status(glow::FRAMEBUFFER) == glow::FRAMEBUFFER_COMPLETE {
            draw();
        }
        gpu.delete_framebuffer(framebuffer);
        targets.into_iter().for_each(|target| gpu.delete_renderbuffer(target));
    }
}

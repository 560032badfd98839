//! A shadow of the context's fixed-function state, so that only differences cost a call.
//!
//! Every `unsafe fn` here needs the context to be current.

use glow::HasContext;
use lockstride_core::*;

use crate::convert;
use crate::gpu::Gpu;

/// The fewest that OpenGL has, and the most that Vulkan promises.
const CLIP_DISTANCES: u32 = 8;

pub(crate) struct Shadow {
    /// `None` when other code may have changed anything.
    state: Option<PipelineState>,
    stencil_reference: u8,
    clip_distances: u32,
    /// Whether any work came after the last memory barrier.
    needs_barrier: bool,
}

impl Shadow {
    pub(crate) const UNKNOWN: Self = Self {
        state: None,
        stencil_reference: 0,
        clip_distances: CLIP_DISTANCES,
        needs_barrier: true,
    };

    /// Has the next barrier count.
    pub(crate) fn note_work(&mut self) {
        self.needs_barrier = true;
    }

    /// Orders what shaders store against all other work, before and after.
    pub(crate) unsafe fn barrier(&mut self, gpu: &Gpu) {
        if std::mem::take(&mut self.needs_barrier) {
            // SAFETY: the context is current.
            unsafe { gpu.memory_barrier(glow::ALL_BARRIER_BITS) }
        }
    }

    /// Sets all state again, if other code may have changed it.
    pub(crate) unsafe fn restore(&mut self, gpu: &Gpu) {
        if self.state.is_none() {
            // SAFETY: the context is current.
            unsafe {
                set_conventions(gpu);
                // Any of them may be on, and none is known to be.
                self.set_clip_distances(gpu, 0);
                self.apply(gpu, &PipelineState::default());
            }
        }
    }

    /// Lifts the write masks, which clears obey.
    pub(crate) unsafe fn unmask(&mut self, gpu: &Gpu, colors: usize, depth_stencil: bool) {
        let mut state = self.state.unwrap_or_default();
        state.write_mask[..colors].fill(Channels::all());
        if depth_stencil {
            (state.depth.write, state.stencil.write_mask) = (true, 0xFF);
        }
        // SAFETY: the context is current.
        unsafe { self.apply(gpu, &state) }
    }

    pub(crate) unsafe fn set_stencil_reference(&mut self, gpu: &Gpu, reference: u8) {
        if std::mem::replace(&mut self.stencil_reference, reference) != reference {
            // SAFETY: the context is current.
            unsafe { set_stencil(gpu, &self.state.unwrap_or_default().stencil, reference) }
        }
    }

    /// Vulkan clips by every distance that a shader declares. OpenGL must be told.
    pub(crate) unsafe fn set_clip_distances(&mut self, gpu: &Gpu, count: u32) {
        let old = std::mem::replace(&mut self.clip_distances, count);
        for index in old.min(count)..old.max(count) {
            // SAFETY: the context is current, and the program linked with this many.
            unsafe { switch(gpu, glow::CLIP_DISTANCE0 + index, index < count) }
        }
    }

    pub(crate) unsafe fn apply(&mut self, gpu: &Gpu, new: &PipelineState) {
        let old = self.state.as_ref();
        if old == Some(new) {
            return;
        }
        macro_rules! changed {
            ($($field:tt)+) => { old.is_none_or(|old| old.$($field)+ != new.$($field)+) };
        }
        // SAFETY: the context is current, and the core checked the state against the device.
        unsafe {
            if let (true, Topology::Patches(vertices)) = (changed!(topology), new.topology) {
                gpu.patch_parameter_i32(glow::PATCH_VERTICES, vertices as i32);
            }
            if changed!(primitive_restart) {
                switch(gpu, glow::PRIMITIVE_RESTART_FIXED_INDEX, new.primitive_restart);
            }
            if changed!(cull) {
                switch(gpu, glow::CULL_FACE, new.cull != Cull::None);
                gpu.cull_face(if new.cull == Cull::Front { glow::FRONT } else { glow::BACK });
            }
            if changed!(front) {
                // Shaders negate y, which reverses every triangle.
                gpu.front_face(if new.front == Winding::Clockwise { glow::CCW } else { glow::CW });
            }
            if changed!(wireframe) {
                gpu.polygon_mode(
                    glow::FRONT_AND_BACK,
                    if new.wireframe { glow::LINE } else { glow::FILL },
                );
            }
            if changed!(line_width) {
                gpu.line_width(new.line_width as f32);
            }
            if changed!(depth) {
                switch(gpu, glow::DEPTH_TEST, new.depth != Depth::OFF);
                gpu.depth_func(convert::compare(new.depth.compare));
                gpu.depth_mask(new.depth.write);
            }
            if changed!(depth_bias) {
                set_depth_bias(gpu, new.depth_bias);
            }
            if changed!(stencil) {
                set_stencil(gpu, &new.stencil, self.stencil_reference);
            }
            if changed!(alpha_to_coverage) {
                switch(gpu, glow::SAMPLE_ALPHA_TO_COVERAGE, new.alpha_to_coverage);
            }
            for target in 0..MAX_COLOR_TARGETS {
                if changed!(blend[target]) {
                    set_blend(gpu, target as u32, new.blend[target]);
                }
                if changed!(write_mask[target]) {
                    let [r, g, b, a] = [Channels::R, Channels::G, Channels::B, Channels::A]
                        .map(|c| new.write_mask[target].contains(c));
                    gpu.color_mask_draw_buffer(target as u32, r, g, b, a);
                }
            }
        }
        self.state = Some(*new);
    }
}

/// What makes OpenGL draw as Vulkan does, and what no pipeline ever changes.
///
/// Shaders negate y, so row 0 is the top, and viewports, scissors and copies need no flip.
unsafe fn set_conventions(gpu: &Gpu) {
    use glow::*;
    // SAFETY: the context is current.
    unsafe {
        (gpu.calls.clip_control)(LOWER_LEFT, ZERO_TO_ONE);
        (gpu.calls.provoking_vertex)(FIRST_VERTEX_CONVENTION);
        (gpu.calls.point_parameter)(POINT_SPRITE_COORD_ORIGIN, LOWER_LEFT as i32);
        gpu.depth_range_f32(0.0, 1.0);
        for on in [
            FRAMEBUFFER_SRGB,
            MULTISAMPLE,
            PROGRAM_POINT_SIZE,
            SCISSOR_TEST,
            TEXTURE_CUBE_MAP_SEAMLESS,
        ] {
            gpu.enable(on);
        }
        for off in [
            COLOR_LOGIC_OP,
            DEPTH_CLAMP,
            DITHER,
            LINE_SMOOTH,
            POLYGON_SMOOTH,
            PRIMITIVE_RESTART,
            RASTERIZER_DISCARD,
            SAMPLE_ALPHA_TO_ONE,
            SAMPLE_COVERAGE,
            SAMPLE_MASK,
            SAMPLE_SHADING,
        ] {
            gpu.disable(off);
        }
        gpu.pixel_store_i32(PACK_ALIGNMENT, 1);
        gpu.pixel_store_i32(UNPACK_ALIGNMENT, 1);
        for zero in [
            PACK_ROW_LENGTH,
            PACK_IMAGE_HEIGHT,
            PACK_SKIP_PIXELS,
            PACK_SKIP_ROWS,
            PACK_SKIP_IMAGES,
            PACK_SWAP_BYTES,
            UNPACK_ROW_LENGTH,
            UNPACK_IMAGE_HEIGHT,
            UNPACK_SKIP_PIXELS,
            UNPACK_SKIP_ROWS,
            UNPACK_SKIP_IMAGES,
            UNPACK_SWAP_BYTES,
        ] {
            gpu.pixel_store_i32(zero, 0);
        }
    }
}

unsafe fn switch(gpu: &Gpu, capability: u32, on: bool) {
    // SAFETY: the context is current.
    unsafe { if on { gpu.enable(capability) } else { gpu.disable(capability) } }
}

unsafe fn set_depth_bias(gpu: &Gpu, bias: DepthBias) {
    // SAFETY: the context is current.
    unsafe {
        for mode in [glow::POLYGON_OFFSET_FILL, glow::POLYGON_OFFSET_LINE] {
            switch(gpu, mode, bias != DepthBias::default());
        }
        match gpu.polygon_offset_clamp {
            Some(set) => set(bias.slope, bias.constant, bias.clamp),
            None => gpu.polygon_offset(bias.slope, bias.constant),
        }
    }
}

unsafe fn set_stencil(gpu: &Gpu, stencil: &Stencil, reference: u8) {
    // SAFETY: the context is current.
    unsafe {
        switch(gpu, glow::STENCIL_TEST, *stencil != Stencil::OFF);
        gpu.stencil_mask(stencil.write_mask.into());
        for (side, face) in [(glow::FRONT, stencil.front), (glow::BACK, stencil.back)] {
            let [fail, depth_fail, pass] =
                [face.fail, face.depth_fail, face.pass].map(convert::stencil_op);
            gpu.stencil_func_separate(
                side,
                convert::compare(face.compare),
                reference.into(),
                stencil.read_mask.into(),
            );
            gpu.stencil_op_separate(side, fail, depth_fail, pass);
        }
    }
}

unsafe fn set_blend(gpu: &Gpu, target: u32, blend: Option<Blend>) {
    // SAFETY: the context is current, and has eight draw buffers.
    unsafe {
        let Some(Blend { color, alpha }) = blend else {
            return gpu.disable_draw_buffer(glow::BLEND, target);
        };
        let [src, dst, src_alpha, dst_alpha] =
            [color.src, color.dst, alpha.src, alpha.dst].map(convert::factor);
        gpu.enable_draw_buffer(glow::BLEND, target);
        gpu.blend_func_separate_draw_buffer(target, src, dst, src_alpha, dst_alpha);
        gpu.blend_equation_separate_draw_buffer(
            target,
            convert::blend_op(color.op),
            convert::blend_op(alpha.op),
        );
    }
}

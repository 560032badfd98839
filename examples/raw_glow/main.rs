//! An engine on raw glow takes only the derive: `LAYOUT` configures its vertex array.

mod context;
#[path = "../raw_scene/mod.rs"]
mod raw_scene;

use std::process::ExitCode;

use bytemuck::cast_slice;
use glow::HasContext;
use lockstride::gl::VertexArraySetup;
use raw_scene::{CORNERS, INSTANCES, Result, STREAMS, placements};

fn main() -> ExitCode {
    raw_scene::run(render)
}

fn render(size: [u32; 2]) -> Result<Vec<u8>> {
    let context = context::Context::new()?;
    let [width, height] = size.map(|side| side as i32);
    let mut pixels = vec![0; (width * height * 4) as usize];

    // SAFETY: the context is current, and owns every object until it is dropped. The draw stays
    // inside the buffers, and `pixels` has the size of the read.
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(|name| context.function(name));

        // These lines are all that lockstride does here.
        let setup = VertexArraySetup::load(|name| context.function(name));
        let vertex_array = gl.create_named_vertex_array()?;
        setup.ok_or("no direct state access")?.configure(&gl, vertex_array, &STREAMS);

        let placements = placements(size);
        let data: [&[u8]; 2] = [cast_slice(&CORNERS), cast_slice(&placements)];
        for (binding, (bytes, layout)) in (0..).zip(data.into_iter().zip(STREAMS)) {
            let (buffer, stride) = (gl.create_named_buffer()?, layout.stride as i32);
            gl.named_buffer_storage(buffer, bytes.len() as i32, Some(bytes), 0);
            gl.vertex_array_vertex_buffer(vertex_array, binding, Some(buffer), 0, stride);
        }

        let target = gl.create_named_texture(glow::TEXTURE_2D)?;
        gl.texture_storage_2d(target, 1, glow::RGBA8, width, height);
        let framebuffer = Some(gl.create_named_framebuffer()?);
        gl.named_framebuffer_texture(framebuffer, glow::COLOR_ATTACHMENT0, Some(target), 0);

        gl.bind_framebuffer(glow::FRAMEBUFFER, framebuffer);
        gl.viewport(0, 0, width, height);
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0, 0.0, 0.0, 1.0]);
        gl.use_program(Some(program(&gl)?));
        gl.bind_vertex_array(Some(vertex_array));
        gl.draw_arrays_instanced(glow::TRIANGLES, 0, CORNERS.len() as i32, INSTANCES as i32);

        let into = glow::PixelPackData::Slice(Some(&mut pixels));
        gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, into);
    }
    Ok(pixels.rchunks(width as usize * 4).flatten().copied().collect())
}

/// # Safety
///
/// `gl` is current.
unsafe fn program(gl: &glow::Context) -> Result<glow::Program> {
    // SAFETY: the caller's contract.
    unsafe {
        let program = gl.create_program()?;
        for (stage, source) in [
            (glow::VERTEX_SHADER, include_str!("../raw_scene/scene.vert")),
            (glow::FRAGMENT_SHADER, include_str!("../raw_scene/scene.frag")),
        ] {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program).into());
        }
        Ok(program)
    }
}

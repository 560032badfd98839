//! The context, and what every workload draws with.

use crate::extra::Extra;
use glow::HasContext;
use harness::{Bench, Mesh, PerDraw, SIDE, TAGS, Vertex, cast_slice, glsl};

#[derive(Clone, Copy)]
pub struct Buffers {
    pub vertices: glow::Buffer,
    pub indices: glow::Buffer,
}

pub struct Gpu {
    pub gl: glow::Context,
    pub extra: Extra,
    pub vertex_array: glow::VertexArray,
    pub programs: Vec<glow::Program>,
    pub textures: Vec<glow::Texture>,
    target: Option<glow::Texture>,
    framebuffer: glow::Framebuffer,
    _context: egl::Context,
}

impl Gpu {
    pub unsafe fn new(bench: &Bench) -> Self {
        let (gl, extra, context) = bench.open(|| {
            let context = egl::Context::current();
            let gl = glow::Context::from_loader_function(|name| context.load(name));
            (gl, Extra::load(&context), context)
        });
        let mut gpu = Self {
            vertex_array: gl.create_named_vertex_array().unwrap(),
            programs: Vec::new(),
            textures: Vec::new(),
            target: None,
            framebuffer: gl.create_named_framebuffer().unwrap(),
            gl,
            extra,
            _context: context,
        };
        gpu.programs = TAGS.map(|tag| gpu.pipeline(glsl::VERTEX, tag)).into();
        for texel in &bench.scene.texels {
            let texture = gpu.texture(1);
            gpu.write_texture(texture, 1, texel);
            gpu.textures.push(texture);
        }
        gpu.target = Some(gpu.texture(SIDE));
        let gl = &gpu.gl;
        gl.named_framebuffer_texture(Some(gpu.framebuffer), glow::COLOR_ATTACHMENT0, gpu.target, 0);
        gl.viewport(0, 0, SIDE as i32, SIDE as i32);
        gl.enable(glow::BLEND);
        gl.blend_func(glow::ONE, glow::ONE);
        gl.bind_vertex_array(Some(gpu.vertex_array));
        gpu.attributes(0, 0..2, 2);
        gpu
    }

    /// Feeds these locations from a stream of packed vectors of floats.
    pub unsafe fn attributes(&self, stream: u32, locations: std::ops::Range<u32>, floats: i32) {
        let (gl, array) = (&self.gl, self.vertex_array);
        for (location, offset) in locations.zip((0..).step_by(floats as usize * 4)) {
            gl.enable_vertex_array_attrib(array, location);
            gl.vertex_array_attrib_format_f32(array, location, floats, glow::FLOAT, false, offset);
            gl.vertex_array_attrib_binding_f32(array, location, stream);
        }
    }

    pub unsafe fn pipeline(&self, vertex: &str, tag: u8) -> glow::Program {
        let fragment = glsl::fragment(tag);
        self.program(&[(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, &fragment)])
    }

    pub unsafe fn program(&self, stages: &[(u32, &str)]) -> glow::Program {
        let gl = &self.gl;
        let program = gl.create_program().unwrap();
        for &(stage, source) in stages {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        program
    }

    pub unsafe fn texture(&self, side: u32) -> glow::Texture {
        let texture = self.gl.create_named_texture(glow::TEXTURE_2D).unwrap();
        self.gl.texture_storage_2d(texture, 1, glow::RGBA8, side as i32, side as i32);
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            self.gl.texture_parameter_i32(texture, filter, glow::NEAREST as i32);
        }
        texture
    }

    pub unsafe fn write_texture(&self, texture: glow::Texture, side: u32, texels: &[u8]) {
        let (side, data) = (side as i32, glow::PixelUnpackData::Slice(Some(texels)));
        let (format, ty) = (glow::RGBA, glow::UNSIGNED_BYTE);
        self.gl.texture_sub_image_2d(texture, 0, 0, 0, side, side, format, ty, data);
    }

    pub unsafe fn read_texture(&self, texture: glow::Texture, side: u32) -> Vec<u8> {
        let (len, format, ty) = (side * side * 4, glow::RGBA, glow::UNSIGNED_BYTE);
        received(len as usize, |into| {
            (self.extra.read_texture)(texture.0.get(), 0, format, ty, len as i32, into)
        })
    }

    pub unsafe fn read_buffer(&self, buffer: glow::Buffer, len: usize) -> Vec<u8> {
        received(len, |into| (self.extra.read_buffer)(buffer.0.get(), 0, len as isize, into))
    }

    pub unsafe fn buffer(&self, len: usize, data: Option<&[u8]>, flags: u32) -> glow::Buffer {
        let buffer = self.gl.create_named_buffer().unwrap();
        self.gl.named_buffer_storage(buffer, len as i32, data, flags);
        buffer
    }

    pub unsafe fn filled(&self, data: &[u8]) -> glow::Buffer {
        self.buffer(data.len(), Some(data), 0)
    }

    /// A buffer that stays mapped until the process ends.
    pub unsafe fn mapped(&self, len: usize) -> (glow::Buffer, &'static mut [u8]) {
        let flags = glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        let buffer = self.buffer(len, None, flags);
        let bytes = (self.extra.map_buffer)(buffer.0.get(), 0, len as isize, flags);
        assert!(!bytes.is_null(), "cannot map {len} bytes");
        (buffer, std::slice::from_raw_parts_mut(bytes, len))
    }

    pub unsafe fn mesh(&self, mesh: &Mesh) -> Buffers {
        let vertices = self.filled(cast_slice(&mesh.vertices));
        Buffers { vertices, indices: self.filled(cast_slice(&mesh.indices)) }
    }

    /// Begins a pass with the first program, the first texture and `mesh`.
    pub unsafe fn begin(&self, mesh: Buffers) {
        self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
        self.gl.use_program(Some(self.programs[0]));
        self.gl.bind_texture_unit(0, Some(self.textures[0]));
        self.bind_mesh(mesh);
    }

    /// Submits one cleared pass.
    pub unsafe fn frame(&self, mesh: Buffers, record: impl FnOnce()) {
        self.begin(mesh);
        self.gl.clear(glow::COLOR_BUFFER_BIT);
        record();
        self.gl.flush();
    }

    #[inline(always)]
    pub unsafe fn bind_mesh(&self, mesh: Buffers) {
        self.bind_vertices(mesh.vertices, 0);
        self.gl.vertex_array_element_buffer(self.vertex_array, Some(mesh.indices));
    }

    #[inline(always)]
    pub unsafe fn bind_vertices(&self, buffer: glow::Buffer, offset: usize) {
        let (offset, stride) = (offset as i32, size_of::<Vertex>() as i32);
        self.gl.vertex_array_vertex_buffer(self.vertex_array, 0, Some(buffer), offset, stride);
    }

    #[inline(always)]
    pub unsafe fn push(&self, data: &PerDraw) {
        let location = glow::NativeUniformLocation(0);
        self.gl.uniform_matrix_4_f32_slice(Some(&location), false, data.as_flattened());
    }

    /// Sets the per-draw data and draws the bound triangle.
    #[inline(always)]
    pub unsafe fn draw(&self, data: &PerDraw) {
        self.push(data);
        self.gl.draw_elements(glow::TRIANGLES, 3, glow::UNSIGNED_INT, 0);
    }
}

impl harness::Device for Gpu {
    const Y_UP: bool = false;

    fn wait(&mut self) {
        // SAFETY: the context is current.
        unsafe { self.gl.finish() }
    }

    fn read(&mut self) -> Vec<u8> {
        // SAFETY: the context is current, and the target has this size.
        unsafe { self.read_texture(self.target.unwrap(), SIDE) }
    }
}

/// A vector that `fill` writes all of, so that it need not be zeroed first.
unsafe fn received(len: usize, fill: impl FnOnce(*mut u8)) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(len);
    fill(bytes.as_mut_ptr());
    bytes.set_len(len);
    bytes
}

//! The context, and what every workload draws with.

use glium::backend::{Backend, Context};
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{IndicesSource, PrimitiveType};
use glium::texture::{MipmapsOption::NoMipmap, RawImage2d, Texture2d, UncompressedFloatFormat};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter};
use glium::vertex::MultiVerticesSource;
use glium::{DrawParameters, IndexBuffer, Program, Surface, VertexBuffer};
use harness::{Mesh, PerDraw, SIDE, Scene, TAGS, glsl};
use std::{ffi::c_void, rc::Rc};

#[derive(Clone, Copy)]
pub struct Vertex {
    position: [f32; 2],
    shade: [f32; 2],
}
glium::implement_vertex!(Vertex, position, shade);

pub fn typed(vertices: &[harness::Vertex]) -> Vec<Vertex> {
    let typed = |&[x, y, green, uv]: &[f32; 4]| Vertex { position: [x, y], shade: [green, uv] };
    vertices.iter().map(typed).collect()
}

struct Headless(egl::Context);

// SAFETY: the context is current on the only thread for as long as the process runs.
unsafe impl Backend for Headless {
    fn swap_buffers(&self) -> Result<(), glium::SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        self.0.load(name)
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (SIDE, SIDE)
    }

    fn resize(&self, _: (u32, u32)) {}

    fn is_current(&self) -> bool {
        true
    }

    unsafe fn make_current(&self) {}
}

pub struct Gpu {
    pub context: Rc<Context>,
    target: Texture2d,
    programs: [Program; 2],
    textures: Vec<Texture2d>,
    parameters: DrawParameters<'static>,
}

impl Gpu {
    pub fn new(scene: &Scene) -> Self {
        let quiet = glium::debug::DebugCallbackBehavior::Ignore;
        // SAFETY: no other context is ever made current.
        let context = unsafe { Context::new(Headless(egl::Context::current()), false, quiet) };
        let context = context.unwrap();
        let (format, one) = (UncompressedFloatFormat::U8U8U8U8, glium::LinearBlendingFactor::One);
        let add = glium::BlendingFunction::Addition { source: one, destination: one };
        let blend = glium::Blend { color: add, alpha: add, ..Default::default() };
        let texture = |texel: &[u8; 4]| {
            let data = RawImage2d::from_raw_rgba(texel.to_vec(), (1, 1));
            Texture2d::with_format(&context, data, format, NoMipmap).unwrap()
        };
        let program =
            |tag| Program::from_source(&context, glsl::VERTEX, &glsl::fragment(tag), None).unwrap();
        Self {
            target: Texture2d::empty_with_format(&context, format, NoMipmap, SIDE, SIDE).unwrap(),
            programs: TAGS.map(program),
            textures: scene.texels.iter().map(texture).collect(),
            parameters: DrawParameters { blend, ..Default::default() },
            context,
        }
    }

    pub fn mesh(&self, mesh: &Mesh) -> (VertexBuffer<Vertex>, IndexBuffer<u32>) {
        let vertices = VertexBuffer::immutable(&self.context, &typed(&mesh.vertices));
        let list = PrimitiveType::TrianglesList;
        (vertices.unwrap(), IndexBuffer::immutable(&self.context, list, &mesh.indices).unwrap())
    }

    /// Clears the target, draws and flushes.
    pub fn pass(&self, record: impl FnOnce(&mut Pass)) {
        let mut target = self.target.as_surface();
        target.clear_color(0.0, 0.0, 0.0, 0.0);
        record(&mut Pass { gpu: self, target });
        self.context.flush();
    }
}

impl harness::Device for Gpu {
    const Y_UP: bool = false;

    fn wait(&mut self) {
        self.context.finish();
    }

    fn read(&mut self) -> Vec<u8> {
        self.target.read::<RawImage2d<u8>>().data.into_owned()
    }
}

pub struct Pass<'a> {
    gpu: &'a Gpu,
    target: SimpleFrameBuffer<'a>,
}

impl Pass<'_> {
    /// glium has no bound state: each draw names everything it uses.
    pub fn draw<'v, 'i>(
        &mut self,
        vertices: impl MultiVerticesSource<'v>,
        indices: impl Into<IndicesSource<'i>>,
        program: usize,
        texture: usize,
        data: &PerDraw,
    ) {
        let Gpu { programs, textures, parameters, .. } = self.gpu;
        let image = textures[texture]
            .sampled()
            .minify_filter(MinifySamplerFilter::Nearest)
            .magnify_filter(MagnifySamplerFilter::Nearest);
        let uniforms = glium::uniform! { data: *data, image: image };
        self.target.draw(vertices, indices, &programs[program], &uniforms, parameters).unwrap();
    }
}

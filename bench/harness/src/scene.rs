//! The data that every contender draws.
//!
//! Each draw adds to one pixel. Red comes from the per-draw data, green from the vertex and index
//! buffers, blue from the texture and alpha from the pipeline, so skipped work changes the image.

/// The width and height of the RGBA8 target.
pub const SIDE: u32 = 64;
/// The draws in a frame of most workloads.
pub const DRAWS: usize = 10_000;
/// The operations in a frame of the workloads whose operation is heavy.
pub const BATCH: usize = 1_000;
/// The draws that the recording threads share out.
pub const THREADED_DRAWS: usize = 100_000;
/// The number of meshes.
pub const MESHES: usize = 256;
/// The size of a mesh's vertices.
pub const MESH_BYTES: usize = 1024;
/// The number of textures.
pub const TEXTURES: usize = 64;
/// The size of a streamed block of vertices.
pub const BLOCK_BYTES: usize = 4096;
/// The draws between two changes of pipeline in `switches`.
pub const RUN: usize = 100;
/// What each of the two standing pipelines adds to alpha.
pub const TAGS: [u8; 2] = [1, 2];
/// What the pipeline made by the `pipeline` workload adds to alpha.
pub const NEW_TAG: u8 = 3;

pub(crate) const PIXELS: usize = (SIDE * SIDE) as usize;

/// The shaders' `position`, then their `shade`.
pub type Vertex = [f32; 4];
/// The shaders' `data`.
pub type PerDraw = [[f32; 4]; 4];

/// Vertices and their indices.
pub struct Mesh {
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// A triangle list.
    pub indices: Vec<u32>,
}

/// Everything that is drawn.
pub struct Scene {
    /// The data of each draw.
    pub draws: Vec<PerDraw>,
    /// Meshes of one triangle each, picked by its indices from many.
    pub meshes: Vec<Mesh>,
    /// The one texel of each texture.
    pub texels: Vec<[u8; 4]>,
    /// The vertices that `stream` writes for each draw.
    pub blocks: Vec<Vec<Vertex>>,
    /// One triangle for each draw of `pool`.
    pub pool: Mesh,
    /// The first index of each draw of `pool`, scattered so that neighbours are not one range.
    pub pool_starts: Vec<u32>,
}

impl Scene {
    pub(crate) fn new() -> Self {
        let scale = 2.0 / SIDE as f32;
        let per_draw = |draw| {
            let ([x, y], red) = (pixel(draw), (draw % 59 + 1) as f32);
            [[x, y, 0., 0.], [red, 0., 0., 0.], [scale, scale, 0., 0.], [-1., -1., 0., 0.]]
        };
        let mesh = |seed| {
            let vertices = triangles(seed, MESH_BYTES / size_of::<Vertex>());
            let first = (seed % (vertices.len() / 3) * 3) as u32;
            Mesh { vertices, indices: (first..first + 3).collect() }
        };
        let block = |seed| triangles(seed, BLOCK_BYTES / size_of::<Vertex>());
        let placed = |(index, [x, y, green, uv]): (usize, Vertex)| {
            let [left, top] = pixel(index / 3);
            [left + x, top + y, green, uv]
        };
        Self {
            draws: (0..DRAWS).map(per_draw).collect(),
            meshes: (0..MESHES).map(mesh).collect(),
            texels: (1..=TEXTURES as u8).map(|blue| [0, 0, blue, 0]).collect(),
            blocks: (0..BATCH).map(block).collect(),
            pool: Mesh {
                vertices: triangles(0, DRAWS * 3).into_iter().enumerate().map(placed).collect(),
                indices: (0..DRAWS as u32 * 3).collect(),
            },
            pool_starts: (0..DRAWS).map(|draw| (draw * 7 % DRAWS * 3) as u32).collect(),
        }
    }

    /// The data of any number of draws. They sweep the target evenly, so that alpha still counts
    /// them at a million, when the other channels are full.
    pub fn sweep(&self, draws: usize) -> impl Iterator<Item = &PerDraw> {
        self.draws[..PIXELS].iter().cycle().take(draws)
    }
}

fn pixel(draw: usize) -> [f32; 2] {
    let side = SIDE as usize;
    [(draw % side) as f32, (draw / side % side) as f32]
}

/// Triangles over the centre of the first pixel, each with its own green.
fn triangles(seed: usize, vertices: usize) -> Vec<Vertex> {
    let vertex = |index: usize| {
        let [x, y] = [[0.2, 0.2], [0.95, 0.2], [0.2, 0.95]][index % 3];
        [x, y, ((seed * 7 + index / 3) % 61 + 1) as f32, 0.5]
    };
    (0..vertices).map(vertex).collect()
}

/// The size of an indexed indirect draw, which is laid out alike in Vulkan and OpenGL.
pub const INDIRECT_BYTES: usize = size_of::<[u32; 5]>();

/// Fills `list` with the indirect draws of `draws_many`: the first triangle, once per instance.
#[inline]
pub fn write_indirect(list: &mut [u8]) {
    for (command, instance) in list.chunks_exact_mut(INDIRECT_BYTES).zip(0u32..) {
        command.copy_from_slice(bytemuck::cast_slice(&[3, 1, 0, 0, instance]));
    }
}

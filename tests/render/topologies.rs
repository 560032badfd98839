//! How vertices form primitives, and how wide those are drawn.

use bytemuck::{Pod, Zeroable};
use lockstride::Topology::*;
use lockstride::driver::shader::Primitive;
use lockstride::*;

use crate::harness::{Image, Outcome, assert_fails, read_texture};

on_both_backends! {
    a_geometry_stage_is_given_the_specified_vertices: GEOMETRY,
    restart_begins_anew_but_primitives_count_on: GEOMETRY,
    each_topology_draws_as_its_list,
    adjacency_alone_draws_the_inner_primitives: GEOMETRY,
    a_topology_that_does_not_suit_the_shader_is_refused: GEOMETRY,
    each_part_and_instance_is_its_own_loop,
    closed_strips_stand_in_for_the_loops_that_are_refused,
    points_have_the_size_that_the_shader_gives: LARGE_POINTS,
    points_with_no_size_are_refused,
    lines_have_the_width_that_the_pipeline_gives: WIDE_LINES,
    a_wireframe_is_the_edges_of_the_triangles: WIREFRAME,
}

const PLAIN: [Topology; 7] =
    [Points, Lines, LineStrip, LineLoop, Triangles, TriangleStrip, TriangleFan];
const ADJACENT: [Topology; 4] =
    [LinesAdjacency, LineStripAdjacency, TrianglesAdjacency, TriangleStripAdjacency];

pub(crate) const SIZE: [u32; 2] = [32, 32];
pub(crate) const BLACK: [u8; 4] = [0, 0, 0, 255];
pub(crate) const WHITE: [u8; 4] = [255; 4];

/// A vertex at a position in pixels, from the top left of a picture of [`SIZE`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct Dot {
    pub(crate) pixel: [f32; 2],
    pub(crate) size: f32,
    #[vertex(normalized)]
    pub(crate) color: [u8; 4],
}

impl Dot {
    pub(crate) fn white(pixel: [f32; 2]) -> Self {
        Self { pixel, size: 1.0, color: WHITE }
    }

    /// Vertices that differ in place and colour, so that a picture shows which of them were drawn.
    pub(crate) fn scattered(count: usize) -> Vec<Self> {
        let mut random = fastrand::Rng::with_seed(11);
        let dot = |_| Self {
            pixel: [(); 2].map(|()| f32::from(random.u8(1..31)) + 0.375),
            size: 1.0,
            color: [random.u8(32..), random.u8(..), random.u8(..), 255],
        };
        (0..count).map(dot).collect()
    }
}

program! {
    pub(crate) struct Flat {
        vertex: inline r"#version 450
            in vec2 pixel;
            in float size;
            in vec4 color;
            flat out vec4 v_color;
            void main() {
                v_color = color;
                gl_Position = vec4(pixel / vec2(16.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
                gl_PointSize = size;
            }",
        fragment: inline r"#version 450
            flat in vec4 v_color;
            out vec4 result;
            void main() { result = v_color; }",
        input: Dot,
    }
}

pub(crate) fn desc(topology: Topology) -> PipelineDesc<'static> {
    PipelineDesc::new(TargetFormats::new([Format::Rgba8Unorm])).topology(topology)
}

/// The picture of one draw, in which each primitive has the colour of its provoking vertex.
pub(crate) fn picture(
    device: &Device,
    pipeline: &Pipeline<Flat>,
    geometry: impl Geometry<Dot>,
) -> Result<Image> {
    Image::draw(device, SIZE, |pass| pass.bind(pipeline)?.draw(geometry).map(drop))
}

/// The picture of these of `dots`, drawn with no indices.
pub(crate) fn picture_of(
    device: &Device,
    pipeline: &Pipeline<Flat>,
    dots: &[Dot],
    chosen: impl IntoIterator<Item = u32>,
) -> Result<Image> {
    let chosen = Vec::from_iter(chosen.into_iter().map(|index| dots[index as usize]));
    let image = picture(device, pipeline, &device.buffer(&chosen)?)?;
    assert_result!(chosen.is_empty() || image.pixels.iter().any(|&pixel| pixel != BLACK));
    Ok(image)
}

/// The primitives of `count` vertices, as Vulkan's "Primitive Topologies" and section 10.1 of
/// OpenGL 4.5 give them. A triangle starts at its provoking vertex.
fn primitives(topology: Topology, count: u32) -> Vec<Vec<u32>> {
    let runs = |len: u32, step: u32| {
        let starts = (0..(count + 1).saturating_sub(len)).step_by(step as usize);
        starts.map(|start| Vec::from_iter(start..start + len)).collect()
    };
    let strip = 0..count.saturating_sub(2);
    match topology {
        Points => runs(1, 1),
        Lines => runs(2, 2),
        LineStrip => runs(2, 1),
        LineLoop if count < 2 => Vec::new(),
        LineLoop => (0..count).map(|i| vec![i, (i + 1) % count]).collect(),
        LinesAdjacency => runs(4, 4),
        LineStripAdjacency => runs(4, 1),
        Triangles => runs(3, 3),
        TriangleStrip => strip.map(|i| vec![i, i + 1 + i % 2, i + 2 - i % 2]).collect(),
        TriangleFan => strip.map(|i| vec![i + 1, i + 2, 0]).collect(),
        TrianglesAdjacency => runs(6, 6),
        TriangleStripAdjacency => {
            let triangles = count.saturating_sub(4) / 2;
            let triangle = |i: u32| {
                let before = if i == 0 { 1 } else { 2 * i - 2 };
                let after = if i + 1 == triangles { 2 * i + 5 } else { 2 * i + 6 };
                let mut corners = vec![2 * i, before, 2 * i + 2, after, 2 * i + 4, 2 * i + 3];
                if i % 2 == 1 {
                    corners[1..].reverse();
                }
                corners
            };
            (0..triangles).map(triangle).collect()
        }
        Patches(vertices) => runs(vertices, vertices),
    }
}

macro_rules! recorders {
    ($($name:ident $input:tt,)*) => {$(
        program! {
            struct $name {
                vertex: inline r"#version 450
                    flat out uint v_number;
                    void main() { v_number = gl_VertexIndex; }",
                geometry: "tests/render/shaders/record.geom",
                fragment: inline r"#version 450
                    flat in uint g_number;
                    out uint number;
                    void main() { number = g_number; }",
                defines: { INPUT: $input },
            }
        }
    )*};
}

recorders! {
    TakesPoints "points",
    TakesLines "lines",
    TakesLinesAdjacency "lines_adjacency",
    TakesTriangles "triangles",
    TakesTrianglesAdjacency "triangles_adjacency",
}

type Record<'a> = Box<dyn Fn(Draw<(), Option<&IndexBuffer>>) -> Result<Vec<Vec<u32>>> + 'a>;

/// A function that draws, and returns what a geometry stage that takes `input` was given.
fn recorder(device: &Device, input: Primitive, state: PipelineState) -> Result<Record<'_>> {
    fn with<C>(device: &Device, program: C, state: PipelineState) -> Result<Record<'_>>
    where
        C: Compiled<Program: Program<Input = ()>>,
    {
        let target = device.texture(&TextureDesc::target(Format::R32Uint, [6, 32]))?;
        let pipeline =
            device.pipeline(program, &PipelineDesc::new(target.formats()).state(state))?;
        Ok(Box::new(move |draw| {
            let mut encoder = device.encoder();
            encoder
                .render(target.attach(Load::Uint([u32::MAX; 4])))?
                .bind(&pipeline)?
                .draw(draw)?;
            let rows = read_texture::<[u32; 6]>(device, encoder, &target)?.into_iter();
            let rows = rows.map(|row| Vec::from_iter(row.into_iter().filter(|&n| n != u32::MAX)));
            let mut rows = Vec::from_iter(rows);
            while rows.pop_if(|row| row.is_empty()).is_some() {}
            Ok(rows)
        }))
    }
    match input {
        Primitive::Points => with(device, TakesPoints, state),
        Primitive::Lines => with(device, TakesLines, state),
        Primitive::LinesAdjacency => with(device, TakesLinesAdjacency, state),
        Primitive::Triangles => with(device, TakesTriangles, state),
        Primitive::TrianglesAdjacency => with(device, TakesTrianglesAdjacency, state),
    }
}

/// The specifications fix a triangle's winding, but not the corner that a geometry stage gets first.
fn from_lowest_corner(mut primitives: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    for triangle in primitives.iter_mut().filter(|corners| matches!(corners.len(), 3 | 6)) {
        let step = triangle.len() / 3;
        let lowest = [0, step, 2 * step].into_iter().min_by_key(|&corner| triangle[corner]);
        triangle.rotate_left(lowest.unwrap());
    }
    primitives
}

/// The primitives of `vertices`, in the form that [`from_lowest_corner`] gives.
fn expected(topology: Topology, vertices: &[u8]) -> Vec<Vec<u32>> {
    let mut primitives = primitives(topology, vertices.len() as u32);
    primitives.iter_mut().flatten().for_each(|at| *at = vertices[*at as usize].into());
    from_lowest_corner(primitives)
}

fn of_each_width(device: &Device, indices: &[u8]) -> Result<[IndexBuffer; 3]> {
    Ok([
        device.buffer(indices)?.into(),
        device.buffer(&crate::indices::widened::<u16>(indices))?.into(),
        device.buffer(&crate::indices::widened::<u32>(indices))?.into(),
    ])
}

/// Every count up to 14 covers too few vertices, leftovers, and each row of the strip tables.
fn a_geometry_stage_is_given_the_specified_vertices(device: &Device) -> Outcome {
    let counting = Vec::from_iter(0..17);
    let shuffled = Vec::from_iter(counting.iter().map(|n| n * 7 % 17));
    let widths = of_each_width(device, &shuffled)?;
    for topology in PLAIN.into_iter().chain(ADJACENT) {
        let record = recorder(device, topology.primitive().unwrap(), desc(topology).state)?;
        for count in 0..=14 {
            let indexed = Some(&widths[count as usize % 3]);
            for (indices, order, first) in
                [(None, &counting, 0), (None, &counting, 3), (indexed, &shuffled, 1)]
            {
                let given = record(Draw::indexed((), indices).range(first..first + count))?;
                let vertices = &order[first as usize..][..count as usize];
                let wanted = expected(topology, vertices);
                assert_result_eq!(
                    from_lowest_corner(given),
                    wanted,
                    "{topology:?} of {vertices:?}"
                );
            }
        }
    }
    Ok(())
}

fn restart_begins_anew_but_primitives_count_on(device: &Device) -> Outcome {
    let runs = [0..9, 9..10, 10..10, 10..18].map(Vec::from_iter);
    let widths = of_each_width(device, &runs.join(&u8::RESTART))?;
    for topology in
        [LineStrip, LineStripAdjacency, TriangleStrip, TriangleFan, TriangleStripAdjacency]
    {
        let state = desc(topology).primitive_restart(true).state;
        let record = recorder(device, topology.primitive().unwrap(), state)?;
        let wanted = Vec::from_iter(runs.iter().flat_map(|run| expected(topology, run)));
        for indices in &widths {
            let given = from_lowest_corner(record(Draw::indexed((), Some(indices)))?);
            assert_result_eq!(given, wanted, "{topology:?} of {:?}", indices.index_type());
        }
    }
    Ok(())
}

/// Culling shows each triangle's winding, and flat colours show its provoking vertex.
fn assert_draws_as_list(device: &Device, topology: Topology) -> Outcome {
    let (list, inner): (_, &[usize]) = match topology.primitive().unwrap() {
        Primitive::Points => (Points, &[0]),
        Primitive::Lines => (Lines, &[0, 1]),
        Primitive::LinesAdjacency => (Lines, &[1, 2]),
        Primitive::Triangles => (Triangles, &[0, 1, 2]),
        Primitive::TrianglesAdjacency => (Triangles, &[0, 2, 4]),
    };
    let dots = Dot::scattered(47);
    let vertices = device.buffer(&dots)?;
    for cull in [Cull::Back, Cull::Front] {
        let pipeline = device.pipeline(Flat, &desc(topology).cull(cull))?;
        let list = device.pipeline(Flat, &desc(list).cull(cull))?;
        for count in [44, 45, 46, 47] {
            let primitives = primitives(topology, count);
            let corners = primitives.iter().flat_map(|all| inner.iter().map(|&at| all[at]));
            let drawn = picture(device, &pipeline, Draw::new(&vertices).range(0..count))?;
            let listed = picture_of(device, &list, &dots, corners)?;
            assert_result!(drawn == listed, "{topology:?} of {count} vertices, culling {cull:?}");
        }
    }
    Ok(())
}

fn each_topology_draws_as_its_list(device: &Device) -> Outcome {
    PLAIN.into_iter().try_for_each(|topology| assert_draws_as_list(device, topology))
}

fn adjacency_alone_draws_the_inner_primitives(device: &Device) -> Outcome {
    ADJACENT.into_iter().try_for_each(|topology| assert_draws_as_list(device, topology))
}

fn a_topology_that_does_not_suit_the_shader_is_refused(device: &Device) -> Outcome {
    for suitable in [Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency] {
        let input = suitable.primitive().unwrap();
        drop(recorder(device, input, desc(suitable).state)?);
        for topology in PLAIN.into_iter().chain(ADJACENT) {
            if topology.primitive() != Some(input) {
                let words = [&*format!("takes {input:?},"), &format!("but {topology:?} ")];
                assert_fails(
                    recorder(device, input, desc(topology).state),
                    ErrorKind::Topology,
                    &words,
                );
            }
        }
    }
    let patches = device.pipeline(Flat, &desc(Patches(3)));
    assert_fails(patches, ErrorKind::Topology, &["no tessellation", "Patches(3)"]);
    Ok(())
}

fn each_part_and_instance_is_its_own_loop(device: &Device) -> Outcome {
    let dots = Dot::scattered(9);
    let (vertices, indices) = (device.buffer(&dots)?, device.buffer(&[0u8, 1, 2, 3, 4, 5, 6, 7])?);
    let adding = |topology| device.pipeline(Flat, &desc(topology).blend(Blend::ADD));
    let (loops, lines) = (adding(LineLoop)?, adding(Lines)?);
    let (triangle, square) = ([0, 1, 1, 2, 2, 0], [4, 5, 5, 6, 6, 7, 7, 4]);
    let wanted = picture_of(device, &lines, &dots, [&triangle[..], &square, &square].concat())?;
    for indices in [None, Some(&indices)] {
        let parts = [Part::new(0..3), Part::new(3..4), Part::new(4..8).instances(0..2)];
        let all = Draw::indexed(&vertices, indices);
        Image::draw(device, SIZE, |pass| pass.bind(&loops)?.draw_many(all, parts).map(drop))?
            .assert_close(&wanted);
    }
    Ok(())
}

fn closed_strips_stand_in_for_the_loops_that_are_refused(device: &Device) -> Outcome {
    let dots = Dot::scattered(7);
    let (vertices, loops) = (device.buffer(&dots)?, device.pipeline(Flat, &desc(LineLoop))?);
    let restarting = |topology| device.pipeline(Flat, &desc(topology).primitive_restart(true));
    assert_fails(restarting(LineLoop), ErrorKind::Topology, &["restart", "LineLoop"]);

    let args = device.buffer(&[DrawArgs::default()])?;
    let wanted = Image::draw(device, SIZE, |pass| {
        let mut bound = pass.bind(&loops)?;
        assert_fails(bound.draw_indirect(&vertices, &args), ErrorKind::Topology, &["close_loop"]);
        bound.draw(&vertices.slice(..3)?)?.draw(&vertices.slice(3..)?).map(drop)
    })?;
    let closed = device.buffer(&mesh::close_loop(&[0, 1, 2, u16::RESTART, 3, 4, 5, 6], true))?;
    picture(device, &restarting(LineStrip)?, Draw::indexed(&vertices, &closed))?
        .assert_close(&wanted);
    Ok(())
}

/// White in this rectangle, and black around it.
pub(crate) fn rectangle(x: std::ops::Range<u32>, y: std::ops::Range<u32>) -> Image {
    Image::from_fn(
        SIZE,
        |at_x, at_y| if x.contains(&at_x) && y.contains(&at_y) { WHITE } else { BLACK },
    )
}

fn points_have_the_size_that_the_shader_gives(device: &Device) -> Outcome {
    let point = device.buffer(&[Dot { size: 6.0, ..Dot::white([10.0, 20.0]) }])?;
    let drawn = picture(device, &device.pipeline(Flat, &desc(Points))?, &point)?;
    // No pipeline can be refused for a size that only the shader knows.
    if !device.capabilities().contains(Capabilities::LARGE_POINTS) {
        assert_result_eq!(drawn.pixels.iter().filter(|&&pixel| pixel == WHITE).count(), 1);
        return Err(Error::new(ErrorKind::Unsupported, "every point is one pixel").into());
    }
    drawn.assert_close(&rectangle(7..13, 17..23));
    Ok(())
}

fn points_with_no_size_are_refused(device: &Device) -> Outcome {
    program! {
        struct Sizeless {
            vertex: inline r"#version 450
                void main() { gl_Position = vec4(0.0, 0.0, 0.0, 1.0); }",
        }
    }
    assert_fails(device.pipeline(Sizeless, &desc(Points)), ErrorKind::Topology, &["gl_PointSize"]);
    Ok(())
}

fn lines_have_the_width_that_the_pipeline_gives(device: &Device) -> Outcome {
    let wide = |width| device.pipeline(Flat, &desc(Lines).line_width(width));
    for width in [1, 3, 5] {
        let (pipeline, across) = (wide(width)?, 10 - width / 2..11 + width / 2);
        let level = device.buffer(&[[4.25, 10.5], [20.25, 10.5]].map(Dot::white))?;
        picture(device, &pipeline, &level)?.assert_close(&rectangle(4..20, across.clone()));
        let upright = device.buffer(&[[10.5, 4.25], [10.5, 20.25]].map(Dot::white))?;
        picture(device, &pipeline, &upright)?.assert_close(&rectangle(across, 4..20));
    }
    let limit = device.limits().max_line_width;
    let kind =
        ErrorKind::Limit { name: "max_line_width", value: (limit + 1).into(), limit: limit.into() };
    assert_fails(wide(limit + 1), kind, &["line width"]);
    assert_fails(wide(0), ErrorKind::Size, &["no width"]);
    Ok(())
}

fn a_wireframe_is_the_edges_of_the_triangles(device: &Device) -> Outcome {
    let pipeline = device.pipeline(Flat, &desc(Triangles).wireframe(true).cull(Cull::Back))?;
    let front = [[4.5, 4.5], [4.5, 20.5], [20.5, 20.5]];
    let back = [[24.5, 4.5], [30.5, 4.5], [30.5, 20.5]];
    let corners = Vec::from_iter(front.into_iter().chain(back).map(Dot::white));
    let on_edge = |x, y| 4 <= x && x <= y && y <= 20 && (x == 4 || y == 20 || x == y);
    let mut drawn = picture(device, &pipeline, &device.buffer(&corners)?)?;
    // Drivers may differ on a line's end pixels.
    for [x, y] in front {
        drawn.pixels[y as usize * SIZE[0] as usize + x as usize] = WHITE;
    }
    drawn.assert_close(&Image::from_fn(SIZE, |x, y| if on_edge(x, y) { WHITE } else { BLACK }));
    Ok(())
}

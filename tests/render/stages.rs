//! Geometry and tessellation stages, and programs with no fragment stage.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3, vec3};
use lockstride::Topology::*;
use lockstride::*;

use crate::harness::{Image, Outcome, assert_fails, read_buffer, read_texture, run};
use crate::topologies::{BLACK, Dot, Flat, SIZE, WHITE, desc, picture_of, rectangle};

on_both_backends! {
    a_geometry_stage_emits_points_lines_or_triangles: GEOMETRY,
    each_invocation_knows_itself_and_its_primitive: GEOMETRY,
    fragments_know_their_primitive_in_each_draw: GEOMETRY,
    one_pass_draws_a_cube_shadow_map: GEOMETRY,
    a_cube_seen_from_a_corner_has_six_silhouette_edges: GEOMETRY,
    geometry_limits_are_checked: GEOMETRY,
    with_no_fragment_stage_only_depth_is_written,
    tessellated_triangles_and_quads_wind_as_declared: TESSELLATION,
    the_tessellator_makes_isolines_and_points: TESSELLATION,
    patches_pass_through_all_five_stages: TESSELLATION | GEOMETRY,
    patches_must_suit_the_program_and_the_device: TESSELLATION,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
struct Corner {
    position: Vec3,
}

/// The picture of `count` vertices of a program with no input.
fn picture<C>(device: &Device, program: C, desc: PipelineDesc<'_>, count: u32) -> Result<Image>
where
    C: Compiled<Program: Program<Input = ()>>,
{
    let pipeline = device.pipeline(program, &desc)?;
    Image::draw(device, SIZE, |pass| pass.bind(&pipeline)?.draw(Draw::count(count)).map(drop))
}

macro_rules! emitters {
    ($($name:ident $output:tt,)*) => {$(
        program! {
            struct $name {
                vertex: "tests/render/shaders/idle.vert",
                geometry: "tests/render/shaders/emit.geom",
                fragment: "tests/render/shaders/flat.frag",
                defines: { OUTPUT: $output },
            }
        }
    )*};
}

emitters! {
    EmitsPoints "points",
    EmitsLines "line_strip",
    EmitsTriangles "triangle_strip",
}

fn a_geometry_stage_emits_points_lines_or_triangles(device: &Device) -> Outcome {
    let pixels = [[2.4, 3.4], [5.4, 14.4], [20.4, 8.4], [9.4, 18.4], [29.4, 20.4], [15.4, 30.4]];
    let dot = |(index, pixel): (u8, _)| Dot { pixel, size: 1.0, color: [255, 51 * index, 0, 255] };
    let dots = Vec::from_iter((0..6u8).zip(pixels).map(dot));
    let listed = |topology, chosen: &[u32]| {
        picture_of(device, &device.pipeline(Flat, &desc(topology))?, &dots, chosen.to_vec())
    };
    let points = desc(Points);
    picture(device, EmitsPoints, points, 1)?.assert_close(&listed(Points, &[0, 1, 2, 3, 4, 5])?);
    picture(device, EmitsLines, points, 1)?
        .assert_close(&listed(Lines, &[0, 1, 1, 2, 3, 4, 4, 5])?);
    for (cull, survivor) in [(Cull::Back, [0, 1, 2]), (Cull::Front, [3, 4, 5])] {
        picture(device, EmitsTriangles, points.cull(cull), 1)?
            .assert_close(&listed(Triangles, &survivor)?);
    }
    Ok(())
}

fn each_invocation_knows_itself_and_its_primitive(device: &Device) -> Outcome {
    program! {
        struct Invocations {
            vertex: "tests/render/shaders/idle.vert",
            geometry: inline r"#version 450
                layout(lines, invocations = 5) in;
                layout(points, max_vertices = 1) out;
                void main() {
                    vec2 pixel = vec2(gl_InvocationID, gl_PrimitiveIDIn) + 0.5;
                    gl_Position = vec4(pixel / vec2(16.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
                    gl_PointSize = 1.0;
                    gl_PrimitiveID = 100 + 10 * gl_PrimitiveIDIn + gl_InvocationID;
                    EmitVertex();
                }",
            fragment: inline r"#version 450
                out vec4 result;
                void main() { result = vec4(gl_PrimitiveID / 255.0, 0.0, 0.0, 1.0); }",
        }
    }
    let id = |x, y| if x < 5 && y < 3 { [(100 + 10 * y + x) as u8, 0, 0, 255] } else { BLACK };
    assert_result!(picture(device, Invocations, desc(Lines), 6)? == Image::from_fn(SIZE, id));
    Ok(())
}

/// The count starts again with each draw and each instance.
fn fragments_know_their_primitive_in_each_draw(device: &Device) -> Outcome {
    program! {
        struct Numbered {
            vertex: inline r"#version 450
                void main() {
                    vec2 pixel = vec2(gl_VertexIndex, gl_InstanceIndex) + 0.5;
                    gl_Position = vec4(pixel / vec2(16.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
                    gl_PointSize = 1.0;
                }",
            fragment: inline r"#version 450
                out vec4 result;
                void main() { result = vec4(gl_PrimitiveID / 255.0, 1.0, 0.0, 1.0); }",
        }
    }
    let pipeline = device.pipeline(Numbered, &desc(Points))?;
    for (rows, as_parts) in [(1, false), (2, false), (1, true), (2, true)] {
        let parts = [0..4, 4..8].map(|range| Part::new(range).instances(0..rows));
        let drawn = Image::draw(device, SIZE, |pass| {
            let (mut bound, all) = (pass.bind(&pipeline)?, Draw::new(()).instances(0..rows));
            if as_parts {
                bound.draw_many((), parts).map(drop)
            } else {
                bound.draw(all.range(0..4))?.draw(all.range(4..8)).map(drop)
            }
        })?;
        let id = |x, y| if x < 8 && y < rows { [x as u8 % 4, 255, 0, 255] } else { BLACK };
        assert_result!(drawn == Image::from_fn(SIZE, id), "{rows} instances; as parts: {as_parts}");
    }
    Ok(())
}

/// A cube from -1 to 1 whose faces share no vertices, counter-clockwise from outside.
fn cube() -> (Vec<Corner>, Vec<u8>) {
    let corners = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(|normal| {
        let right = vec3(normal.z, normal.x, normal.y);
        let up = normal.cross(right);
        [-right - up, right - up, up - right, right + up].map(|offset| normal + offset)
    });
    let indices = (0..6).flat_map(|face| [0, 1, 2, 2, 1, 3].map(|corner| 4 * face + corner));
    (corners.map(|position| Corner { position }).collect(), indices.collect())
}

fn one_pass_draws_a_cube_shadow_map(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Faces {
        turns: [Mat3; 6],
        center: Vec3,
    }
    #[derive(Bindings)]
    struct Probe {
        shadow_map: SamplerCube<Shadow>,
        points: Storage<[f32; 4]>,
        lit: StorageMut<f32>,
    }
    program! {
        struct Caster {
            vertex: inline r"#version 450
                in vec3 position;
                uniform vec3 center;
                void main() { gl_Position = vec4(center + 0.25 * position, 1.0); }",
            geometry: inline r"#version 450
                layout(triangles, invocations = 6) in;
                layout(triangle_strip, max_vertices = 3) out;
                uniform mat3 turns[6];
                void main() {
                    for (int corner = 0; corner < 3; corner++) {
                        vec3 seen = turns[gl_InvocationID] * gl_in[corner].gl_Position.xyz;
                        gl_Position = vec4(seen.xy, seen.z - 0.1, seen.z);
                        gl_Layer = gl_InvocationID;
                        EmitVertex();
                    }
                }",
            input: Corner,
            push: Faces,
        }
    }
    program! {
        struct Lookup {
            compute: inline r"#version 450
                layout(local_size_x = 1) in;
                uniform samplerCubeShadow shadow_map;
                layout(std430) readonly buffer Points { vec4 points[]; };
                layout(std430) buffer Lit { float lit[]; };
                void main() {
                    vec3 point = points[gl_WorkGroupID.x].xyz, far = abs(point);
                    float depth = 1.0 - 0.1 / max(far.x, max(far.y, far.z));
                    lit[gl_WorkGroupID.x] = texture(shadow_map, vec4(point, depth));
                }",
            bindings: Probe,
        }
    }
    // Right, up and ahead for each face: the specifications' table, with row 0 at the top.
    let [x, y, z] = Vec3::AXES;
    let faces = [[-z, y, x], [z, y, -x], [x, -z, y], [x, z, -y], [x, y, z], [-x, y, -z]];
    let turns = faces.map(|[right, up, ahead]| Mat3::from_cols(right, up, ahead).transpose());
    // One box before each face, off its centre and each farther than the last.
    let place =
        |face: usize| turns[face].transpose() * vec3(0.5, 0.25, 1.0) * (2.0 + 0.2 * face as f32);

    let map = TextureDesc::target(Format::Depth32Float, [64, 64]).cube().also(Usage::SAMPLED);
    let (map, (vertices, indices)) = (device.texture(&map)?, cube());
    let (vertices, indices) = (device.buffer(&vertices)?, device.buffer(&indices)?);
    let caster = device.pipeline(Caster, &PipelineDesc::new(map.formats()))?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render(map.clear_depth(1.0))?;
    for center in (0..6).map(place) {
        pass.bind(&caster)?
            .push(&Faces { turns, center })?
            .draw(Draw::indexed(&vertices, &indices))?;
    }
    drop(pass);
    let depths = read_texture::<[[f32; 64]; 64]>(device, encoder, &map)?;
    for (face, rows) in depths.iter().enumerate() {
        let nearest = 1.0 - 0.1 / (1.75 + 0.2 * face as f32);
        assert_result!((rows[24][48] - nearest).abs() < 1e-5, "face {face} has {}", rows[24][48]);
        assert_result_eq!([rows[40][48], rows[24][16], rows[32][32]], [1.0; 3], "face {face}");
    }

    // Behind each box, before it, and behind where it would be if its face were upside down.
    let points = (0..6).flat_map(|face| {
        let (center, up) = (place(face), faces[face][1]);
        [2.0 * center, 0.5 * center, 2.0 * center.reflect(up)]
            .map(|point| point.extend(1.0).to_array())
    });
    let lit = device.buffer(BufferDesc::zeroed(18))?;
    let probe = device.group(&Probe {
        shadow_map: SamplerCube::new(
            &map,
            &device.sampler(&SamplerDesc::NEAREST.compare(Compare::Less))?,
        ),
        points: Storage::new(&device.buffer(&Vec::from_iter(points))?),
        lit: StorageMut::new(&lit),
    })?;
    let (lookup, mut encoder) =
        (device.pipeline(Lookup, &PipelineDesc::compute())?, device.encoder());
    encoder.compute(&lookup)?.group(&probe)?.dispatch([18, 1, 1])?;
    assert_result_eq!(read_buffer(device, encoder, &lit)?, [0.0, 1.0, 1.0].repeat(6));
    Ok(())
}

fn a_cube_seen_from_a_corner_has_six_silhouette_edges(device: &Device) -> Outcome {
    #[derive(Block)]
    struct View {
        eye: Vec3,
    }
    program! {
        struct Silhouette {
            vertex: inline r"#version 450
                in vec3 position;
                out vec3 v;
                void main() { v = position; }",
            geometry: inline r"#version 450
                layout(triangles_adjacency) in;
                layout(points, max_vertices = 3) out;
                in vec3 v[];
                flat out vec4 color;
                uniform vec3 eye;
                bool faces(vec3 a, vec3 b, vec3 c) { return dot(cross(b - a, c - a), eye - a) > 0.0; }
                // Each edge of the silhouette gets a pixel, whose colour is its midpoint.
                void main() {
                    for (int edge = 0; edge < 6; edge += 2) {
                        vec3 from = v[edge], to = v[(edge + 2) % 6];
                        if (faces(v[0], v[2], v[4]) && !faces(from, v[edge + 1], to)) {
                            color = vec4((from + to + 4.0) / 255.0, 1.0);
                            gl_Position = vec4((vec2(edge, gl_PrimitiveIDIn) + 0.5) / 16.0, 0.0, 1.0);
                            gl_PointSize = 1.0;
                            EmitVertex();
                        }
                    }
                }",
            fragment: "tests/render/shaders/flat.frag",
            input: Corner,
            push: View,
        }
    }
    let (vertices, indices) = cube();
    let indices = device.buffer(&mesh::triangle_adjacency(&indices, &vertices, |v| v.position)?)?;
    let (vertices, pipeline) =
        (device.buffer(&vertices)?, device.pipeline(Silhouette, &desc(TrianglesAdjacency))?);
    let midpoints = |eye| -> Result<Vec<[u8; 3]>> {
        let image = Image::draw(device, SIZE, |pass| {
            pass.bind(&pipeline)?
                .push(&View { eye })?
                .draw(Draw::indexed(&vertices, &indices))
                .map(drop)
        })?;
        let edges = image.pixels.into_iter().filter(|&pixel| pixel != BLACK);
        let mut edges = Vec::from_iter(
            edges.map(|[x, y, z, _]| [x, y, z].map(|axis| (axis / 2).wrapping_sub(1))),
        );
        edges.sort_unstable();
        Ok(edges)
    };
    // From 0 to 2 on each axis. These edges touch neither the nearest corner nor the farthest.
    let hexagon = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    assert_result_eq!(midpoints(Vec3::splat(5.0))?, hexagon);
    assert_result_eq!(midpoints(Vec3::Z * 5.0)?, [[0, 1, 2], [1, 0, 2], [1, 2, 2], [2, 1, 2]]);
    Ok(())
}

fn geometry_limits_are_checked(device: &Device) -> Outcome {
    program! {
        struct Large {
            vertex: "tests/render/shaders/idle.vert",
            geometry: inline r"#version 450
                layout(points, invocations = 4) in;
                layout(line_strip, max_vertices = 100) out;
                flat out vec4 color;
                void main() { color = vec4(1.0); gl_Position = vec4(0.0); EmitVertex(); }",
            fragment: "tests/render/shaders/flat.frag",
        }
    }
    device.pipeline(Large, &desc(Points))?;
    type Field = fn(&mut Limits) -> &mut u32;
    let needs: [(_, u32, Field); 3] = [
        ("max_geometry_vertices", 100, |limits| &mut limits.max_geometry_vertices),
        ("max_geometry_invocations", 4, |limits| &mut limits.max_geometry_invocations),
        ("max_geometry_components", 800, |limits| &mut limits.max_geometry_components),
    ];
    for (name, needed, field) in needs {
        let with_limit = |limit| {
            let mut limits = *device.limits();
            *field(&mut limits) = limit;
            run(device.adapter().api.into(), DeviceDesc::default().limits(limits), |device| {
                Ok(device.pipeline(Large, &desc(Points)).map(drop))
            })
        };
        with_limit(needed)?;
        let kind = ErrorKind::Limit { name, value: needed.into(), limit: (needed - 1).into() };
        assert_fails(with_limit(needed - 1), kind, &["Large", name]);
    }
    Ok(())
}

fn with_no_fragment_stage_only_depth_is_written(device: &Device) -> Outcome {
    program! {
        struct TopHalf {
            vertex: inline r"#version 450
                void main() {
                    gl_Position = vec4((gl_VertexIndex & 1) * 2 - 1, gl_VertexIndex >> 1, 0.25, 1.0);
                }",
        }
    }
    let color = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [2, 2]))?;
    let depth = device.texture(&TextureDesc::target(Format::Depth32Float, [2, 2]))?;
    let desc = PipelineDesc::new(color.formats().with(depth.format())).topology(TriangleStrip);
    let (pipeline, mut encoder) = (device.pipeline(TopHalf, &desc)?, device.encoder());
    let targets = [color.clear([0.2, 0.4, 0.6, 0.8]), depth.clear_depth(1.0)];
    encoder.render(targets)?.bind(&pipeline)?.draw(Draw::count(4))?;
    let colors = encoder.read_texture::<[u8; 4]>(&color)?;
    assert_result_eq!(read_texture::<f32>(device, encoder, &depth)?, [0.25, 0.25, 1.0, 1.0]);
    assert_result_eq!(colors.wait(device)?, [[51, 102, 153, 204]; 4]);
    Ok(())
}

macro_rules! domains {
    ($($name:ident $defines:tt,)*) => {$(
        program! {
            struct $name {
                vertex: "tests/render/shaders/idle.vert",
                tess_control: "tests/render/shaders/levels.tesc",
                tess_eval: "tests/render/shaders/domain.tese",
                fragment: "tests/render/shaders/flat.frag",
                defines: $defines,
            }
        }
    )*};
}

domains! {
    TrianglesCcw { DOMAIN: "triangles, ccw", ORIGIN: "vec2(4.25, 28.0)" },
    TrianglesCw { DOMAIN: "triangles, cw", ORIGIN: "vec2(4.25, 28.0)" },
    QuadsCcw { DOMAIN: "quads, ccw", ORIGIN: "vec2(4.25, 28.0)" },
    QuadsCw { DOMAIN: "quads, cw", ORIGIN: "vec2(4.25, 28.0)" },
    Isolines { DOMAIN: "isolines", ORIGIN: "vec2(4.25, 28.5)" },
    QuadPoints { DOMAIN: "quads, point_mode", ORIGIN: "vec2(4.25, 28.5)", POINTS },
}

fn white_where(inside: impl Fn(u32, u32) -> bool) -> Image {
    Image::from_fn(SIZE, |x, y| if inside(x, y) { WHITE } else { BLACK })
}

fn tessellated_triangles_and_quads_wind_as_declared(device: &Device) -> Outcome {
    let triangle = white_where(|x, y| x >= 4 && y < 28 && x <= y);
    let (quad, nothing) = (rectangle(4..28, 4..28), rectangle(0..0, 0..0));
    for (cull, ccw_shows) in [(Cull::Back, true), (Cull::Front, false)] {
        let desc = desc(Patches(1)).cull(cull);
        let or_nothing = |shows, image| if shows { image } else { &nothing };
        picture(device, TrianglesCcw, desc, 1)?.assert_close(or_nothing(ccw_shows, &triangle));
        picture(device, TrianglesCw, desc, 1)?.assert_close(or_nothing(!ccw_shows, &triangle));
        picture(device, QuadsCcw, desc, 1)?.assert_close(or_nothing(ccw_shows, &quad));
        picture(device, QuadsCw, desc, 1)?.assert_close(or_nothing(!ccw_shows, &quad));
    }
    Ok(())
}

fn the_tessellator_makes_isolines_and_points(device: &Device) -> Outcome {
    // There is a line at v = 0, and none at v = 1.
    let lines = white_where(|x, y| (4..28).contains(&x) && [28, 22, 16, 10].contains(&y));
    picture(device, Isolines, desc(Patches(1)), 1)?.assert_close(&lines);
    let grid = white_where(|x, y| x % 6 == 4 && y % 6 == 4);
    picture(device, QuadPoints, desc(Patches(1)), 1)?.assert_close(&grid);
    Ok(())
}

fn patches_pass_through_all_five_stages(device: &Device) -> Outcome {
    program! {
        struct Five {
            vertex: inline r"#version 450
                out int v_number;
                void main() { v_number = gl_VertexIndex; }",
            tess_control: inline r"#version 450
                layout(vertices = 2) out;
                in int v_number[];
                out int c_number[];
                patch out int c_size;
                void main() {
                    c_number[gl_InvocationID] = v_number[gl_InvocationID * (gl_PatchVerticesIn - 1)];
                    c_size = gl_PatchVerticesIn;
                    gl_TessLevelOuter[0] = 1.0;
                    gl_TessLevelOuter[1] = 4.0;
                }",
            tess_eval: inline r"#version 450
                layout(isolines) in;
                in int c_number[];
                patch in int c_size;
                out vec2 e_pixel;
                out vec3 e_numbers;
                void main() {
                    e_pixel = vec2(4.0 * gl_TessCoord.x, gl_PrimitiveID + 0.5);
                    e_numbers = vec3(c_number[0], c_number[1], c_size);
                }",
            geometry: inline r"#version 450
                layout(lines) in;
                layout(points, max_vertices = 1) out;
                in vec2 e_pixel[];
                in vec3 e_numbers[];
                flat out vec4 color;
                void main() {
                    vec2 pixel = (e_pixel[0] + e_pixel[1]) / 2.0;
                    color = vec4(e_numbers[0] / 255.0, 1.0);
                    gl_Position = vec4(pixel / vec2(16.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
                    gl_PointSize = 1.0;
                    EmitVertex();
                }",
            fragment: "tests/render/shaders/flat.frag",
        }
    }
    // Fourteen vertices leave some over, but for patches of one.
    for size in [1, 3, 5] {
        let patch = |x, y| match [y * size, (y + 1) * size - 1, size] {
            [first, last, size] if x < 4 && last < 14 => [first, last, size, 255].map(|n| n as u8),
            _ => BLACK,
        };
        let drawn = picture(device, Five, desc(Patches(size)), 14)?;
        assert_result!(
            drawn == Image::from_fn(SIZE, patch),
            "patches of {size}: {:?}",
            &drawn.pixels[32..37]
        );
    }
    Ok(())
}

fn patches_must_suit_the_program_and_the_device(device: &Device) -> Outcome {
    let with = |topology| device.pipeline(QuadsCcw, &desc(topology));
    let limit = device.limits().max_patch_vertices;
    with(Patches(1))?;
    with(Patches(limit))?;
    let kind = ErrorKind::Limit {
        name: "max_patch_vertices",
        value: (limit + 1).into(),
        limit: limit.into(),
    };
    assert_fails(with(Patches(limit + 1)), kind, &["QuadsCcw"]);
    assert_fails(with(Patches(0)), ErrorKind::Topology, &["no vertices"]);
    assert_fails(with(Triangles), ErrorKind::Topology, &["QuadsCcw", "Patches", "Triangles"]);
    Ok(())
}

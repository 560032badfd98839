//! The legal forms of `program!`. Most pass by compiling; the tests check what fed what.

#![forbid(unsafe_code)]
#![allow(dead_code, reason = "only the layouts of these types are used")]

use std::{env, fs};

use lockstride::driver::matching::{InputSource, Links, PushCopy, link};
use lockstride::*;

fn links<P: Program + Compiled>(program: P) -> Links {
    program.with_shader(|shader| link(&shader.interface, &P::SIGNATURE).unwrap())
}

/// The stream and attribute of each input column, by location.
fn attributes<P: Program + Compiled>(program: P) -> Vec<(usize, usize)> {
    let pair = |source| match source {
        InputSource::Stream { stream, attribute } => (stream, attribute),
        InputSource::Default(_) => unreachable!("there are no defaults"),
    };
    links(program).inputs.iter().map(|input| pair(input.source)).collect()
}

/// The set and binding of each resource, by its name in the shader.
fn slots<P: Program + Compiled + Copy>(program: P) -> Vec<(String, u32, u32)> {
    let slots = links(program).resources;
    let mut slots: Vec<_> = program.with_shader(|shader| {
        let names = shader.interface.resources.iter().map(|r| [r.block_name, r.name].concat());
        names.zip(slots).map(|(name, slot)| (name, slot.set, slot.binding)).collect()
    });
    slots.sort_by(|a, b| a.0.cmp(&b.0));
    slots
}

fn copies<P: Program + Compiled>(program: P) -> Vec<[u32; 3]> {
    links(program).push.iter().map(|&PushCopy { from, to, len }| [from, to, len]).collect()
}

#[derive(Vertex)]
struct Mesh {
    position: [f32; 3],
    normal: [f32; 4],
    tex_coord: [f32; 2],
}

#[derive(Vertex)]
#[vertex(instance)]
struct Placement {
    model: [[f32; 4]; 4],
    #[vertex(normalized)]
    tint: [u8; 4],
}

#[derive(Vertex)]
struct Unnamed([f32; 3], [f32; 3], [f32; 2]);

program! {
    struct ByName {
        vertex: inline r"#version 330 core
            in vec2 aTexCoord;
            in vec3 in_normal;
            in vec4 POSITION;
            in float unused;
            void main() { gl_Position = POSITION + vec4(in_normal, aTexCoord.x); }",
        input: Mesh,
    }

    struct ByLocation {
        vertex: inline r"#version 330 core
            layout(location = 0) in vec3 xyz;
            layout(location = 3) in mat4 model;
            layout(location = 7) in vec4 rgba;
            void main() { gl_Position = model * vec4(xyz, 1.0) + rgba; }",
        input: (Mesh, Placement),
    }

    struct InOrder {
        vertex: inline r"#version 330 core
            in float weight;
            in vec3 position;
            in uint joint;
            void main() { gl_Position = vec4(position, weight * joint); }",
        input: (Mesh, f32, u32),
    }

    struct PastAnUnusedInput {
        vertex: inline r"#version 330 core
            in vec3 position;
            in vec3 normal;
            in vec2 uv;
            void main() { gl_Position = vec4(position, uv.x); }",
        input: Unnamed,
    }

    struct LeftToThePipeline {
        vertex: inline r"#version 330 core
            in vec4 anything;
            void main() { gl_Position = anything; }",
        input: dynamic,
    }
}

#[test]
fn inputs_find_their_attributes() {
    assert_eq!(attributes(ByName), [(0, 2), (0, 1), (0, 0)]);
    assert_eq!(attributes(ByLocation), [(0, 0), (1, 0), (1, 1), (1, 2), (1, 3), (1, 4)]);
    assert_eq!(attributes(InOrder), [(1, 0), (0, 0), (2, 0)]);
    assert_eq!(attributes(PastAnUnusedInput), [(0, 0), (0, 2)]);
    assert!(LeftToThePipeline::SIGNATURE.streams.is_none());
}

#[repr(C)]
#[derive(Block)]
struct Agreeing {
    model: glam::Mat4,
    tint: [f32; 3],
    time: f32,
}

#[repr(C)]
#[derive(Block)]
struct Plain {
    lit: bool,
    turn: glam::Mat3,
    weights: [f32; 2],
}

program! {
    struct OneCopy {
        vertex: inline r"#version 450
            layout(push_constant) uniform Constants { mat4 model; vec3 tint; float time; } pc;
            void main() { gl_Position = pc.model * vec4(pc.tint, pc.time); }",
        push: Agreeing,
    }

    struct Placed {
        vertex: inline r"#version 330 core
            uniform mat3 u_turn;
            uniform float u_weights[2];
            uniform bool u_lit;
            void main() { gl_Position = vec4(u_turn[1] * u_weights[1], u_lit); }",
        push: Plain,
    }

    struct BareValue {
        vertex: inline r"#version 330 core
            uniform mat4 transform;
            void main() { gl_Position = transform[0]; }",
        push: glam::Mat4,
    }
}

#[test]
fn push_data_is_copied_in_as_few_runs_as_its_layout_allows() {
    assert_eq!(copies(OneCopy), [[0, 0, 80]]);
    assert_eq!(copies(BareValue), [[0, 0, 64]]);
    let columns = [[4, 0, 12], [16, 16, 12], [28, 32, 12]];
    assert_eq!(copies(Placed), [columns, [[40, 48, 4], [44, 64, 4], [0, 80, 1]]].concat());
}

#[repr(C)]
#[derive(Block)]
struct Light {
    position: [f32; 3],
    _pad: u32,
    colour: glam::Vec3,
    on: u32,
}

#[repr(C)]
#[derive(Block)]
struct Padded {
    value: f32,
    _pad: [u32; 3],
}

#[repr(C)]
#[derive(Block)]
struct Frame {
    lights: [Light; 1000],
    weights: [Padded; 4],
    turn: glam::Mat3A,
    named_otherwise: f32,
    unread: bool,
}

#[repr(C)]
#[derive(Block)]
struct Header {
    count: u32,
    items: [f32; 1],
}

#[derive(Bindings)]
struct Blocks {
    frame: Uniform<Frame>,
    camera: Uniform<glam::Mat4>,
    sun: Uniform<Light>,
    lights: StorageMut<Light>,
    points: Storage<glam::Vec3A>,
    list: Storage<Header>,
}

#[derive(Bindings)]
struct Textures {
    material_diffuse: Sampler2D,
    #[bindings(name = "shadowMap")]
    depths: [Sampler2DArray<Shadow>; 2],
    cells: Sampler3D<u32>,
}

#[derive(Block)]
struct Offset {
    offset: [f32; 4],
}

#[derive(Block)]
struct Tint {
    tint: [f32; 4],
}

#[derive(Bindings)]
struct Colours {
    ubo: Uniform<Tint>,
}

#[derive(Bindings)]
struct Places {
    ubo: Uniform<Offset>,
}

program! {
    struct Resources {
        vertex: inline r"#version 450
            struct Light { vec3 position; vec3 colour; bool on; };
            uniform Frame { Light all[1000]; float weights[4]; mat3 turn; float time; };
            uniform Matrices { mat4 view; } camera;
            uniform Sun { Light light; };
            readonly buffer Lights { Light more[]; };
            readonly buffer Points { vec3 points[]; };
            readonly buffer List { uint count; float items[]; };
            struct Material { sampler2D diffuse; };
            uniform Material material;
            uniform sampler2DArrayShadow shadowMap[2];
            uniform usampler3D u_cells;
            void main() {
                vec3 p = all[9].position * weights[3] * turn + light.colour + more[1].colour;
                gl_Position = camera.view * vec4(p + points[2], time + items[count])
                    + texture(material.diffuse, p.xy) + texture(u_cells, p)
                    + texture(shadowMap[1], p.xyzz);
            }",
        bindings: (Blocks, Textures),
    }

    struct OneNameForTwoBlocks {
        vertex: inline r"#version 450
            uniform UBO { vec4 offset; };
            void main() { gl_Position = offset; }",
        fragment: inline r"#version 450
            uniform UBO { vec4 tint; };
            out vec4 colour;
            void main() { colour = tint; }",
        bindings: (Colours, Places),
    }
}

#[test]
fn resources_find_their_fields() {
    let expected = [
        ("Frame", 0, 0),
        ("Lights", 0, 3),
        ("List", 0, 5),
        ("Matricescamera", 0, 1),
        ("Points", 0, 4),
        ("Sun", 0, 2),
        ("material.diffuse", 1, 0),
        ("shadowMap", 1, 1),
        ("u_cells", 1, 2),
    ];
    assert_eq!(slots(Resources), expected.map(|(name, set, at)| (name.to_owned(), set, at)));
    assert_eq!(slots(OneNameForTwoBlocks), [("UBO".into(), 1, 0), ("UBO".into(), 0, 0)]);
}

program! {
    /// Attributes and visibility go to the struct.
    #[derive(Default, PartialEq)]
    pub(crate) struct EveryStage {
        vertex: inline r"#version 450
            layout(location = 5) out vec3 sent;
            void main() { sent = vec3(NUMBER, NEGATIVE, TEXT); }",
        tess_control: inline r"#version 450
            layout(vertices = 3) out;
            layout(location = 5) in vec3 received[];
            out Corner { vec3 position; } corners[];
            void main() { corners[gl_InvocationID].position = received[gl_InvocationID]; }",
        tess_eval: inline r"#version 450
            layout(triangles) in;
            in Corner { vec3 position; } corners[];
            out vec3 normal;
            void main() { normal = corners[0].position; }",
        geometry: inline r"#version 450
            layout(triangles) in;
            layout(points, max_vertices = 1) out;
            in vec3 normal[];
            out vec3 shade;
            void main() { shade = normal[0]; gl_Position = vec4(0.0); EmitVertex(); }",
        fragment: inline r"#version 450
            #if !BARE || !YES || NO || NUMBER != 16
            #error a define has the wrong value
            #endif
            in vec3 shade;
            out vec4 colour;
            void main() { colour = vec4(shade, 1.0); }",
        defines: { NUMBER: 0x10, NEGATIVE: -1.5, TEXT: "sqrt(2.0)", BARE, YES: true, NO: false },
    }

    #[cfg(false)]
    struct Absent { vertex: "no such file", input: NoSuchType }
}

/// Types that reach the macro through another, in a scope that hides what its expansion names.
mod hostile {
    struct Shader;
    struct Some;
    struct Err;
    type Type = super::Colours;

    macro_rules! wrapped {
        ($bindings:ty) => {
            lockstride::program! {
                struct Input { compute: inline "#version 450\nvoid main() {}", bindings: $bindings }
            }
        };
    }
    wrapped!((Type, super::Textures));
}

program! {
    struct FromFiles {
        vertex: "tests/compile/shaders/tinted.vert",
        input: [f32; 2],
    }
}

/// Cargo builds a target again when a file in the list that rustc left beside it changes.
#[test]
fn a_nested_include_is_a_dependency_of_the_build() {
    let list = fs::read_to_string(env::current_exe().unwrap().with_extension("d")).unwrap();
    assert!(list.contains("depth.glsl"), "{list}");
}

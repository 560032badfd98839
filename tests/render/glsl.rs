//! GLSL as people write it, in the cases that glslang and SPIRV-Cross alone get wrong or refuse.

use bytemuck::{Pod, Zeroable};
use lockstride::*;

use crate::harness::{Image, Outcome};

on_both_backends! {
    initialisers_hold_until_a_field_replaces_them,
    varyings_never_cross_or_collide,
    tutorial_uniforms_reach_their_members,
    push_blocks_that_overlap_and_need_std430_merge,
    arrays_of_bools_are_passed_whole,
    large_push_data_is_read_by_both_stages,
    one_block_name_means_two_buffers,
    the_instance_index_counts_from_the_first_instance,
    a_specialized_array_length_moves_no_member,
    arrays_of_row_major_matrices_are_copied_whole,
    old_opengl_words_draw,
    clip_distances_clip,
    clip_distances_are_copied_whole: GEOMETRY | TESSELLATION,
    geometry_stages_read_back_the_position_that_they_wrote: GEOMETRY,
    stages_of_different_versions_pass_blocks_and_structs: GEOMETRY | TESSELLATION,
}

/// Declares a program in which `COVER` is the position of a triangle that covers the target.
macro_rules! covering {
    ($name:ident, $vertex:literal, $fragment:literal $(, $key:ident: $ty:ty)* $(,)?) => {
        program! {
            struct $name {
                vertex: inline $vertex,
                fragment: inline $fragment,
                defines: { COVER: "vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1)" },
                $($key: $ty,)*
            }
        }
    };
}

fn desc() -> PipelineDesc<'static> {
    PipelineDesc::new(TargetFormats::new([Format::Rgba8Unorm]))
}

/// Draws three vertices after `prepare`, and asserts that every pixel is `expected`.
#[track_caller]
fn assert_fills<P: Program<Input = ()>>(
    device: &Device,
    pipeline: &Pipeline<P>,
    expected: [u8; 4],
    prepare: impl FnOnce(&mut Bound<'_, P>) -> Result<()>,
) -> Outcome {
    let image = Image::draw(device, [2, 2], |pass| {
        let mut bound = pass.bind(pipeline)?;
        prepare(&mut bound)?;
        bound.draw(Draw::count(3)).map(drop)
    })?;
    image.assert_close(&Image::from_fn([2, 2], |_, _| expected));
    Ok(())
}

fn one_texel(device: &Device, texel: [u8; 4]) -> Result<Sampler2D> {
    let texture =
        device.texture_with(&TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]), &[texel])?;
    Ok(Sampler2D::new(&texture, &device.sampler(&SamplerDesc::NEAREST)?))
}

fn initialisers_hold_until_a_field_replaces_them(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Values {
        red: f32,
        index: i32,
    }
    covering! { Initialised,
        "#version 330 core\nvoid main() { gl_Position = COVER; }",
        "#version 330 core
        uniform float red = 1.0, green = 0.1 * 4.0;
        uniform float blues[] = float[](0.2, 0.6);
        uniform int index;
        uniform bool opaque = true;
        out vec4 colour;
        void main() { colour = vec4(red, green, blues[index], opaque); }",
        push: Values,
    }
    let pipeline = device.pipeline(Initialised, &desc())?;
    let values = Values { red: 0.2, index: 1 };
    assert_fills(device, &pipeline, [51, 102, 153, 255], |bound| bound.push(&values).map(drop))
}

fn varyings_never_cross_or_collide(device: &Device) -> Outcome {
    covering! { Varyings,
        "#version 440
        out float red;
        layout(location = 0) out float green;
        out float scratch;
        out float blue;
        layout(location = 1) out Written { float a; } written;
        void main() {
            scratch = 0.2;
            red = scratch; green = 0.4; blue = 0.6; written.a = 0.8;
            gl_Position = COVER;
        }",
        "#version 450
        in vec3 unread_and_never_written;
        layout(location = 0) in float blue_is_not_this;
        layout(location = 2) in float blue;
        in float red;
        layout(location = 1) in Read { float alpha; };
        out vec4 colour;
        void main() { colour = vec4(red, blue_is_not_this, blue, alpha); }",
    }
    assert_fills(device, &device.pipeline(Varyings, &desc())?, [51, 102, 153, 204], |_| Ok(()))
}

/// No resource has a binding, and the struct's samplers must leave it.
fn tutorial_uniforms_reach_their_members(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Material {
        lit: bool,
        gain: f32,
    }
    #[derive(Block)]
    struct Values {
        flags: [bool; 2],
        material: Material,
    }
    #[derive(Bindings)]
    struct Maps {
        material_specular: Sampler2D,
        extra: Uniform<[f32; 4]>,
        material_diffuse: Sampler2D,
    }
    covering! { Tutorial,
        "#version 330 core\nvoid main() { gl_Position = COVER; }",
        "#version 330 core
        struct Material { sampler2D diffuse; bool lit; sampler2D specular; float gain; };
        uniform Material material;
        uniform bvec2 flags;
        uniform samplerCube unused;
        layout(std140) uniform Extra { vec4 offset; };
        out vec4 colour;
        float shine(Material m) { return m.lit ? texture(m.specular, vec2(0)).g * m.gain : 0.0; }
        void main() {
            float diffuse = texture(material.diffuse, vec2(0)).r;
            colour = vec4(diffuse, shine(material), flags) + offset;
        }",
        push: Values,
        bindings: Maps,
    }
    let maps = device.group(&Maps {
        material_diffuse: one_texel(device, [10, 20, 0, 0])?,
        material_specular: one_texel(device, [30, 40, 0, 0])?,
        extra: Uniform::new(&device.buffer(&[[0.0, 0.0, 0.2, 0.0]])?),
    })?;
    let values = Values { flags: [false, true], material: Material { lit: true, gain: 2.0 } };
    assert_fills(device, &device.pipeline(Tutorial, &desc())?, [10, 80, 51, 255], |bound| {
        bound.group(&maps)?.push(&values).map(drop)
    })
}

fn push_blocks_that_overlap_and_need_std430_merge(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Packed {
        weights: [f32; 2],
        turn: [[f32; 2]; 2],
    }
    #[derive(Block)]
    struct Values {
        packed_values: Packed,
        blue: f32,
        alpha: f32,
    }
    covering! { Overlapping,
        "#version 450
        struct Packed { float weights[2]; mat2 turn; };
        layout(push_constant) uniform Push { Packed packed_values; float blue; } push;
        layout(location = 0) out vec3 rgb;
        vec2 pick(Packed whole) { return vec2(whole.weights[1], whole.turn[1].x); }
        void main() { rgb = vec3(pick(push.packed_values), push.blue); gl_Position = COVER; }",
        "#version 450
        layout(push_constant) uniform Push { float alpha; } push;
        uniform float blue;
        layout(location = 0) in vec3 rgb;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(rgb.rg, rgb.b + blue, push.alpha); }",
        push: Values,
    }
    let packed_values = Packed { weights: [1.0, 0.2], turn: [[1.0, 1.0], [0.4, 1.0]] };
    let values = Values { packed_values, blue: 0.3, alpha: 0.8 };
    let pipeline = device.pipeline(Overlapping, &desc())?;
    assert_fills(device, &pipeline, [51, 102, 153, 204], |bound| bound.push(&values).map(drop))
}

fn arrays_of_bools_are_passed_whole(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Values {
        grid: [[bool; 2]; 2],
        pairs: [[bool; 2]; 2],
    }
    covering! { Bools,
        "#version 450\nvoid main() { gl_Position = COVER; }",
        "#version 450
        layout(push_constant) uniform Push { bool grid[2][2]; };
        uniform bvec2 pairs[2];
        out vec4 colour;
        vec4 pick(bool a[2][2], bvec2 b[2]) { return vec4(a[0][1], a[1][0], b[1]); }
        void main() { colour = pick(grid, pairs); }",
        push: Values,
    }
    let values =
        Values { grid: [[false, true], [false, true]], pairs: [[false, true], [true, false]] };
    let pipeline = device.pipeline(Bools, &desc())?;
    assert_fills(device, &pipeline, [255, 0, 255, 0], |bound| bound.push(&values).map(drop))
}

fn large_push_data_is_read_by_both_stages(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Values {
        ramp: [f32; 1023],
        last: i32,
    }
    covering! { Large,
        "#version 330 core
        uniform float ramp[1023];
        out float red;
        void main() { red = ramp[51]; gl_Position = COVER; }",
        "#version 330 core
        uniform int last;
        uniform float ramp[1023];
        in float red;
        out vec4 colour;
        void main() { colour = vec4(red, ramp[102], ramp[last], 1); }",
        push: Values,
    }
    let ramp = std::array::from_fn(|index| (index % 256) as f32 / 255.0);
    assert_fills(device, &device.pipeline(Large, &desc())?, [51, 102, 254, 255], |bound| {
        bound.push(&Values { ramp, last: 1022 }).map(drop)
    })
}

fn one_block_name_means_two_buffers(device: &Device) -> Outcome {
    #[derive(Bindings)]
    struct Blocks {
        fragment_ubo: Uniform<[f32; 4]>,
        vertex_ubo: Uniform<[f32; 4]>,
    }
    covering! { TwoBlocks,
        "#version 450
        layout(binding = 0) uniform UBO { vec2 rg; } ubo;
        layout(location = 0) out vec2 rg;
        void main() { rg = ubo.rg; gl_Position = COVER; }",
        "#version 450
        layout(binding = 1) uniform UBO { vec4 tint; } ubo;
        layout(location = 0) in vec2 rg;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(rg, ubo.tint.ba); }",
        bindings: Blocks,
    }
    let blocks = device.group(&Blocks {
        vertex_ubo: Uniform::new(&device.buffer(&[[0.2, 0.4, 0.0, 0.0]])?),
        fragment_ubo: Uniform::new(&device.buffer(&[[0.0, 0.0, 0.6, 0.8]])?),
    })?;
    let pipeline = device.pipeline(TwoBlocks, &desc())?;
    assert_fills(device, &pipeline, [51, 102, 153, 204], |bound| bound.group(&blocks).map(drop))
}

fn the_instance_index_counts_from_the_first_instance(device: &Device) -> Outcome {
    covering! { Instances,
        "#version 330 core
        flat out ivec2 instance;
        void main() { instance = ivec2(gl_InstanceID, gl_InstanceIndex); gl_Position = COVER; }",
        "#version 330 core
        flat in ivec2 instance;
        out vec4 colour;
        void main() { colour = vec4(instance * 10, 0, 255) / 255.0; }",
    }
    let pipeline = device.pipeline(Instances, &desc())?;
    let draw = Draw::count(3).instances(5..7);
    let image = Image::draw(device, [1, 1], |pass| pass.bind(&pipeline)?.draw(draw).map(drop))?;
    assert_result_eq!(image.at(0, 0), [60, 60, 0, 255]);
    Ok(())
}

fn a_specialized_array_length_moves_no_member(device: &Device) -> Outcome {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, Block)]
    struct Kernel {
        taps: [[f32; 4]; 3],
        base: [f32; 4],
    }
    #[derive(Bindings)]
    struct Blocks {
        kernel: Uniform<Kernel>,
    }
    covering! { Specialized,
        "#version 450\nvoid main() { gl_Position = COVER; }",
        "#version 450
        layout(constant_id = 7) const int TAPS = 3;
        uniform Kernel { vec4 taps[TAPS]; vec4 base; };
        out vec4 colour;
        void main() {
            colour = base;
            for (int i = 0; i < taps.length(); i++) colour += taps[i];
        }",
        bindings: Blocks,
    }
    let taps = [[0.2, 0.0, 0.0, 0.0], [0.0, 0.4, 0.0, 0.0], [0.0, 0.0, 0.6, 0.0]];
    let kernel = device.buffer(&[Kernel { taps, base: [0.0, 0.0, 0.0, 0.8] }])?;
    let blocks = device.group(&Blocks { kernel: Uniform::new(&kernel) })?;
    let pipeline = device.pipeline(Specialized, &desc().constants(&[("TAPS", Value::I32(2))]))?;
    assert_fills(device, &pipeline, [51, 102, 0, 204], |bound| bound.group(&blocks).map(drop))
}

fn arrays_of_row_major_matrices_are_copied_whole(device: &Device) -> Outcome {
    covering! { Rows,
        "#version 450\nvoid main() { gl_Position = COVER; }",
        "#version 450
        layout(row_major) uniform;
        struct Held { mat2 m[2]; };
        uniform mat2 plain[2] = mat2[](mat2(0), mat2(0, 0.2, 0.4, 0));
        uniform Held held[1] = Held[](Held(mat2[](mat2(0), mat2(0, 0.6, 0.8, 0))));
        out vec4 colour;
        vec2 corners(mat2 m[2]) { return vec2(m[1][0][1], m[1][1][0]); }
        void main() {
            Held copy[1] = held;
            colour = vec4(corners(plain), corners(copy[0].m));
        }",
    }
    let pipeline = device.pipeline(Rows, &desc())?;
    assert_fills(device, &pipeline, [51, 102, 153, 204], |bound| bound.push(&()).map(drop))
}

fn old_opengl_words_draw(device: &Device) -> Outcome {
    #[derive(Bindings)]
    struct Maps {
        sampler: Sampler2D,
    }
    covering! { Old,
        "#version 140\nvarying vec2 uv;\nvoid main() { uv = vec2(0.5); gl_Position = COVER; }",
        "#version 330 compatibility
        varying vec2 uv;
        uniform sampler2D sampler;
        void main() { gl_FragColor = texture2D(sampler, uv); }",
        bindings: Maps,
    }
    let maps = device.group(&Maps { sampler: one_texel(device, [10, 20, 30, 40])? })?;
    let pipeline = device.pipeline(Old, &desc())?;
    assert_fills(device, &pipeline, [10, 20, 30, 40], |bound| bound.group(&maps).map(drop))
}

/// The top left pixel of four is red, and the others stay black.
fn assert_top_left<P: Program<Input = ()>>(
    device: &Device,
    pipeline: &Pipeline<P>,
    vertices: u32,
) -> Outcome {
    let image = Image::draw(device, [2, 2], |pass| {
        pass.bind(pipeline)?.draw(Draw::count(vertices)).map(drop)
    })?;
    image.assert_close(&Image::from_fn([2, 2], |x, y| {
        [if x + y == 0 { 255 } else { 0 }, 0, 0, 255]
    }));
    Ok(())
}

fn clip_distances_clip(device: &Device) -> Outcome {
    covering! { Clipped,
        "#version 330 core
        void main() {
            gl_Position = COVER;
            gl_ClipDistance[0] = -gl_Position.x;
            gl_ClipDistance[1] = gl_Position.y;
        }",
        "#version 330 core\nout vec4 colour;\nvoid main() { colour = vec4(1, 0, 0, 1); }",
    }
    assert_top_left(device, &device.pipeline(Clipped, &desc())?, 3)
}

fn clip_distances_are_copied_whole(device: &Device) -> Outcome {
    program! {
        struct Copied {
            vertex: inline "#version 450
                out float gl_ClipDistance[2];
                void main() {
                    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1);
                    gl_ClipDistance = float[](-gl_Position.x, gl_Position.y);
                }",
            tess_control: inline "#version 450
                layout(vertices = 3) out;
                in gl_PerVertex { MEMBERS } gl_in[];
                out gl_PerVertex { MEMBERS } gl_out[];
                void main() {
                    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                    gl_out[gl_InvocationID].gl_ClipDistance = gl_in[gl_InvocationID].gl_ClipDistance;
                    gl_TessLevelOuter = float[](1, 1, 1, 1);
                    gl_TessLevelInner = float[](1, 1);
                }",
            tess_eval: inline "#version 450
                layout(triangles) in;
                in gl_PerVertex { MEMBERS } gl_in[];
                out gl_PerVertex { MEMBERS };
                void main() {
                    int corner = int(gl_TessCoord.y + 2 * gl_TessCoord.z + 0.5);
                    gl_Position = gl_in[corner].gl_Position;
                    gl_ClipDistance = gl_in[corner].gl_ClipDistance;
                }",
            geometry: inline "#version 450
                layout(triangles) in;
                layout(triangle_strip, max_vertices = 3) out;
                in gl_PerVertex { MEMBERS } gl_in[];
                out gl_PerVertex { MEMBERS };
                void main() {
                    for (int i = 0; i < 3; i++) {
                        gl_Position = gl_in[i].gl_Position;
                        float[2] whole = gl_in[i].gl_ClipDistance;
                        for (uint j = 0; j < 2; j++) {
                            gl_ClipDistance[j] = (whole[j] + gl_in[i].gl_ClipDistance[j] * 3) / 4;
                        }
                        EmitVertex();
                    }
                }",
            fragment: inline "#version 450
                out vec4 colour;
                void main() { colour = vec4(1, 0, 0, 1); }",
            defines: { MEMBERS: "vec4 gl_Position; float gl_ClipDistance[2];" },
        }
    }
    assert_top_left(device, &device.pipeline(Copied, &desc().topology(Topology::Patches(3)))?, 3)
}

fn geometry_stages_read_back_the_position_that_they_wrote(device: &Device) -> Outcome {
    program! {
        struct Sprite {
            vertex: inline "#version 330 core
                void main() { gl_Position = vec4(-1, 1, 0, 1); }",
            geometry: inline "#version 330 core
                layout(points) in;
                layout(triangle_strip, max_vertices = 4) out;
                out float red;
                void emit(vec2 step) {
                    gl_Position.xy += step;
                    red = gl_Position.y >= 0.0 ? gl_in[0].gl_Position.y : 0.0;
                    EmitVertex();
                }
                void main() {
                    gl_Position = gl_in[0].gl_Position;
                    emit(vec2(0, 0)); emit(vec2(0, -1)); emit(vec2(1, 1)); emit(vec2(0, -1));
                }",
            fragment: inline "#version 330 core
                in float red;
                out vec4 colour;
                void main() { colour = vec4(red, 0, 0, 1); }",
        }
    }
    assert_top_left(device, &device.pipeline(Sprite, &desc().topology(Topology::Points))?, 1)
}

/// Each version has its own `gl_PerVertex`, and Vulkan wants neighbours to have the same.
fn stages_of_different_versions_pass_blocks_and_structs(device: &Device) -> Outcome {
    program! {
        struct Chain {
            vertex: inline "#version 450
                struct Paint { float red; };
                out gl_PerVertex { vec4 gl_Position; };
                layout(location = 3) out Paint paint;
                void main() { paint.red = 0.25; gl_Position = vec4(-1, 0, 0, 1); }",
            tess_control: inline "#version 410
                layout(vertices = 1) out;
                struct Ink { float amount; };
                layout(location = 3) in Ink ink[];
                out Data { float red; } data[];
                patch out float gain;
                void main() {
                    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
                    data[gl_InvocationID].red = ink[0].amount;
                    gain = 2;
                    gl_TessLevelOuter = float[](1, 1, 1, 1);
                    gl_TessLevelInner = float[](1, 1);
                }",
            tess_eval: inline "#version 460
                layout(quads) in;
                in Data { float red; } before[];
                patch in float gain;
                out Data { float red; } after;
                void main() {
                    after.red = before[0].red * gain;
                    gl_Position = gl_in[0].gl_Position + vec4(gl_TessCoord.xy, 0, 0);
                }",
            geometry: inline "#version 150
                layout(triangles) in;
                layout(triangle_strip, max_vertices = 3) out;
                in Data { float red; } before[];
                out Data { float red; } after;
                void main() {
                    for (int i = 0; i < gl_in.length(); i++) {
                        after.red = before[i].red * 2.0;
                        gl_Position = gl_in[i].gl_Position;
                        EmitVertex();
                    }
                }",
            fragment: inline "#version 330 core
                in Data { float red; };
                out vec4 colour;
                void main() { colour = vec4(red, 0, 0, 1); }",
        }
    }
    assert_top_left(device, &device.pipeline(Chain, &desc().topology(Topology::Patches(1)))?, 1)
}

#[cfg(feature = "runtime-glsl")]
#[path = "../../examples/hot_reload/main.rs"]
mod hot_reload;

#[cfg(feature = "runtime-glsl")]
mod reloading {
    use std::fs;

    use super::hot_reload::{HotReload, Options};
    use super::*;
    use crate::common::Example;
    use crate::harness::read_texture;

    on_both_backends!(a_broken_edit_keeps_the_last_good_pipeline);

    fn a_broken_edit_keeps_the_last_good_pipeline(device: &Device) -> Outcome {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path();
        let (shader, include) = (folder.join("main.frag"), folder.join("colour.glsl"));
        let main = "out vec4 colour;\nvoid main() { colour = COLOUR; }";
        fs::write(&shader, format!("#version 330 core\n#include \"colour.glsl\"\n{main}"))?;

        let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [1, 1]))?;
        let mut example =
            HotReload::new(device, target.formats(), &Options { fragment: Some(shader) })?;
        let edits = [
            ("#define COLOUR vec4(1, 0, 0, 1)", [255, 0, 0, 255]),
            ("#define COLOUR vec4(1, 0", [255, 0, 0, 255]),
            ("uniform vec4 no_such_field;\n#define COLOUR no_such_field", [255, 0, 0, 255]),
            ("uniform float time;\n#define COLOUR vec4(0, time, 0, 1)", [0, 255, 0, 255]),
        ];
        for (text, expected) in edits {
            fs::write(&include, text)?;
            let mut encoder = device.encoder();
            example.draw(device, &mut encoder, &target, 1.0)?;
            assert_result_eq!(
                read_texture::<[u8; 4]>(device, encoder, &target)?,
                [expected],
                "{text}"
            );
        }
        Ok(())
    }
}

//! Programs of several stages: what passes between them, and what they ask of a pipeline.

use lockstride::*;

use crate::harness::{Image, Outcome, assert_fails, read_texture};

on_both_backends!(
    stages_share_push_data_by_name,
    two_stages_give_one_name_to_two_blocks,
    a_precompiled_program_draws,
    points_need_a_size,
    outputs_must_suit_their_targets,
    a_geometry_stage_feeds_the_fragment_stage: GEOMETRY,
    topologies_must_suit_the_stages: GEOMETRY | TESSELLATION,
);

#[cfg(feature = "runtime-glsl")]
on_both_backends!(new_source_keeps_the_type_of_the_pipeline);

/// A triangle that covers the target.
const COVER: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

fn rgba8() -> PipelineDesc<'static> {
    PipelineDesc::new(TargetFormats::new([Format::Rgba8Unorm]))
}

#[track_caller]
fn assert_filled(image: Image, colour: [u8; 4]) {
    image.assert_close(&Image::from_fn(image.size, |_, _| colour));
}

fn stages_share_push_data_by_name(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Channels {
        blue: f32,
        green: f32,
        red: f32,
    }
    program! {
        struct Shares {
            vertex: inline r"#version 450
                layout(push_constant) uniform Early { float red; float green; };
                in vec2 position;
                out vec2 sent;
                void main() { gl_Position = vec4(position, 0.0, 1.0); sent = vec2(red, green); }",
            fragment: inline r"#version 450
                layout(push_constant) uniform Late { float blue; float red; };
                in vec2 sent;
                out vec4 colour;
                void main() { colour = vec4(sent, blue, red); }",
            input: [f32; 2],
            push: Channels,
        }
    }
    let (pipeline, cover) = (device.pipeline(Shares, &rgba8())?, device.buffer(&COVER)?);
    let channels = Channels { red: 0.2, green: 0.4, blue: 0.6 };
    let image = Image::draw(device, [2, 2], |pass| {
        pass.bind(&pipeline)?.push(&channels)?.draw(&cover).map(drop)
    })?;
    assert_filled(image, [51, 102, 153, 51]);
    Ok(())
}

fn two_stages_give_one_name_to_two_blocks(device: &Device) -> Outcome {
    #[derive(Bindings)]
    struct Blocks {
        fragment_ubo: Uniform<[f32; 4]>,
        vertex_ubo: Uniform<f32>,
    }
    program! {
        struct Namesakes {
            vertex: inline r"#version 450
                layout(binding = 0) uniform UBO { float scale; } ubo;
                in vec2 position;
                void main() { gl_Position = vec4(position * ubo.scale, 0.0, 1.0); }",
            fragment: inline r"#version 450
                layout(binding = 1) uniform UBO { vec4 tint; } ubo;
                out vec4 colour;
                void main() { colour = ubo.tint; }",
            input: [f32; 2],
            bindings: Blocks,
        }
    }
    let (pipeline, cover) = (device.pipeline(Namesakes, &rgba8())?, device.buffer(&COVER)?);
    let blocks = device.group(&Blocks {
        fragment_ubo: Uniform::new(&device.buffer(&[[0.0, 0.4, 0.8, 1.0]])?),
        vertex_ubo: Uniform::new(&device.buffer(&[1.0])?),
    })?;
    let image = Image::draw(device, [2, 2], |pass| {
        pass.bind(&pipeline)?.group(&blocks)?.draw(&cover).map(drop)
    })?;
    assert_filled(image, [0, 102, 204, 255]);
    Ok(())
}

use lockstride as gfx;
include!("../compile/shaders/tinted.rs");

fn draw_tinted(device: &Device, pipeline: &Pipeline<Tinted>) -> Result<Image> {
    let (cover, paint) = (device.buffer(&COVER)?, Paint { tint: [0.4, 0.8, 1.2, 2.0] });
    Image::draw(device, [2, 2], |pass| pass.bind(pipeline)?.push(&paint)?.draw(&cover).map(drop))
}

fn a_precompiled_program_draws(device: &Device) -> Outcome {
    let pipeline = device.pipeline(Tinted, &rgba8())?;
    assert_filled(draw_tinted(device, &pipeline)?, [51, 102, 153, 255]);
    Ok(())
}

#[cfg(feature = "runtime-glsl")]
fn new_source_keeps_the_type_of_the_pipeline(device: &Device) -> Outcome {
    let mut pipeline = device.pipeline(runtime::reload(Tinted)?, &rgba8())?;
    assert_filled(draw_tinted(device, &pipeline)?, [51, 102, 153, 255]);

    let edited = "#version 330 core\nuniform vec4 tint;\nout vec4 colour;\n\
                  void main() { colour = tint.bgra * STRENGTH; }";
    let edited = runtime::Source::Inline(edited.into());
    let sources = runtime::sources(Tinted).stage(runtime::Stage::Fragment, edited);
    pipeline = device.pipeline(runtime::compile::<Tinted>(&sources)?, &rgba8())?;
    assert_filled(draw_tinted(device, &pipeline)?, [153, 102, 51, 255]);
    Ok(())
}

fn points_need_a_size(device: &Device) -> Outcome {
    let points = device.pipeline(Tinted, &rgba8().topology(Topology::Points));
    assert_fails(points, ErrorKind::Topology, &["gl_PointSize"]);
    Ok(())
}

fn outputs_must_suit_their_targets(device: &Device) -> Outcome {
    program! {
        struct Identifies {
            vertex: "tests/compile/shaders/tinted.vert",
            fragment: inline r"#version 330 core
                out uvec4 id;
                void main() { id = uvec4(1, 2, 3, 16777217); }",
            input: [f32; 2],
        }
    }
    assert_fails(
        device.pipeline(Identifies, &rgba8()),
        ErrorKind::Mismatch,
        &["`id`", "Rgba8Unorm"],
    );

    let target = device.texture(&TextureDesc::target(Format::Rgba32Uint, [1, 1]))?;
    let pipeline = device.pipeline(Identifies, &PipelineDesc::new(target.formats()))?;
    let mut encoder = device.encoder();
    encoder.render(target.keep())?.bind(&pipeline)?.draw(&device.buffer(&COVER)?)?;
    assert_result_eq!(read_texture::<u32>(device, encoder, &target)?, [1, 2, 3, 16777217]);
    Ok(())
}

fn a_geometry_stage_feeds_the_fragment_stage(device: &Device) -> Outcome {
    program! {
        struct Relays {
            vertex: inline r"#version 330 core
                in vec2 position;
                out vec3 normal;
                void main() { gl_Position = vec4(position, 0.0, 1.0); normal = vec3(0.2, 0.4, 0.6); }",
            geometry: inline r"#version 330 core
                layout(triangles) in;
                layout(triangle_strip, max_vertices = 3) out;
                in vec3 normal[];
                out vec3 shade;
                void main() {
                    for (int i = 0; i < 3; i++) {
                        gl_Position = gl_in[i].gl_Position;
                        shade = normal[i].zyx;
                        EmitVertex();
                    }
                }",
            fragment: inline r"#version 330 core
                in vec3 shade;
                out vec4 colour;
                void main() { colour = vec4(shade, 1.0); }",
            input: [f32; 2],
        }
    }
    let (pipeline, cover) = (device.pipeline(Relays, &rgba8())?, device.buffer(&COVER)?);
    let image = Image::draw(device, [2, 2], |pass| pass.bind(&pipeline)?.draw(&cover).map(drop))?;
    assert_filled(image, [153, 102, 51, 255]);
    Ok(())
}

fn topologies_must_suit_the_stages(device: &Device) -> Outcome {
    program! {
        struct Adjacent {
            vertex: inline "#version 450\nvoid main() { gl_Position = vec4(0.0); }",
            geometry: inline r"#version 450
                layout(triangles_adjacency) in;
                layout(line_strip, max_vertices = 2) out;
                void main() { gl_Position = gl_in[5].gl_Position; EmitVertex(); }",
        }

        struct Tessellated {
            vertex: inline "#version 450\nvoid main() { gl_Position = vec4(0.0); }",
            tess_control: inline r"#version 450
                layout(vertices = 3) out;
                void main() { gl_TessLevelInner[0] = 1.0; }",
            tess_eval: inline r"#version 450
                layout(triangles) in;
                void main() { gl_Position = gl_TessCoord.xyzz; }",
        }
    }
    device.pipeline(Adjacent, &rgba8().topology(Topology::TrianglesAdjacency))?;
    device.pipeline(Tessellated, &rgba8().topology(Topology::Patches(3)))?;
    assert_fails(device.pipeline(Adjacent, &rgba8()), ErrorKind::Topology, &["TrianglesAdjacency"]);
    assert_fails(device.pipeline(Tessellated, &rgba8()), ErrorKind::Topology, &["Patches"]);
    Ok(())
}

//! Programs fed by name, with no Rust type, alone and beside typed groups.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    a_material_draws_beside_a_typed_group,
    a_group_serves_every_program_with_its_fields,
    other_fields_are_refused,
    values_land_where_the_shader_reads_them,
    storage_and_images_are_bound_by_name,
    mistakes_name_their_cause_and_change_nothing,
    layouts_go_with_their_programs,
    names_that_stages_share_and_names_with_brackets,
    a_reader_and_a_writer_share_a_group,
    transient_data_is_never_written,
    each_block_keeps_its_own_declaration,
);

program! {
    struct Material {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform Tint { vec4 color; } tint;
            uniform Surface { float gain; vec3 glow; } surface;
            uniform sampler2D maps[2];
            uniform float blue = 1;
            out vec4 result;
            void main() {
                vec4 texel = texture(maps[0], vec2(0.5)) + texelFetch(maps[1], ivec2(0), 0);
                result = tint.color * texel * surface.gain + vec4(surface.glow.xy, blue, 0);
            }",
        push: dynamic,
        bindings: (Tint, dynamic),
    }

    // The same fields, declared in another order, at another set, and with `gain` unused.
    struct Variant {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform float blue = 0;

            uniform sampler2D maps[2];
            uniform Surface { float gain; vec3 glow; } surface;
            out vec4 result;
            void main() { result = vec4(texture(maps[1], vec2(0.5)).r, surface.glow.y, blue, 1); }",
        push: dynamic,
        bindings: dynamic,
    }

    struct Stranger {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform Surface { float gloss; vec3 glow; } surface;
            uniform sampler2D maps[2];
            uniform int blue;
            out vec4 result;
            void main() { result = texture(maps[1], vec2(0.5)) * surface.gloss * surface.glow.x * blue; }",
        push: dynamic,
        bindings: dynamic,
    }
}

fn texel(loader: &Loader, rgba: [u8; 4]) -> Result<Texture> {
    loader.texture_with(&TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]).label("map"), &[rgba])
}

/// `gain` is 0.5, `glow` is green, and the maps hold reds of 40 and 60.
fn filled(loader: &Loader, mut bindings: DynamicBindings) -> Result<DynamicBindings> {
    let mut surface = bindings.block("surface")?;
    surface.set("gain", &0.5_f32)?.set_numbers("glow", &[0.0, 1.0, 0.0])?;
    bindings
        .set("Surface", &loader.buffer(surface.bytes())?)?
        .set("maps[0]", (&texel(loader, [40, 0, 0, 255])?, &loader.sampler(&SamplerDesc::LINEAR)?))?
        .set("maps[1]", &texel(loader, [60, 0, 0, 255])?)?;
    Ok(bindings)
}

fn pixel(device: &Device, draw: impl FnOnce(&mut Pass<'_>) -> Result<()>) -> Result<[u8; 4]> {
    let (target, mut encoder) = (rgba8_target(device, [1, 1])?, device.encoder());
    draw(&mut encoder.render(target.keep())?)?;
    Ok(read_texture(device, encoder, &target)?[0])
}

fn a_material_draws_beside_a_typed_group(device: &Device) -> Outcome {
    let pipeline = device.pipeline(Material, &rgba8_desc())?;
    let bindings = filled(device, pipeline.bindings())?;
    let fields = bindings.fields().iter().map(|field| (field.name, field.count));
    assert_eq!(Vec::from_iter(fields), [("maps", 2), ("surface", 1)], "`tint` is typed");
    let (tint, material) =
        (device.group(&Tint::new(&device.buffer(&[WHITE])?))?, device.group(&bindings)?);
    let mut push = pipeline.push_data();
    let kept = pixel(device, |pass| {
        pass.bind(&pipeline)?
            .group(&tint)?
            .group(&material)?
            .push(&push)?
            .draw(Draw::count(3))
            .map(drop)
    })?;
    assert_result_eq!(kept, [50, 255, 255, 255]);

    let blue = push.field::<f32>("blue")?;
    let once = pixel(device, |pass| {
        let mut bound = pass.bind(&pipeline)?;
        let (mut surface, mut bindings) = (bindings.block("Surface")?, bindings.clone());
        bindings.set("surface", bound.transient(surface.set("gain", &2.0_f32)?.bytes())?)?;
        bound.group(&tint)?.group_once(&bindings)?.push(push.write(&blue, &0.0)?)?;
        bound.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(once, [200, 0, 0, 255]);
    Ok(())
}

fn a_group_serves_every_program_with_its_fields(device: &Device) -> Outcome {
    let material = device.pipeline(Material, &rgba8_desc())?;
    let (group, push) =
        (device.group(&filled(device, material.bindings())?)?, material.push_data());
    drop(material);
    device.wait()?;
    let [variant, again] = [(); 2].map(|()| device.pipeline(Variant, &rgba8_desc()));
    let drawn = pixel(device, |pass| {
        pass.bind(&again?)?.group(&group)?;
        pass.bind(&variant?)?.push(&push)?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(drawn, [60, 255, 255, 255]);
    Ok(())
}

fn other_fields_are_refused(device: &Device) -> Outcome {
    let variant = device.pipeline(Variant, &rgba8_desc())?;
    let stranger = device.pipeline(Stranger, &rgba8_desc())?;
    let (bindings, push) = (filled(device, variant.bindings())?, variant.push_data());
    let group = device.group(&bindings)?;
    let words = ["other fields", "Stranger"];
    pixel(device, |pass| {
        pass.bind(&variant)?.group(&group)?;
        let mut bound = pass.bind(&stranger)?;
        assert_fails(bound.group(&group), ErrorKind::Mismatch, &words);
        assert_fails(bound.group_once(&bindings), ErrorKind::Mismatch, &words);
        assert_fails(bound.push(&push), ErrorKind::Mismatch, &["other uniforms", "Stranger"]);
        bound.push(&stranger.push_data())?;
        assert_fails(bound.draw(Draw::count(3)), ErrorKind::Missing, &["dynamic group"]);
        Ok(())
    })?;
    let field = push.field::<f32>("blue")?;
    assert_fails(stranger.push_data().write(&field, &1.0), ErrorKind::Mismatch, &["other members"]);
    Ok(())
}

// Copies the same members out of a uniform block and out of `push` data, which is over 128 bytes.
program! {
    struct Echo {
        compute: inline r"#version 450
            layout(local_size_x = 1) in;
            struct Light { vec3 colour; bool on; int kind; };
            #define MEMBERS(n) mat3 turn##n; Light lights##n[2]; float weights##n[3]; uint mask##n;
            uniform Values { MEMBERS(A) layout(row_major) mat2x3 rows; };
            layout(push_constant, std140) uniform Push { MEMBERS(B) };
            buffer Out { float numbers[]; };
            int next = 0;
            void put(float number) { numbers[next++] = number; }
            #define PUT(n) put(turn##n[2][1]); put(lights##n[1].colour.z); put(float(lights##n[1].on)); \
                put(lights##n[0].kind); put(weights##n[2]); put(mask##n);
            void main() { PUT(A) PUT(B) put(rows[1][0]); }",
        push: dynamic,
        bindings: dynamic,
    }
}

fn values_land_where_the_shader_reads_them(device: &Device) -> Outcome {
    #[derive(Block)]
    struct Light {
        kind: i32,
        on: bool,
        colour: [f32; 3],
    }

    let pipeline = device.pipeline(Echo, &PipelineDesc::compute())?;
    let (mut bindings, mut push) = (pipeline.bindings(), pipeline.push_data());
    let mut values = bindings.block("Values")?;
    let nine = Vec::from_iter((1..=9).map(f64::from));
    values
        .set_numbers("turnA", &nine)?
        .set_numbers("lightsA[1]", &[0.0, 0.0, 0.25, 1.0, 0.0])?
        .set_numbers("lightsA[0].kind", &[-3.0])?
        .set_numbers("weightsA[2]", &[1.5])?
        .set_numbers("maskA", &[7.0])?
        .set_numbers("rows", &nine[..6])?;
    assert_eq!(values.numbers("turnA")?, nine);
    push.set("turnB", &glam::Mat3::from_cols_array(&[1., 2., 3., 4., 5., 6., 7., 8., 9.]))?
        .set("lightsB[1].on", &256_u32)?
        .set("lightsB[1]", &Light { kind: 0, on: false, colour: [0.0, 0.0, 0.25] })?
        .set("lightsB[0].kind", &-3)?
        .set("weightsB", &[0.0, 0.0, 1.5_f32])?
        .set("maskB", &7_u32)?;
    let numbers = device.buffer(&[0.0_f32; 13])?;
    bindings
        .set("Values", &device.buffer(values.bytes())?)?
        .set("Out", StorageMut::new(&numbers))?;

    let mut encoder = device.encoder();
    encoder.compute(&pipeline)?.group_once(&bindings)?.push(&push)?.dispatch([1; 3])?;
    assert_result_eq!(
        read_buffer(device, encoder, &numbers)?,
        [8.0, 0.25, 1.0, -3.0, 1.5, 7.0, 8.0, 0.25, 0.0, -3.0, 1.5, 7.0, 4.0]
    );
    Ok(())
}

program! {
    struct Stamp {
        compute: inline r"#version 450
            layout(local_size_x = 1) in;
            readonly buffer List { uint extra; uint items[]; };
            layout(r32ui) writeonly uniform uimage2D canvas;
            void main() { imageStore(canvas, ivec2(0), uvec4(items[items.length() - 1] + extra)); }",
        bindings: dynamic,
    }
}

fn storage_and_images_are_bound_by_name(device: &Device) -> Outcome {
    let pipeline = device.pipeline(Stamp, &PipelineDesc::compute())?;
    let mut bindings = pipeline.bindings();
    let mut list = bindings.block("List")?;
    assert_fails(list.set("items[0]", &1_u32), ErrorKind::OutOfRange, &["`items`", "append"]);
    let header = list.set("extra", &30_u32)?.bytes();
    assert_fails(bindings.set("List", &device.buffer(header)?), ErrorKind::Size, &["at least 8"]);
    let bytes = device.buffer(&[header, bytemuck::cast_slice(&[1_u32, 2, 12])].concat())?;
    let image = |format| device.texture(&TextureDesc::storage(format, [1, 1]));
    assert_fails(
        bindings.set("canvas", &image(Format::R32Float)?),
        ErrorKind::Format,
        &["R32Uint"],
    );
    let canvas = image(Format::R32Uint)?;
    let group = device.group(bindings.set("List", &bytes)?.set("canvas", &canvas)?)?;
    let mut encoder = device.encoder();
    encoder.compute(&pipeline)?.group(&group)?.dispatch([1; 3])?;
    assert_result_eq!(read_texture::<u32>(device, encoder, &canvas)?, [42]);
    Ok(())
}

fn mistakes_name_their_cause_and_change_nothing(device: &Device) -> Outcome {
    use ErrorKind::*;
    #[derive(Clone, Copy, Block, bytemuck::NoUninit)]
    #[repr(C)]
    struct Unpadded {
        gain: f32,
        glow: [f32; 3],
    }

    let pipeline = device.pipeline(Variant, &rgba8_desc())?;
    assert_fails(device.group(&pipeline.bindings()), Missing, &["`maps[0]`", "`set`"]);
    let mut bindings = filled(device, pipeline.bindings())?;
    let (map, bytes) = (texel(device, [0; 4])?, device.buffer(&[0_u8; 8])?);
    let cube = device.texture(&TextureDesc::sampled(lockstride::Format::R8Unorm, [1, 1]).cube())?;
    assert_fails(bindings.set("Maps", &map), Mismatch, &["`Maps`", r#"["maps", "surface"]"#]);
    assert_fails(bindings.set("maps", &map), Mismatch, &["takes 2", "`maps[0]`"]);
    assert_fails(bindings.set("maps[2]", &map), OutOfRange, &["`maps[2]`"]);
    assert_fails(bindings.set("maps[1]", &bytes), Mismatch, &["`maps[1]`", "takes a texture"]);
    assert_fails(bindings.set("maps[1]", &cube), Usage, &["`maps[1]`", "Cube"]);
    assert_fails(
        bindings.set("maps[1]", SamplerCube::<f32>::fetched(&cube)),
        Mismatch,
        &["sampler2D"],
    );
    let pair = [&map, &cube].map(Sampler2D::<f32>::fetched);
    assert_fails(bindings.set("maps", pair), Usage, &["`maps[1]`"]);
    assert_fails(bindings.set("surface", &map), Mismatch, &["`surface`", "takes a buffer"]);
    assert_fails(bindings.set("surface", &bytes), Size, &["8 bytes", "takes"]);
    let unpadded = Uniform::new(&device.buffer(&[Unpadded { gain: 0.0, glow: [0.0; 3] }])?);
    assert_fails(bindings.set("surface", unpadded), Mismatch, &["offset 16", "`Unpadded::glow`"]);
    assert_fails(bindings.block("maps"), Mismatch, &["not a block"]);

    let mut block = bindings.block("surface")?;
    assert_fails(block.set("Gain", &1.0_f32), Mismatch, &["`Gain`", r#"["gain", "glow"]"#]);
    assert_fails(block.set("gain", &1_i32), Mismatch, &["needs `float`", "holds `i32`"]);
    assert_fails(block.set_numbers("glow", &[1.0; 4]), Mismatch, &["`vec3`", "3 numbers, not 4"]);
    assert_fails(block.set_numbers("glow", &[1.0, 1.0, 1e40]), OutOfRange, &["cannot hold"]);
    for path in ["glow[0]", "glow.", ".glow", "glow[", "glow.x", "[0]", "é", "glow..x"] {
        assert_fails(block.numbers(path), Mismatch, &[]);
    }
    assert!(block.bytes().iter().all(|&byte| byte == 0));
    let mut whole = device.pipeline(Stranger, &rgba8_desc())?.push_data();
    assert_fails(whole.set_numbers("blue", &[0.5]), OutOfRange, &["`int`", "0.5"]);

    let drawn = pixel(device, |pass| {
        let mut bound = pass.bind(&pipeline)?;
        bound.group_once(&bindings)?.push(&pipeline.push_data())?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(drawn, [60, 255, 0, 255]);
    Ok(())
}

program! {
    struct Namesakes {
        vertex: inline r"#version 450
            uniform Data { float size; } data;
            void main() { gl_Position = vec4(vec2(gl_VertexID & 2, (gl_VertexID << 1) & 2) * data.size - 1, 0, 1); }",
        fragment: inline r"#version 450
            uniform Data { vec4 tint; } data;
            struct Layers { sampler2D maps[2]; };
            uniform Layers layers;
            out vec4 result;
            void main() { result = data.tint + texelFetch(layers.maps[1], ivec2(0), 0); }",
        bindings: dynamic,
    }

    struct Fill { compute: inline "#version 450\nbuffer Cell { uint a, b; }; void main() { a = 5; }", bindings: dynamic }
    struct Show {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline "#version 450\nbuffer Cell { uint a, b; }; out uint o; void main() { o = a + b; }",
        bindings: dynamic,
    }
}

fn names_that_stages_share_and_names_with_brackets(device: &Device) -> Outcome {
    let pipeline = device.pipeline(Namesakes, &rgba8_desc())?;
    let mut bindings = pipeline.bindings();
    assert_fails(
        bindings.block("Data"),
        ErrorKind::Mismatch,
        &["several", "vertex.data", "fragment.data"],
    );
    for (name, member, numbers) in
        [("vertex.data", "size", &[2.0][..]), ("fragment.data", "tint", &[0.0, 1.0, 0.0, 0.0])]
    {
        let mut block = bindings.block(name)?;
        bindings.set(name, &device.buffer(block.set_numbers(member, numbers)?.bytes())?)?;
    }
    bindings.set("layers.maps[1]", &texel(device, rgba8(RED))?)?;
    let drawn = pixel(device, |pass| {
        pass.bind(&pipeline)?.group_once(&bindings)?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(drawn, [255, 255, 0, 255]);
    Ok(())
}

fn a_reader_and_a_writer_share_a_group(device: &Device) -> Outcome {
    let fill = device.pipeline(Fill, &PipelineDesc::compute())?;
    let show = device.pipeline(Show, &row_desc().topology(Topology::Triangles))?;
    let mut bindings = fill.bindings();
    let mut cell = bindings.block("Cell")?;
    let group =
        device.group(bindings.set("Cell", &device.buffer(cell.set("b", &2_u32)?.bytes())?)?)?;
    let mut encoder = device.encoder();
    encoder.compute(&fill)?.group(&group)?.dispatch([1; 3])?;
    let row = draw_row(device, encoder, |pass| {
        pass.bind(&show)?.group(&group)?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(row, [7; ROW as usize]);
    Ok(())
}

program! {
    struct Scribble {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline "#version 450\nbuffer Cell { uint a, b; }; out uint o; void main() { o = a = 1; }",
        bindings: dynamic,
    }

    struct Lookalikes {
        vertex: inline "#version 450\nuniform M { vec4 a; vec4 near; } v; void main() { gl_Position = v.a; }",
        fragment: inline "#version 450\nuniform M { vec4 a; vec4 far; } f; out vec4 o; void main() { o = f.a; }",
        bindings: dynamic,
    }
}

fn transient_data_is_never_written(device: &Device) -> Outcome {
    let desc = row_desc().topology(Topology::Triangles);
    let (show, scribble) = (device.pipeline(Show, &desc)?, device.pipeline(Scribble, &desc)?);
    let fill = device.pipeline(Fill, &PipelineDesc::compute())?;
    let (mut bindings, mut encoder) = (show.bindings(), device.encoder());
    bindings.set("Cell", encoder.transient(bytemuck::cast_slice::<u32, u8>(&[3, 4]))?)?;
    let words = ["`Cell`", "transient"];
    assert_fails(
        encoder.compute(&fill)?.group_once(&bindings)?.dispatch([1; 3]),
        ErrorKind::Usage,
        &words,
    );
    let row = draw_row(device, encoder, |pass| {
        assert_fails(pass.bind(&scribble)?.group_once(&bindings), ErrorKind::Usage, &words);
        pass.bind(&show)?.group_once(&bindings)?.draw(Draw::count(3))?;
        assert_fails(pass.bind(&scribble)?.draw(Draw::count(3)), ErrorKind::Usage, &words);
        Ok(())
    })?;
    assert_result_eq!(row, [7; ROW as usize]);
    Ok(())
}

fn each_block_keeps_its_own_declaration(device: &Device) -> Outcome {
    let bindings = device.pipeline(Lookalikes, &rgba8_desc())?.bindings();
    for (block, last) in [("v", "near"), ("f", "far")] {
        assert_eq!(bindings.block(block)?.members()[1].name, last);
    }
    Ok(())
}

fn layouts_go_with_their_programs(device: &Device) -> Outcome {
    let before = device.memory().objects;
    let pipeline = device.pipeline(Stranger, &rgba8_desc())?;
    assert_eq!(device.memory().objects, before + 2);
    drop(pipeline);
    device.wait()?;
    assert_eq!(device.memory().objects, before);
    Ok(())
}

//! Only what a program does with a field counts, against hazards and against a stage's limits.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    an_unused_field_may_hold_the_target,
    an_unused_field_neither_reads_nor_writes,
    a_group_that_stays_bound_is_checked_for_each_pipeline,
    readonly_is_no_write,
    a_group_may_hold_more_than_a_device_binds,
    a_pass_may_not_read_back_through_a_writable_field,
);

/// What an engine binds once for a whole frame.
#[derive(Bindings)]
struct Frame {
    tint: Uniform<[f32; 4]>,
    scene: Sampler2D,
    counts: StorageMut<u32>,
    seen: Storage<u32>,
}

macro_rules! frame_programs {
    ($($name:ident $glsl:literal)*) => {
        program! {$(
            struct $name { vertex: "tests/render/fixtures/screen.vert", fragment: inline $glsl, bindings: Frame }
        )*}
    };
}

frame_programs! {
    Paint "#version 450\nuniform Tint { vec4 color; } tint; out vec4 o; void main() { o = tint.color; }"
    Blit "#version 450\nuniform sampler2D scene; out vec4 o; void main() { o = texture(scene, vec2(0)); }"
    Count "#version 450\nbuffer Counts { uint n[]; }; out vec4 o; void main() { atomicAdd(n[0], 1); o = vec4(1); }"
    See "#version 450\nreadonly buffer Seen { uint n[]; }; out vec4 o; void main() { o = vec4(n[0]); }"
}

/// `counts` and `seen` are one buffer.
fn frame(device: &Device, scene: &Texture, counts: &Buffer<u32>) -> Result<Frame> {
    Ok(Frame {
        tint: Uniform::new(&device.buffer(&[GREEN])?),
        scene: Sampler2D::fetched(scene),
        counts: StorageMut::new(counts),
        seen: Storage::new(counts),
    })
}

fn an_unused_field_may_hold_the_target(device: &Device) -> Outcome {
    let (scene, screen) = (rgba8_target(device, [1, 1])?, rgba8_target(device, [1, 1])?);
    let group = device.group(&frame(device, &scene, &device.buffer(&[0])?)?)?;
    let (paint, blit) =
        (device.pipeline(Paint, &rgba8_desc())?, device.pipeline(Blit, &rgba8_desc())?);
    let mut encoder = device.encoder();
    encoder.render(scene.keep())?.bind(&paint)?.group(&group)?.draw(Draw::count(3))?;
    encoder.render(screen.keep())?.bind(&blit)?.group(&group)?.draw(Draw::count(3))?;
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &screen)?, [rgba8(GREEN)]);
    Ok(())
}

fn an_unused_field_neither_reads_nor_writes(device: &Device) -> Outcome {
    let (scene, counts) = (rgba8_target(device, [1, 1])?, device.buffer(&[0, 1, 2])?);
    let frame = frame(device, &scene, &counts)?;
    let (paint, count) =
        (device.pipeline(Paint, &rgba8_desc())?, device.pipeline(Count, &rgba8_desc())?);
    let mut encoder = device.encoder();
    let mut pass = encoder.render(scene.keep())?;
    pass.bind(&paint)?.group_once(&frame)?.draw(Draw::indexed((), &counts))?;
    drop(pass);
    let mut pass = encoder.render(scene.keep())?;
    pass.bind(&paint)?.group_once(&frame)?.draw(Draw::count(3))?;
    pass.bind(&count)?.draw(Draw::count(3))?;
    drop(pass);
    assert_result_eq!(read_buffer(device, encoder, &counts)?, [1, 1, 2]);
    Ok(())
}

fn a_group_that_stays_bound_is_checked_for_each_pipeline(device: &Device) -> Outcome {
    let (scene, other) = (rgba8_target(device, [1, 1])?, rgba8_target(device, [1, 1])?);
    let counts = device.buffer(&[0])?;
    let (frame, harmless) = (frame(device, &scene, &counts)?, frame(device, &other, &counts)?);
    let (group, desc) = (device.group(&frame)?, rgba8_desc());
    let (paint, blit) = (device.pipeline(Paint, &desc)?, device.pipeline(Blit, &desc)?);
    let (count, see) = (device.pipeline(Count, &desc)?, device.pipeline(See, &desc)?);
    let (mut encoder, all) = (device.encoder(), Draw::count(3));
    for (once, writes_first) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut pass = encoder.render(scene.keep())?;
        let mut bound = pass.bind(&paint)?;
        if once { bound.group_once(&frame)? } else { bound.group(&group)? }.draw(all)?;
        let mut bound = pass.bind(&blit)?;
        assert_fails(bound.draw(all), ErrorKind::Hazard, &["`scene`", "target"]);
        assert_fails(bound.draw_many((), [Part::new(0..3)]), ErrorKind::Hazard, &["`scene`"]);
        if writes_first {
            pass.bind(&count)?.draw(all)?;
            assert_fails(pass.bind(&see)?.draw(all), ErrorKind::Hazard, &["`seen`"]);
        } else {
            pass.bind(&see)?.draw(all)?;
            assert_fails(pass.bind(&count)?.draw(all), ErrorKind::Hazard, &["`counts`"]);
        }
        pass.bind(&blit)?.group_once(&harmless)?.draw(all)?;
    }
    assert_result_eq!(read_buffer(device, encoder, &counts)?, [2]);
    Ok(())
}

#[derive(Bindings)]
struct Pyramid {
    image: Image2D<texel::R32Uint>,
    texels: Sampler2D<u32>,
    sum: StorageMut<u32>,
}

#[derive(Bindings)]
struct Arguments {
    args: StorageMut<DrawArgs>,
}

program! {
    struct ReadTwice {
        compute: inline r"#version 450
            layout(local_size_x = 1) in;
            layout(r32ui) readonly uniform uimage2D image;
            uniform usampler2D texels;
            buffer Sum { uint total[]; };
            void main() { total[0] = imageLoad(image, ivec2(0)).r + texelFetch(texels, ivec2(0), 0).r; }",
        bindings: Pyramid,
    }

    struct ShowArguments {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            struct Draw { uint vertex_count, instance_count, first_vertex, first_instance; };
            readonly buffer Args { Draw args[]; };
            out uint result;
            void main() { result = args[0].vertex_count; }",
        bindings: Arguments,
    }
}

fn readonly_is_no_write(device: &Device) -> Outcome {
    let desc = TextureDesc::storage(Format::R32Uint, [1, 1]).also(Usage::SAMPLED);
    let (texture, sum) = (device.texture_with(&desc, &[21_u32])?, device.buffer(&[0])?);
    let (image, texels) = (Image2D::new(&texture), Sampler2D::fetched(&texture));
    let read_twice = device.pipeline(ReadTwice, &PipelineDesc::compute())?;
    let mut encoder = device.encoder();
    let pyramid = Pyramid { image, texels, sum: StorageMut::new(&sum) };
    encoder.compute(&read_twice)?.group_once(&pyramid)?.dispatch([1; 3])?;
    assert_result_eq!(read_buffer(device, encoder, &sum)?, [42]);

    let show = device.pipeline(ShowArguments, &row_desc().topology(Topology::Triangles))?;
    let args =
        device.buffer(&[DrawArgs { vertex_count: 3, instance_count: 1, ..DrawArgs::default() }])?;
    let row = draw_row(device, device.encoder(), |pass| {
        let arguments = Arguments { args: StorageMut::new(&args) };
        pass.bind(&show)?.group_once(&arguments)?.draw_indirect((), &args).map(drop)
    })?;
    assert_result_eq!(row, [3; ROW as usize]);
    Ok(())
}

program! {
    struct Peek {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline "#version 450\nbuffer Counts { uint n[]; }; out vec4 o; void main() { o = vec4(n[0]); }",
        bindings: Frame,
    }
}

fn a_pass_may_not_read_back_through_a_writable_field(device: &Device) -> Outcome {
    let scene = rgba8_target(device, [1, 1])?;
    let group = device.group(&frame(device, &scene, &device.buffer(&[0])?)?)?;
    let (count, peek) =
        (device.pipeline(Count, &rgba8_desc())?, device.pipeline(Peek, &rgba8_desc())?);
    let mut encoder = device.encoder();
    let mut pass = encoder.render(scene.keep())?;
    pass.bind(&count)?.group(&group)?.draw(Draw::count(3))?;
    assert_fails(pass.bind(&peek)?.draw(Draw::count(3)), ErrorKind::Hazard, &["`counts`"]);
    drop(pass);
    Ok(device.submit(encoder).map(drop)?)
}

/// More than any software driver binds, and than the portable limits allow.
#[derive(Bindings)]
struct Everything {
    before: [Sampler2D; 300],
    source: Sampler2D,
    spare: [Storage<u32>; 100],
    counts: StorageMut<u32>,
}

program! {
    struct Mix {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform sampler2D source;
            uniform Tint { vec4 color; } tint;
            out vec4 result;
            void main() { result = texelFetch(source, ivec2(0), 0) + tint.color; }",
        bindings: (Tint, Everything),
    }

    struct Tally {
        compute: inline "#version 450\nbuffer Counts { uint n[]; }; void main() { n[0]++; }",
        bindings: Everything,
    }
}

fn a_group_may_hold_more_than_a_device_binds(device: &Device) -> Outcome {
    let desc = TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]);
    let [black, red, green] =
        [BLACK, RED, GREEN].map(|color| device.texture_with(&desc, &[rgba8(color)]));
    let (black, counts, spare) =
        (Sampler2D::fetched(&black?), device.buffer(&[0])?, device.buffer(&[0])?);
    let everything = |source: &Texture| Everything {
        before: std::array::from_fn(|_| black.clone()),
        source: Sampler2D::fetched(source),
        spare: std::array::from_fn(|_| Storage::new(&spare)),
        counts: StorageMut::new(&counts),
    };
    let (group, once) = (device.group(&everything(&red?))?, everything(&green?));
    let tint = device.group(&Tint::new(&device.buffer(&[BLUE])?))?;
    let (mix, tinted) =
        (device.pipeline(Mix, &rgba8_desc())?, device.pipeline(Tinted, &rgba8_desc())?);
    let tally = device.pipeline(Tally, &PipelineDesc::compute())?;

    let (target, mut encoder) = (rgba8_target(device, [5, 1])?, device.encoder());
    let (all, pixel) = (Draw::count(3), |x| Rect::new([x, 0], [1, 1]));
    encoder
        .compute(&tally)?
        .group(&group)?
        .dispatch([1; 3])?
        .group_once(&once)?
        .dispatch([1; 3])?;
    let mut pass = encoder.render(target.keep())?;
    pass.bind(&tinted)?.scissor(pixel(0)).group(&tint)?.draw(all)?;
    let mut bound = pass.bind(&mix)?;
    bound
        .scissor(pixel(1))
        .group(&group)?
        .draw(all)?
        .scissor(pixel(2))
        .group_once(&once)?
        .draw(all)?;
    assert_fails(bound.group_once(&everything(&target)), ErrorKind::Hazard, &["`source`"]);
    pass.bind(&tinted)?.scissor(pixel(3)).draw(all)?;
    pass.bind(&mix)?.scissor(pixel(4)).draw(all)?;
    drop(pass);
    let (blue, magenta, cyan) = (rgba8(BLUE), [255, 0, 255, 255], [0, 255, 255, 255]);
    assert_result_eq!(
        read_texture::<[u8; 4]>(device, encoder, &target)?,
        [blue, magenta, cyan, blue, cyan]
    );
    assert_result_eq!(read_buffer(device, device.encoder(), &counts)?, [2]);
    Ok(())
}

#[derive(Bindings)]
struct Maps {
    heights: [Sampler2D; 2],
    colors: [Sampler2D; 2],
    spare: [Sampler2D; 3],
}

program! {
    struct TwoInEachStage {
        vertex: inline r"#version 450
            uniform sampler2D heights[2];
            void main() {
                vec2 corner = vec2(gl_VertexID & 2, (gl_VertexID << 1) & 2) * 2 - 1;
                gl_Position = vec4(corner, texelFetch(heights[1], ivec2(0), 0).r, 1);
            }",
        fragment: inline r"#version 450
            uniform sampler2D colors[2];
            out vec4 result;
            void main() { result = texelFetch(colors[1], ivec2(0), 0); }",
        bindings: Maps,
    }
}

#[test]
fn a_stage_is_limited_by_what_it_uses() {
    let limited = |per_stage, bound| {
        let mut limits = Limits::PORTABLE;
        (limits.max_textures, limits.max_bound_textures) = (per_stage, bound);
        DeviceDesc::default().limits(limits)
    };
    for backend in BACKENDS {
        for bound in [7, 4] {
            run(backend, limited(2, bound), |device| {
                let desc = TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]);
                let map = Sampler2D::fetched(&device.texture_with(&desc, &[rgba8(GREEN)])?);
                let two = || [map.clone(), map.clone()];
                let maps =
                    Maps { heights: two(), colors: two(), spare: [(); 3].map(|()| map.clone()) };
                let (target, mut encoder) = (rgba8_target(device, [1, 1])?, device.encoder());
                let pipeline = device.pipeline(TwoInEachStage, &rgba8_desc())?;
                encoder
                    .render(target.keep())?
                    .bind(&pipeline)?
                    .group(&device.group(&maps)?)?
                    .draw(Draw::count(3))?;
                assert_result_eq!(
                    read_texture::<[u8; 4]>(device, encoder, &target)?,
                    [rgba8(GREEN)]
                );
                Ok(())
            });
        }
        for (desc, name, value, limit) in
            [(limited(1, 7), "max_textures", 2, 1), (limited(2, 3), "max_bound_textures", 4, 3)]
        {
            run(backend, desc, |device| {
                let made = device.pipeline(TwoInEachStage, &rgba8_desc());
                assert_fails(made, ErrorKind::Limit { name, value, limit }, &["samplers"]);
                Ok(())
            });
        }
    }
}

//! Dispatches, storage buffers and images, and shaders that store while drawing.

use lockstride::*;

use crate::fixtures::lookup::lookup;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    each_dispatch_sees_the_one_before,
    workgroups_share_memory_and_take_constants,
    a_dispatch_writes_the_arguments_of_the_next,
    images_are_stored_loaded_and_then_sampled,
    images_of_every_shape_are_stored_to,
    a_fragment_shader_stores_for_later_work,
    a_dispatch_may_not_read_what_it_writes,
    a_pass_may_not_read_what_it_writes,
    a_failed_draw_has_read_nothing,
    reads_after_the_first_store_are_hazards_too,
);

fn each_dispatch_sees_the_one_before(device: &Device) -> Outcome {
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let (a, b) = (device.buffer(&[1, 2])?, device.buffer(&[0, 0])?);
    let (forth, back) =
        (device.group(&Operands::new(&a, &b))?, device.group(&Operands::new(&b, &a))?);
    let mut encoder = device.encoder();
    let mut compute = encoder.compute(&accumulate)?;
    compute.group(&forth)?.dispatch([2, 1, 1])?.dispatch([2, 1, 1])?;
    compute.group(&back)?.dispatch([1, 1, 1])?;
    let terms = Storage::transient(compute.transient(&[100, 200])?);
    compute.group_once(&Operands { terms, sums: StorageMut::new(&a) })?.dispatch([2, 1, 1])?;
    drop(compute);
    assert_result_eq!(read_buffer(device, encoder, &a)?, [121, 206]);
    assert_result_eq!(read_buffer(device, device.encoder(), &b)?, [4, 8]);
    Ok(())
}

#[derive(Bindings)]
pub(crate) struct Counts {
    pub(crate) counts: StorageMut<u32>,
}

#[derive(Block)]
struct Scale {
    scale: u32,
}

program! {
    struct Census {
        compute: inline r"#version 450
            layout(local_size_x_id = 0, local_size_y = 2) in;
            layout(constant_id = 0) const uint WIDTH = 1;
            buffer Counts { uint counts[]; };
            uniform uint scale;
            shared uint members;
            void main() {
                if (gl_LocalInvocationIndex == 0) members = 0;
                barrier();
                atomicAdd(members, 1);
                barrier();
                if (gl_LocalInvocationIndex == 0) atomicAdd(counts[gl_WorkGroupID.z], members * scale);
                counts[2] = WIDTH;
            }",
        push: Scale,
        bindings: Counts,
    }
}

fn workgroups_share_memory_and_take_constants(device: &Device) -> Outcome {
    let constants = [("WIDTH", 5_u32.into())];
    let census = device.pipeline(Census, &PipelineDesc::compute().constants(&constants))?;
    let buffer = device.buffer(&[0; 3])?;
    let mut encoder = device.encoder();
    let mut compute = encoder.compute(&census)?;
    compute.group_once(&Counts { counts: StorageMut::new(&buffer) })?;
    compute.push(&Scale { scale: 1 })?.dispatch([3, 2, 2])?;
    compute.push(&Scale { scale: 100 })?.dispatch([1, 1, 1])?;
    drop(compute);
    assert_result_eq!(read_buffer(device, encoder, &buffer)?, [1060, 60, 5]);
    Ok(())
}

fn a_dispatch_writes_the_arguments_of_the_next(device: &Device) -> Outcome {
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let (terms, args) = (device.buffer(&[9, 9, 9, 2, 1, 1])?, device.buffer(&[0; 6])?);
    let sums = device.buffer(&[0; 3])?;
    let mut encoder = device.encoder();
    let mut compute = encoder.compute(&accumulate)?;
    compute.group_once(&Operands::new(&terms, &args))?.dispatch([6, 1, 1])?;
    compute.group_once(&Operands::new(&terms, &sums))?;
    // SAFETY: the counts are 2, 1 and 1.
    unsafe { compute.dispatch_indirect(args.cast()?.slice(1..)?)? };
    drop(compute);
    assert_result_eq!(read_buffer(device, encoder, &sums)?, [9, 9, 0]);
    Ok(())
}

program! {
    struct Brighten {
        compute: inline r"#version 450
            layout(rgba8) uniform image2D source;
            void main() {
                ivec2 at = ivec2(gl_GlobalInvocationID);
                imageStore(source, at, imageLoad(source, at) + vec4(at, 1, 0) * 0.2);
            }",
        bindings: Source<Image2D<texel::Rgba8Unorm>>,
    }
}

fn images_are_stored_loaded_and_then_sampled(device: &Device) -> Outcome {
    let desc = TextureDesc::storage(Format::Rgba8Unorm, [4, 4]).array(2).mips(2);
    let whole = device.texture(&desc.also(Usage::SAMPLED | Usage::TARGET))?;
    let view = whole.mip(1)?.layer(1)?;
    let brighten = device.pipeline(Brighten, &PipelineDesc::compute())?;
    let group = device.group(&Source { source: Image2D::new(&view) })?;
    let mut encoder = device.encoder();
    encoder.render(view.clear(BLACK))?;
    encoder.compute(&brighten)?.group(&group)?.dispatch([2, 2, 1])?.dispatch([2, 2, 1])?;
    device.submit(encoder)?;

    let wanted = Image::from_fn([2, 2], |x, y| [102 * x as u8, 102 * y as u8, 102, 255]);
    let (blit, source) =
        (device.pipeline(Textured, &rgba8_desc())?, Source::nearest(device, &view)?);
    let draw =
        |pass: &mut Pass<'_>| pass.bind(&blit)?.group_once(&source)?.draw(Draw::count(3)).map(drop);
    Image::draw(device, [2, 2], draw)?.assert_close(&wanted);
    let pixels: Vec<[u8; 4]> = read_texture(device, device.encoder(), &whole.mip(1)?)?;
    assert_result_eq!(pixels, [vec![[0; 4]; 4], wanted.pixels].concat());
    Ok(())
}

#[derive(Bindings)]
struct Shapes {
    layers: Image2DArray<texel::R32Uint>,
    faces: ImageCube<texel::R32Sint>,
    volume: Image3D<texel::Rgba16Float>,
}

program! {
    struct NumberLayers {
        compute: inline r"#version 450
            layout(r32ui) uniform uimage2DArray layers;
            layout(r32i) uniform writeonly iimageCube faces;
            layout(rgba16f) uniform writeonly image3D volume;
            void main() {
                ivec3 at = ivec3(gl_GlobalInvocationID);
                imageAtomicAdd(layers, ivec3(0, 0, at.z / 3), uint(at.z));
                imageStore(faces, at, ivec4(-at.z));
                imageStore(volume, at, vec4(at.z + 0.5));
            }",
        bindings: Shapes,
    }
}

fn images_of_every_shape_are_stored_to(device: &Device) -> Outcome {
    let desc = |format| TextureDesc::storage(format, [1, 1]).also(Usage::SAMPLED);
    let layers = device.texture(&desc(Format::R32Uint).array(2))?;
    let faces = device.texture(&desc(Format::R32Sint).cube())?;
    let volume = device.texture(&desc(Format::Rgba16Float).volume(6))?;
    let shapes = Shapes {
        layers: Image2DArray::new(&layers),
        faces: ImageCube::new(&faces),
        volume: Image3D::new(&volume),
    };
    let pipeline = device.pipeline(NumberLayers, &PipelineDesc::compute())?;
    let mut encoder = device.encoder();
    encoder.compute(&pipeline)?.group_once(&shapes)?.dispatch([1, 1, 6])?;
    assert_result_eq!(read_texture::<u32>(device, encoder, &layers)?, [3, 12]);
    assert_result_eq!(
        read_texture::<i32>(device, device.encoder(), &faces)?,
        [0, -1, -2, -3, -4, -5]
    );
    let last =
        lookup::<Sampler3D>(device, &volume, &SamplerDesc::NEAREST, &[[0.5, 0.5, 0.9, 0.0]])?;
    assert_result_eq!(last, [[5.5; 4]]);
    Ok(())
}

program! {
    pub(crate) struct CountColumns {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            buffer Counts { uint counts[]; };
            void main() { atomicAdd(counts[int(gl_FragCoord.x)], uint(gl_FragCoord.x) + 1); }",
        bindings: Counts,
    }
}

fn a_fragment_shader_stores_for_later_work(device: &Device) -> Outcome {
    let (target, buffer) = (rgba8_target(device, [3, 4])?, device.buffer(&[0; 3])?);
    let count = device.pipeline(CountColumns, &rgba8_desc())?;
    let plot = device.pipeline(Plot, &row_desc())?;
    let counts = Counts { counts: StorageMut::new(&buffer) };
    let mut encoder = device.encoder();
    for _ in 0..2 {
        encoder.render(target.keep())?.bind(&count)?.group_once(&counts)?.draw(Draw::count(3))?;
    }
    let row = draw_row(device, encoder, |pass| pass.bind(&plot)?.draw(&buffer.cast()?).map(drop))?;
    assert_result_eq!(row[..4], [8, 16, 24, 0]);
    Ok(())
}

fn a_dispatch_may_not_read_what_it_writes(device: &Device) -> Outcome {
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let pool = device.buffer(&[1; 128])?;
    let (low, high) = (pool.slice(..64)?, pool.slice(64..)?);
    let mut encoder = device.encoder();
    let mut compute = encoder.compute(&accumulate)?;
    let overlapping = compute.group_once(&Operands::new(&pool, &high))?.dispatch([1; 3]);
    assert_fails(overlapping, ErrorKind::Hazard, &["terms", "sums"]);
    // Slices that lie apart are fine.
    compute.group_once(&Operands::new(&low, &high))?.dispatch([1; 3])?;
    // SAFETY: the counts are all 1.
    let own_arguments = unsafe { compute.dispatch_indirect(high.slice(3..6)?.cast()?) };
    assert_fails(own_arguments, ErrorKind::Hazard, &["arguments", "sums"]);
    drop(compute);
    assert_result_eq!(read_buffer(device, encoder, &pool)?[63..66], [1, 4, 1]);
    Ok(())
}

fn a_pass_may_not_read_what_it_writes(device: &Device) -> Outcome {
    let desc = row_desc().topology(Topology::Triangles);
    let (count, plot) =
        (device.pipeline(CountColumns, &desc)?, device.pipeline(Plot, &row_desc())?);
    let buffer = device.buffer(BufferDesc::<u32>::zeroed(8).label("tally"))?;
    let (vertices, other) = (buffer.cast::<Number>()?, device.buffer(&numbers([1]))?);
    let counts = device.group(&Counts { counts: StorageMut::new(&buffer) })?;
    let args = buffer.cast::<DrawArgs>()?;
    let read = |pass: &mut Pass<'_>, how| {
        let mut bound = pass.bind(&plot)?;
        match how {
            "vertices" => bound.draw(&vertices).map(drop),
            "indices" => bound.draw(Draw::indexed(&other, &buffer)).map(drop),
            _ => bound.draw_indirect(&other, &args).map(drop),
        }
    };
    for how in ["vertices", "indices", "arguments"] {
        draw_row(device, device.encoder(), |pass| {
            read(pass, how)?;
            assert_fails(pass.bind(&count)?.group(&counts), ErrorKind::Hazard, &["counts"]);
            Ok(())
        })?;
        draw_row(device, device.encoder(), |pass| {
            pass.bind(&count)?.group(&counts)?;
            assert_fails(read(pass, how), ErrorKind::Hazard, &["tally"]);
            Ok(())
        })?;
    }

    // A prebuilt group that only reads is found too, though binding it looked at nothing.
    let (count, tinted) =
        (device.pipeline(CountColumns, &rgba8_desc())?, device.pipeline(Tinted, &rgba8_desc())?);
    let tint = Tint::new(&buffer.cast()?);
    for prebuilt in [true, false] {
        Image::draw(device, [1, 1], |pass| {
            let mut bound = pass.bind(&tinted)?;
            if prebuilt { bound.group(&device.group(&tint)?)? } else { bound.group_once(&tint)? }
                .draw(Draw::count(3))?;
            assert_fails(pass.bind(&count)?.group(&counts), ErrorKind::Hazard, &["counts"]);
            Ok(())
        })?;
    }
    Ok(())
}

program! {
    struct PlotScaled {
        vertex: inline r"#version 450
            uniform uint scale;
            in uint value;
            flat out uint carried;
            void main() {
                carried = scale * value;
                gl_PointSize = 1;
                gl_Position = vec4((gl_VertexID + 0.5) / 4 - 1, 0, 0, 1);
            }",
        fragment: "tests/render/fixtures/value.frag",
        input: Number,
        push: u32,
    }
}

fn a_failed_draw_has_read_nothing(device: &Device) -> Outcome {
    let count = device.pipeline(CountColumns, &row_desc().topology(Topology::Triangles))?;
    let [points, line_loop] = [Topology::Points, Topology::LineLoop]
        .map(|topology| device.pipeline(PlotScaled, &row_desc().topology(topology)).unwrap());
    let (read, written) = (device.buffer(&[1_u32, 2, 3, 4])?, device.buffer(&[0_u32; 4])?);
    let (vertices, args) = (read.cast::<Number>()?, written.cast::<DrawArgs>()?);
    let foreign = device.encoder().transient(&[0_u32, 1])?;
    let (two, parts) = (0..2, [Part::new(0..2)]);
    let mistakes = ["no push", "foreign indices", "indices", "many", "arguments", "loop"];
    for (mistake, then_draws) in mistakes.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let row = draw_row(device, device.encoder(), |pass| {
            pass.bind(&count)?.group_once(&Counts { counts: StorageMut::new(&written) })?;
            let mut bound = pass.bind(if mistake == "loop" { &line_loop } else { &points })?;
            if mistake != "no push" {
                bound.push(&10)?;
            }
            let hazardous = Draw::indexed(&vertices, &written);
            let (failed, kind) = match mistake {
                "no push" => (bound.draw(&vertices), ErrorKind::Missing),
                "foreign indices" => {
                    (bound.draw(Draw::indexed(&vertices, foreign)), ErrorKind::Foreign)
                }
                "indices" => (bound.draw(hazardous.range(two.clone())), ErrorKind::Hazard),
                "arguments" => (bound.draw_indirect(&vertices, &args), ErrorKind::Hazard),
                _ => (bound.draw_many(hazardous, parts), ErrorKind::Hazard),
            };
            assert_fails(failed, kind, &[]);
            if then_draws && mistake != "loop" {
                // The streams that were taken back are bound again.
                return bound.push(&10)?.draw(&vertices).map(drop);
            }
            pass.bind(&count)?.group_once(&Counts { counts: StorageMut::new(&read) }).map(drop)
        })?;
        let wanted = if then_draws && mistake != "loop" { [10, 20, 30, 40] } else { [0; 4] };
        assert_result_eq!(row[..4], wanted, "{mistake}");
    }

    // The same in a pass that has stored nothing yet.
    draw_row(device, device.encoder(), |pass| {
        assert_fails(pass.bind(&points)?.draw(&vertices), ErrorKind::Missing, &["push"]);
        pass.bind(&count)?.group_once(&Counts { counts: StorageMut::new(&read) }).map(drop)
    })?;
    Ok(())
}

fn reads_after_the_first_store_are_hazards_too(device: &Device) -> Outcome {
    let count = device.pipeline(CountColumns, &row_desc().topology(Topology::Triangles))?;
    let line_loop = device.pipeline(Plot, &row_desc().topology(Topology::LineLoop))?;
    let [first, vertices, indices] = [(); 3].map(|()| device.buffer(&[0_u32; 8]).unwrap());
    let counts = |buffer| Counts { counts: StorageMut::new(buffer) };
    draw_row(device, device.encoder(), |pass| {
        pass.bind(&count)?.group_once(&counts(&first))?;
        // A loop's indices are copied, so no command of the pass names them.
        pass.bind(&line_loop)?.draw(Draw::indexed(&vertices.cast()?, &indices))?;
        for read in [&vertices, &indices] {
            assert_fails(pass.bind(&count)?.group_once(&counts(read)), ErrorKind::Hazard, &[]);
        }
        pass.bind(&count)?.group_once(&counts(&first)).map(drop)
    })?;
    Ok(())
}

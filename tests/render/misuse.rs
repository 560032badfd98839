//! Each mistake is the same typed error on both backends, names its cause, and changes nothing.

use lockstride::ErrorKind as Kind;
use lockstride::Format::*;
use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(textures, views, copies, passes, pipelines, groups, draws);

fn named(format: lockstride::Format, usage: Usage) -> TextureDesc<'static> {
    TextureDesc::new(format, [4, 4], usage).label("culprit")
}

#[track_caller]
fn blames<T>(result: Result<T>, kind: Kind) {
    assert_fails(result, kind, &["culprit"]);
}

fn textures(device: &Device) -> Outcome {
    let (sampled, target) = (named(Rgba8Unorm, Usage::SAMPLED), named(Rgba8Unorm, Usage::TARGET));
    let oblong = TextureDesc::sampled(R8Unorm, [4, 2]).label("culprit");
    for (desc, kind) in [
        (sampled.array(0), Kind::Size),
        (sampled.mips(0), Kind::Size),
        (sampled.mips(4), Kind::Size),
        (oblong.cube(), Kind::Size),
        (named(R8Unorm, Usage::empty()), Kind::Usage),
        (target.volume(2), Kind::Usage),
        (named(Depth32Float, Usage::SAMPLED).volume(2), Kind::Format),
        (named(Bc1Unorm, Usage::TARGET), Kind::Unsupported),
        (named(Depth32Float, Usage::STORAGE), Kind::Unsupported),
        (named(Rgba8Srgb, Usage::STORAGE), Kind::Unsupported),
        (target.samples(0), Kind::Samples),
        (target.samples(3), Kind::Samples),
        (target.samples(4).mips(2), Kind::Samples),
        (target.samples(4).array(2), Kind::Samples),
        (sampled.samples(4), Kind::Samples),
    ] {
        println!("{desc:?}");
        blames(device.texture(&desc), kind);
    }
    assert_fails(device.texture_with(&sampled, &[0_u8; 63]), Kind::Size, &["64", "63"]);
    assert_fails(device.texture_with(&sampled.mips(2), &[0_u8; 65]), Kind::Size, &["64", "80"]);
    blames(device.texture_with(&target.samples(4), &[0_u32; 16]), Kind::Samples);
    blames(device.texture_with(&named(Depth32Float, Usage::SAMPLED), &[0.0_f32; 16]), Kind::Format);
    blames(device.texture_with(&named(R8Uint, Usage::SAMPLED).mips(2), &[0_u8; 16]), Kind::Format);

    assert_fails(device.sampler(&SamplerDesc::NEAREST.anisotropy(4)), Kind::Invalid, &["linear"]);
    for [lowest, highest] in [[2.0, 1.0], [-1.0, 1.0], [0.0, f32::NAN]] {
        assert_fails(device.sampler(&SamplerDesc::LINEAR.lod(lowest, highest)), Kind::Invalid, &[]);
    }
    assert_eq!(device.memory().objects, 0);
    Ok(assert_usable(device)?)
}

fn views(device: &Device) -> Outcome {
    let desc = named(Rgba8Unorm, Usage::SAMPLED).mips(2);
    let (array, volume) = (device.texture(&desc.array(6))?, device.texture(&desc.volume(6))?);
    blames(array.mip(2), Kind::OutOfRange);
    blames(array.layer(6), Kind::OutOfRange);
    blames(array.mip(1)?.mip(1), Kind::OutOfRange);
    blames(array.view(Dimension::D2Array, 1..1, ..), Kind::Size);
    blames(array.view(Dimension::D2, .., ..), Kind::Size);
    blames(array.view(Dimension::Cube, .., ..), Kind::Usage);
    blames(array.view(Dimension::D3, .., ..1), Kind::Usage);
    blames(volume.layer(0), Kind::Usage);
    blames(array.stencil(), Kind::Format);
    blames(array.depth(), Kind::Format);

    let bytes = device.buffer(BufferDesc::<u8>::zeroed(9).label("culprit"))?;
    blames(bytes.slice(4..10), Kind::OutOfRange);
    blames(bytes.slice(4..)?.slice(..6), Kind::OutOfRange);
    blames(bytes.cast::<u32>(), Kind::Size);
    blames(bytes.slice(1..)?.cast::<u32>(), Kind::Alignment);
    Ok(assert_usable(device)?)
}

fn copies(device: &Device) -> Outcome {
    let texture = device.texture(&named(Rgba8Unorm, Usage::SAMPLED).mips(2))?;
    let integers = device.texture(&named(Rgba8Uint, Usage::SAMPLED).mips(2))?;
    let multisampled = device.texture(&named(Rgba8Unorm, Usage::TARGET).samples(4))?;
    let depth = device.texture(&named(Depth32Float, Usage::TARGET))?;
    let bytes = device.buffer(BufferDesc::new(&[1_u8; 66]).label("culprit"))?;
    let (all, mut encoder) = (texture.region(0), device.encoder());

    blames(encoder.write_buffer(&bytes, &[0; 67]), Kind::OutOfRange);
    blames(encoder.copy_buffer(&bytes.slice(..8)?, &bytes.slice(60..)?), Kind::OutOfRange);
    blames(encoder.copy_buffer(&bytes.slice(..8)?, &bytes.slice(7..)?), Kind::Hazard);
    let texel = Region::new([0, 0], [1, 1]);
    for region in [
        Region::new([4, 0], [1, 1]),
        Region::new([0, 2], [1, 1]).mip(1),
        texel.mip(2),
        texel.layer(1),
    ] {
        blames(encoder.write_region(&texture, region, &[9_u32]), Kind::OutOfRange);
        blames(encoder.read_region::<u8>(&texture, region), Kind::OutOfRange);
        blames(encoder.copy_region(&texture, texel, &texture, region), Kind::OutOfRange);
    }
    blames(encoder.write_texture(&texture, &[9_u32; 15]), Kind::Size);
    blames(encoder.write_texture(&depth, &[0.0_f32; 16]), Kind::Format);
    blames(encoder.read_texture::<[u8; 3]>(&texture), Kind::Size);
    blames(encoder.read_texture::<u8>(&multisampled), Kind::Samples);
    blames(encoder.copy_texture(&multisampled, &texture), Kind::Samples);
    blames(encoder.copy_texture(&integers, &texture), Kind::Format);
    blames(encoder.copy_texture(&texture, &texture.mip(1)?), Kind::Size);
    blames(encoder.copy_texture(&texture, &texture.mip(0)?), Kind::Hazard);
    blames(encoder.copy_buffer_to_texture(&bytes, &texture, all), Kind::Size);
    blames(encoder.copy_buffer_to_texture(&bytes.slice(2..)?, &texture, all), Kind::Alignment);
    blames(encoder.copy_texture_to_buffer(&texture, all, &bytes.slice(4..)?), Kind::OutOfRange);
    blames(encoder.generate_mips(&integers), Kind::Format);

    assert_result_eq!(read_buffer(device, encoder, &bytes)?, [1; 66]);
    assert_result_eq!(read_texture::<u32>(device, device.encoder(), &texture)?, [0; 16]);
    Ok(())
}

fn passes(device: &Device) -> Outcome {
    let desc = named(Rgba8Unorm, Usage::TARGET);
    let [color, other, mipped, layered, multisampled] =
        [desc, desc, desc.mips(2), desc.array(2), desc.samples(4)]
            .map(|d| device.texture(&d).unwrap());
    let [srgb, unsigned, signed, depth, second_depth] =
        [Rgba8Srgb, R8Uint, R8Sint, Depth32Float, Depth16Unorm]
            .map(|format| device.texture(&named(format, Usage::TARGET)).unwrap());
    let many_depths = device.texture(&named(Depth32Float, Usage::TARGET).samples(4))?;
    let (sampled, small) = (device.texture(&named(Rgba8Unorm, Usage::SAMPLED))?, mipped.mip(1)?);
    let mut encoder = device.encoder();
    for (targets, kind) in [
        (&[sampled.keep()][..], Kind::Usage),
        (&[mipped.keep()], Kind::Size),
        (&[color.clear(RED), small.keep()], Kind::Size),
        (&[color.clear(RED), layered.keep()], Kind::Size),
        (&[color.clear(RED), multisampled.keep()], Kind::Samples),
        (&[color.clear(RED), color.keep()], Kind::Hazard),
        (&[color.clear_depth(1.0)], Kind::Format),
        (&[depth.clear(RED)], Kind::Format),
        (&[unsigned.clear(RED)], Kind::Format),
        (&[unsigned.attach(Load::Sint([0; 4]))], Kind::Format),
        (&[unsigned.attach(Load::Uint([256, 0, 0, 0]))], Kind::OutOfRange),
        (&[signed.attach(Load::Sint([-129, 0, 0, 0]))], Kind::OutOfRange),
        (&[depth.clear_depth(1.5)], Kind::OutOfRange),
        (&[depth.clear_depth(f32::NAN)], Kind::OutOfRange),
        (&[other.clear(RED).resolve(&color)], Kind::Samples),
        (&[multisampled.keep().resolve(&srgb)], Kind::Format),
        (&[multisampled.keep().resolve(&small)], Kind::Size),
        (&[multisampled.keep().resolve(&sampled)], Kind::Usage),
        (&[many_depths.keep().resolve(&depth)], Kind::Format),
    ] {
        println!("{targets:?}");
        blames(encoder.render(targets), kind);
    }
    assert_fails(encoder.render([]), Kind::Size, &["target"]);
    assert_fails(encoder.render([depth.keep(), second_depth.keep()]), Kind::Format, &["one depth"]);

    let flat = device.pipeline(Flat, &rgba8_desc().label("culprit"))?;
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute().label("culprit"))?;
    blames(encoder.render(srgb.keep())?.bind(&flat), Kind::Format);
    blames(encoder.render([color.keep(), depth.keep()])?.bind(&flat), Kind::Format);
    blames(encoder.render(multisampled.keep())?.bind(&flat), Kind::Samples);
    // The compiler refuses these two unless the program is generic or was compiled at run time.
    fn bind<P: Program>(pass: &mut Pass<'_>, pipeline: &Pipeline<P>) -> Result<()> {
        pass.bind(pipeline).map(drop)
    }
    fn compute<P: Program>(encoder: &mut Encoder, pipeline: &Pipeline<P>) -> Result<()> {
        encoder.compute(pipeline).map(drop)
    }
    blames(bind(&mut encoder.render(color.keep())?, &accumulate), Kind::Usage);
    blames(compute(&mut encoder, &flat), Kind::Usage);
    assert_result_eq!(read_texture::<u32>(device, encoder, &color)?, [0; 16]);
    Ok(assert_usable(device)?)
}

fn pipelines(device: &Device) -> Outcome {
    let to =
        |formats: &[lockstride::Format]| PipelineDesc::new(TargetFormats::new(formats.to_vec()));
    let endless = DepthBias { slope: f32::INFINITY, ..Default::default() };
    for (desc, kind) in [
        (to(&[]), Kind::Format),
        (to(&[Rgba8Uint]), Kind::Mismatch),
        (to(&[Bc1Unorm]), Kind::Unsupported),
        (PipelineDesc::new(rgba8_desc().formats.with_samples(5)), Kind::Samples),
        (rgba8_desc().line_width(0), Kind::Size),
        (rgba8_desc().depth_bias(endless), Kind::Invalid),
        (rgba8_desc().constants(&[("ABSENT", Value::U32(1))]), Kind::Mismatch),
        (rgba8_desc().streams(&[Number::LAYOUT]), Kind::Mismatch),
    ] {
        println!("{desc:?}");
        blames(device.pipeline(Flat, &desc.label("culprit")), kind);
    }
    blames(device.pipeline(Plot, &row_desc().blend(Blend::ADD).label("culprit")), Kind::Format);
    Ok(assert_usable(device)?)
}

fn groups(device: &Device) -> Outcome {
    fn group<R: Resource + 'static>(device: &Device, source: R) -> Result<Group<Source<R>>> {
        device.group(&Source { source })
    }
    let desc = named(Rgba8Unorm, Usage::SAMPLED | Usage::TARGET);
    let [color, array, multisampled, target, storage, integers, depth] = [
        desc,
        desc.array(1),
        desc.samples(4),
        named(Rgba8Unorm, Usage::TARGET),
        named(Rgba8Unorm, Usage::STORAGE).mips(2),
        named(R32Uint, Usage::SAMPLED),
        named(Depth32Float, Usage::SAMPLED),
    ]
    .map(|desc| device.texture(&desc).unwrap());
    let nearest = SamplerDesc::NEAREST;
    let [nearest, linear, shadow, bordered] = [
        nearest,
        SamplerDesc::LINEAR,
        nearest.compare(Compare::Less),
        nearest.border(Border::White),
    ]
    .map(|desc| device.sampler(&desc).unwrap());

    blames(group(device, <Sampler2D>::new(&target, &nearest)), Kind::Usage);
    blames(group(device, <Sampler2D>::new(&array, &nearest)), Kind::Usage);
    blames(group(device, <Sampler2D>::new(&multisampled, &nearest)), Kind::Samples);
    blames(group(device, <Sampler2DMs>::new(&color, &nearest)), Kind::Samples);
    blames(group(device, <Sampler2D>::new(&integers, &nearest)), Kind::Format);
    blames(group(device, Sampler2D::<i32>::new(&integers, &nearest)), Kind::Format);
    blames(group(device, Sampler2D::<u32>::new(&integers, &linear)), Kind::Format);
    blames(group(device, Sampler2D::<u32>::new(&integers, &bordered)), Kind::Format);
    blames(group(device, Sampler2D::<Shadow>::new(&color, &shadow)), Kind::Format);
    let compares = ["field `source`", "comparison"];
    assert_fails(group(device, Sampler2D::<Shadow>::new(&depth, &nearest)), Kind::Usage, &compares);
    assert_fails(group(device, <Sampler2D>::new(&depth, &shadow)), Kind::Usage, &compares);
    blames(group(device, Image2D::<texel::Rgba8Unorm>::new(&color)), Kind::Usage);
    blames(group(device, Image2D::<texel::Rgba8Unorm>::new(&storage)), Kind::Size);
    blames(group(device, Image2D::<texel::R32Float>::new(&storage.mip(0)?)), Kind::Format);

    let bytes = device.buffer(BufferDesc::<u8>::zeroed(64).label("culprit"))?;
    blames(group(device, Uniform::<[f32; 4]>::from_bytes(&bytes.slice(..15)?)), Kind::Size);
    blames(group(device, Uniform::<f32>::from_bytes(&bytes.slice(4..)?)), Kind::Alignment);
    blames(group(device, Storage::<f32>::from_bytes(&bytes.slice(2..)?)), Kind::Alignment);
    blames(group(device, StorageMut::<f32>::from_bytes(&bytes.slice(..0)?)), Kind::Size);
    Ok(assert_usable(device)?)
}

fn draws(device: &Device) -> Outcome {
    let flat = device.pipeline(Flat, &rgba8_desc().label("culprit"))?;
    let image = Image::draw(device, [2, 2], |pass| {
        let mut bound = pass.bind(&flat)?;
        assert_fails(bound.draw(Draw::count(6)), Kind::Missing, &["culprit", "push"]);
        assert_fails(bound.push(&Quad::new(RED))?.draw(()), Kind::Size, &["range"]);
        // `push` data does not outlast its pipeline's turn.
        blames(pass.bind(&flat)?.draw(Draw::count(6)), Kind::Missing);
        let mut bound = pass.bind(&flat)?;
        for rect in [Rect::new([1, 0], [2, 2]), Rect::new([0, 0], [2, 0])] {
            assert_fails(bound.viewport(rect), Kind::OutOfRange, &["2x2"]);
        }
        Quad::new(GREEN).draw(&mut bound)
    })?;
    assert_result_eq!(image.pixels, [rgba8(GREEN); 4]);

    let plot = device.pipeline(Plot, &row_desc())?;
    let vertices = device.buffer(BufferDesc::new(&numbers([1, 2, 3])).label("culprit"))?;
    let (indices, args) = (device.buffer(&[0_u16, 1])?, device.buffer(&[DrawArgs::default()])?);
    let indexed_args = device.buffer(&[DrawIndexedArgs::default()])?;
    let row = draw_row(device, device.encoder(), |pass| {
        let (mut bound, all) = (pass.bind(&plot)?, Draw::new(&vertices));
        blames(bound.draw(all.range(1..4)), Kind::OutOfRange);
        blames(bound.draw(Draw::indexed(&vertices.slice(3..)?, &indices)), Kind::OutOfRange);
        assert_fails(bound.draw(all.base_vertex(1)), Kind::Invalid, &["indices"]);
        assert_fails(bound.draw_many(all.range(0..1), [Part::ALL]), Kind::Invalid, &["part"]);
        let indexed = Draw::indexed(&vertices, &indices);
        assert_fails(bound.draw_indirect(indexed, &args), Kind::Invalid, &["no indices"]);
        assert_fails(bound.draw_indexed_indirect(all, &indexed_args), Kind::Invalid, &["indexed"]);
        bound.draw(all.range(2..3)).map(drop)
    })?;
    assert_result_eq!(row[..4], [0, 0, 3, 0]);
    Ok(())
}

//! Targets, what they start and end as, multisampling, viewports and scissors.

use lockstride::*;

use crate::fixtures::lookup::lookup;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    outputs_go_to_their_targets,
    depth_only_keeps_clip_depth_and_clips_outside_it,
    targets_are_kept_cleared_or_discarded,
    clears_ignore_the_state_of_earlier_passes,
    a_view_of_depth_or_stencil_leaves_the_other,
    a_stencil_view_still_tests_and_writes_depth,
    one_layer_or_all_are_drawn_to,
    samples_resolve_to_their_average,
    each_target_resolves_to_its_own_texture,
    alpha_becomes_coverage,
    viewport_and_scissor_count_from_the_top,
    a_library_leaks_no_state_into_its_caller,
);

program! {
    struct ThreeOutputs {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            layout(location = 0) out vec4 color;
            layout(location = 1) out ivec2 pair;
            layout(location = 3) out float wide;
            void main() { color = vec4(0, 1, 0, 1); pair = ivec2(-7, 300); wide = 1000.5; }",
    }
}

program! {
    struct DepthOnly {
        vertex: "tests/render/fixtures/quad.vert",
        push: Quad,
    }
}

fn outputs_go_to_their_targets(device: &Device) -> Outcome {
    use Format::*;
    let [color, depth, pair, unwritten, wide] =
        [Rgba8Unorm, Depth32Float, Rg16Sint, Rgba8Unorm, Rg32Float]
            .map(|format| device.texture(&TextureDesc::target(format, [1, 1])).unwrap());
    let mut encoder = device.encoder();
    let mut pass = encoder.render([
        color.clear(RED),
        depth.clear_depth(1.0),
        pair.attach(Load::Sint([0; 4])),
        unwritten.clear(BLUE),
        wide.clear([1.0, 2.0, 0.0, 0.0]),
    ])?;
    let formats = TargetFormats::new([Rgba8Unorm, Rg16Sint, Rgba8Unorm, Rg32Float, Depth32Float]);
    assert_eq!((pass.formats(), pass.size()), (formats, [1, 1]));
    pass.bind(&device.pipeline(ThreeOutputs, &PipelineDesc::new(formats))?)?
        .draw(Draw::count(3))?;
    drop(pass);
    assert_result_eq!(read_texture::<u8>(device, encoder, &color)?, rgba8(GREEN));
    assert_result_eq!(read_texture::<f32>(device, device.encoder(), &depth)?, [0.0]);
    assert_result_eq!(read_texture::<i16>(device, device.encoder(), &pair)?, [-7, 300]);
    // What the shader does not write stays as it was.
    assert_result_eq!(read_texture::<u8>(device, device.encoder(), &unwritten)?, rgba8(BLUE));
    assert_result_eq!(read_texture::<f32>(device, device.encoder(), &wide)?, [1000.5, 2.0]);
    Ok(())
}

fn depth_only_keeps_clip_depth_and_clips_outside_it(device: &Device) -> Outcome {
    let depth = device.texture(&TextureDesc::target(Format::Depth32Float, [3, 1]))?;
    let desc = PipelineDesc::new(depth.formats()).depth(Depth::write(Compare::Always));
    let pipeline = device.pipeline(DepthOnly, &desc)?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render(depth.clear_depth(0.75))?;
    for (column, z) in (0..).zip([0.25, -0.5, 1.5]) {
        let quad = Quad::new(WHITE).column(column, 3).at_depth(z);
        pass.bind(&pipeline)?.push(&quad)?.draw(Draw::count(6))?;
    }
    drop(pass);
    assert_result_eq!(read_texture::<f32>(device, encoder, &depth)?, [0.25, 0.75, 0.75]);
    Ok(())
}

fn targets_are_kept_cleared_or_discarded(device: &Device) -> Outcome {
    let target = rgba8_target(device, [2, 1])?;
    let depth = device.texture(&TextureDesc::target(Format::Depth16Unorm, [2, 1]))?;
    let flat = device.pipeline(Flat, &PipelineDesc::new(target.formats().with(depth.format())))?;
    let (left, all) = (Quad::new(GREEN).column(0, 2), Quad::new(BLUE).at_depth(0.75));
    for (targets, quad, wanted) in [
        ([target.clear(RED), depth.clear_depth(1.0)], left, [GREEN, RED]),
        ([target.keep(), depth.keep().discard()], all, [GREEN, BLUE]),
        ([target.attach(Load::Discard), depth.clear_depth(1.0).discard()], all, [BLUE, BLUE]),
        ([target.keep(), depth.clear_depth(1.0)], left, [GREEN, BLUE]),
    ] {
        let mut encoder = device.encoder();
        quad.draw(&mut encoder.render(targets)?.bind(&flat)?)?;
        assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, wanted.map(rgba8));
    }
    Ok(())
}

fn clears_ignore_the_state_of_earlier_passes(device: &Device) -> Outcome {
    let target = rgba8_target(device, [2, 1])?;
    let depth = device.texture(&TextureDesc::target(Format::Depth32FloatStencil8, [2, 1]))?;
    let desc = PipelineDesc::new(target.formats().with(depth.format()))
        .write_mask(Channels::empty())
        .depth(Depth::test(Compare::Never))
        .stencil(Stencil { write_mask: 0, ..Stencil::new(Compare::Never, StencilOp::Zero) });
    let masked = device.pipeline(Flat, &desc)?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render([target.clear(RED), depth.clear_depth(1.0)])?;
    Quad::new(BLUE).draw(pass.bind(&masked)?.scissor(Rect::new([0, 0], [1, 1])))?;
    drop(pass);
    let mut pass =
        encoder.render([target.clear(GREEN), depth.attach(Load::DepthStencil(0.5, 3))])?;
    // The clear must also leave the masks as this pipeline has them.
    Quad::new(BLUE).draw(&mut pass.bind(&masked)?)?;
    drop(pass);
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, [rgba8(GREEN); 2]);
    assert_result_eq!(read_texture::<f32>(device, device.encoder(), &depth)?, [0.5; 2]);
    assert_result_eq!(read_texture::<u8>(device, device.encoder(), &depth.stencil()?)?, [3; 2]);
    Ok(())
}

fn depth_and_stencil(device: &Device, encoder: Encoder, texture: &Texture) -> Result<(f32, u8)> {
    let depth = read_texture(device, encoder, texture)?[0];
    Ok((depth, read_texture(device, device.encoder(), &texture.stencil()?)?[0]))
}

fn a_view_of_depth_or_stencil_leaves_the_other(device: &Device) -> Outcome {
    let desc = TextureDesc::target(Format::Depth32FloatStencil8, [1, 1]);
    let (texture, source) = (device.texture(&desc)?, device.texture(&desc)?);
    let (old, new) = (Load::DepthStencil(0.25, 9), Load::DepthStencil(0.75, 3));
    for (view, wanted) in [(texture.stencil()?, (0.25, 3)), (texture.depth()?, (0.75, 9))] {
        for how in ["clear", "discard before", "discard after", "copy"] {
            let mut encoder = device.encoder();
            encoder.render(texture.attach(old))?;
            encoder.render(source.attach(new))?;
            match how {
                "discard before" => drop(encoder.render(view.attach(Load::Discard))?),
                "discard after" => drop(encoder.render(view.keep().discard())?),
                _ => {}
            }
            match how {
                "copy" => encoder.copy_texture(&source, &view)?,
                _ => drop(encoder.render(view.attach(new))?),
            }
            assert_result_eq!(depth_and_stencil(device, encoder, &texture)?, wanted, "{how}");
        }
    }
    Ok(())
}

/// As for each light's volume: a fresh stencil, marked where the scene's depth lets it.
fn a_stencil_view_still_tests_and_writes_depth(device: &Device) -> Outcome {
    let texture = device.texture(&TextureDesc::target(Format::Depth32FloatStencil8, [1, 1]))?;
    let counting = Stencil::new(Compare::Always, StencilOp::IncrementClamp);
    let pipeline =
        device.pipeline(DepthOnly, &PipelineDesc::new(texture.formats()).stencil(counting))?;
    let (stencil, mut encoder) = (texture.stencil()?, device.encoder());
    encoder.render(texture.attach(Load::DepthStencil(0.5, 9)))?;
    let mut pass = encoder.render(stencil.attach(Load::DepthStencil(1.0, 0)))?;
    for depth in [0.75, 0.25] {
        pass.bind(&pipeline)?.push(&Quad::new(WHITE).at_depth(depth))?.draw(Draw::count(6))?;
    }
    drop(pass);
    assert_result_eq!(depth_and_stencil(device, encoder, &texture)?, (0.25, 1));
    Ok(())
}

fn one_layer_or_all_are_drawn_to(device: &Device) -> Outcome {
    let cube = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [2, 2]).cube().mips(2))?;
    let (small, flat) = (cube.mip(1)?, device.pipeline(Flat, &rgba8_desc())?);
    let mut encoder = device.encoder();
    encoder.render(small.clear(RED))?;
    encoder.render(small.view(Dimension::D2Array, .., 1..3)?.clear(BLUE))?;
    Quad::new(GREEN).draw(&mut encoder.render(small.layer(4)?.keep())?.bind(&flat)?)?;
    let wanted = [RED, BLUE, BLUE, RED, GREEN, RED].map(rgba8);
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &small)?, wanted);
    assert_result_eq!(read_texture::<u32>(device, device.encoder(), &cube)?, [0; 24]);
    Ok(())
}

fn multisampled(device: &Device, format: Format, size: [u32; 2]) -> Result<Texture> {
    device.texture(&TextureDesc::target(format, size).samples(4).also(Usage::SAMPLED))
}

fn samples_resolve_to_their_average(device: &Device) -> Outcome {
    // One and a half of three pixels in the top row.
    let quad = Quad { rect: [-1.0, 0.0, 0.0, 1.0], ..Quad::new(WHITE) };
    for (format, grey) in [(Format::Rgba8Unorm, 128), (Format::Rgba8Srgb, 188)] {
        let color = multisampled(device, format, [3, 2])?;
        let depth = multisampled(device, Format::Depth32Float, [3, 2])?;
        let resolved = device.texture(&TextureDesc::target(format, [3, 2]))?;
        let flat =
            device.pipeline(Flat, &PipelineDesc::new(color.formats().with(depth.format())))?;
        let mut encoder = device.encoder();
        let targets = [color.clear(BLACK).resolve(&resolved), depth.clear_depth(1.0).discard()];
        // The resolve covers the whole target, whatever the last scissor was.
        let mut pass = encoder.render(targets)?;
        let mut bound = pass.bind(&flat)?;
        quad.draw(&mut bound)?;
        quad.draw(bound.scissor(Rect::new([0, 0], [1, 1])))?;
        drop(pass);
        let image = Image { size: [3, 2], pixels: read_texture(device, encoder, &resolved)? };
        image.assert_close(&Image::from_fn([3, 2], |x, y| {
            let value = if y == 0 { [255, grey, 0][x as usize] } else { 0 };
            [value, value, value, 255]
        }));

        let places = [0.0, 1.0, 2.0, 3.0].map(|sample| [1.0, 0.0, sample, 0.0]);
        let samples = lookup::<Sampler2DMs>(device, &color, &SamplerDesc::NEAREST, &places)?;
        assert_near(&[samples.iter().map(|sample| sample[0]).sum()], &[2.0], 0.01);
    }
    Ok(())
}

fn each_target_resolves_to_its_own_texture(device: &Device) -> Outcome {
    let [a, b, c] = [(); 3].map(|()| multisampled(device, Format::Rgba8Unorm, [1, 1]).unwrap());
    let array =
        device.texture(&TextureDesc::target(Format::Rgba8Unorm, [2, 2]).array(3).mips(2))?;
    let layer = |layer| array.mip(1)?.layer(layer);
    let mut encoder = device.encoder();
    let (first, last) = (layer(0)?, layer(2)?);
    let targets =
        [a.clear(RED).resolve(&last).discard(), b.clear(GREEN), c.clear(BLUE).resolve(&first)];
    encoder.render(targets)?;
    let wanted = [rgba8(BLUE), [0; 4], rgba8(RED)];
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &array.mip(1)?)?, wanted);
    Ok(())
}

fn alpha_becomes_coverage(device: &Device) -> Outcome {
    let color = multisampled(device, Format::Rgba8Unorm, [3, 1])?;
    let resolved = rgba8_target(device, [3, 1])?;
    let flat =
        device.pipeline(Flat, &PipelineDesc::new(color.formats()).alpha_to_coverage(true))?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render(color.clear(BLACK).resolve(&resolved))?;
    for (column, alpha) in (0..).zip([0.0, 0.5, 1.0]) {
        Quad::new([1.0, 1.0, 1.0, alpha]).column(column, 3).draw(&mut pass.bind(&flat)?)?;
    }
    drop(pass);
    let pixels = read_texture::<[u8; 4]>(device, encoder, &resolved)?;
    // Devices may dither the coverage between the two ends.
    assert_result!(matches!(pixels[..], [[0, ..], [60..=195, ..], [255, ..]]), "{pixels:?}");
    Ok(())
}

fn viewport_and_scissor_count_from_the_top(device: &Device) -> Outcome {
    let flat = device.pipeline(Flat, &rgba8_desc())?;
    let image = Image::draw(device, [8, 8], |pass| {
        let top_half = Quad { rect: [-1.0, 0.0, 1.0, 1.0], ..Quad::new(RED) };
        top_half.draw(pass.bind(&flat)?.viewport(Rect::new([1, 1], [2, 4]))?)?;
        Quad::new(GREEN).draw(pass.bind(&flat)?.scissor(Rect::new([4, 0], [1, 2])))?;
        Quad::new(BLUE).draw(pass.bind(&flat)?.scissor(Rect::new([6, 7], [u32::MAX; 2])))?;
        Quad::new(WHITE).draw(pass.bind(&flat)?.scissor(Rect::new([u32::MAX; 2], [9, 9])))?;
        Quad::new(WHITE).draw(pass.bind(&flat)?.scissor(Rect::new([0, 0], [0, 8])))
    })?;
    image.assert_close(&Image::from_fn([8, 8], |x, y| match (x, y) {
        (1..=2, 1..=2) => rgba8(RED),
        (4, 0..2) => rgba8(GREEN),
        (6.., 7) => rgba8(BLUE),
        _ => rgba8(BLACK),
    }));
    Ok(())
}

fn a_library_leaks_no_state_into_its_caller(device: &Device) -> Outcome {
    fn library(device: &Device, pass: &mut Pass<'_>) -> Result<()> {
        let pipeline = device.pipeline(Flat, &PipelineDesc::new(pass.formats()))?;
        let corner = Rect::new([0, 0], pass.size().map(|side| side / 2));
        let mut bound = pass.bind(&pipeline)?;
        bound.viewport(corner)?.scissor(corner).stencil_reference(9).blend_constant(WHITE);
        Quad::new(RED).draw(&mut bound)
    }
    let target = rgba8_target(device, [2, 2])?;
    let stencil = device.texture(&TextureDesc::target(Format::Depth32FloatStencil8, [2, 2]))?;
    // It adds green only where the reference and the constant are both zero.
    let desc = PipelineDesc::new(target.formats().with(stencil.format()))
        .depth(Depth::OFF)
        .stencil(Stencil::new(Compare::Equal, StencilOp::Keep))
        .blend(Blend::both(Equation::add(Factor::OneMinusConstant, Factor::One)));
    let own = device.pipeline(Flat, &desc)?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render([target.clear(BLACK), stencil.clear_depth(1.0)])?;
    library(device, &mut pass)?;
    Quad::new(GREEN).draw(&mut pass.bind(&own)?)?;
    drop(pass);
    let wanted = [[1.0, 1.0, 0.0, 1.0], GREEN, GREEN, GREEN].map(rgba8);
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, wanted);
    Ok(())
}

//! Filters, wrapping, levels of detail, comparison and anisotropy.

use lockstride::*;

use crate::fixtures::lookup::lookup;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    each_filter_applies_where_it_should,
    each_axis_wraps_its_own_way,
    borders_have_their_colour,
    levels_of_detail_are_clamped,
    cube_faces_blend_across_their_edges,
    shadow_samplers_compare,
    anisotropy_keeps_slanted_detail,
);

/// Texels 0 and 0.8 over a mip of 1.
fn ramp(device: &Device) -> Result<Texture> {
    device.texture_with(&TextureDesc::sampled(Format::R8Unorm, [2, 1]).mips(2), &[0_u8, 204, 255])
}

#[track_caller]
fn assert_ramp(device: &Device, sampler: SamplerDesc, [u, lod]: [f32; 2], wanted: f32) -> Outcome {
    let got = lookup::<Sampler2D>(device, &ramp(device)?, &sampler, &[[u, 0.5, 0.0, lod]])?;
    assert_near(&got[0][..1], &[wanted], 0.01);
    Ok(())
}

fn each_filter_applies_where_it_should(device: &Device) -> Outcome {
    let [mut magnify, mut minify, mut mip] = [SamplerDesc::NEAREST; 3];
    [magnify.magnify, minify.minify, mip.mip] = [Filter::Linear; 3];
    assert_ramp(device, magnify, [0.375, 0.0], 0.2)?;
    assert_ramp(device, magnify, [0.375, 0.25], 0.0)?;
    assert_ramp(device, minify, [0.375, 0.0], 0.0)?;
    assert_ramp(device, minify, [0.375, 0.25], 0.2)?;
    assert_ramp(device, minify, [0.375, 0.75], 1.0)?;
    assert_ramp(device, mip, [0.375, 0.5], 0.5)?;
    assert_ramp(device, SamplerDesc::LINEAR, [0.375, 0.5], 0.6)
}

fn each_axis_wraps_its_own_way(device: &Device) -> Outcome {
    let texels = Vec::from_iter((0..64).map(|n| n as f32));
    let desc = TextureDesc::sampled(Format::R32Float, [4, 4]).volume(4);
    let volume = device.texture_with(&desc, &texels)?;
    // Texel 5 of 4 along each axis.
    let mut wraps = [(Wrap::Clamp, 3.0), (Wrap::Repeat, 1.0), (Wrap::Mirror, 2.0)];
    for _ in 0..3 {
        let mut sampler = SamplerDesc::NEAREST;
        sampler.wrap = wraps.map(|(wrap, _)| wrap);
        let got = lookup::<Sampler3D>(device, &volume, &sampler, &[[1.375, 1.375, 1.375, 0.0]])?;
        assert_result_eq!(
            got[0][0],
            wraps[0].1 + 4.0 * wraps[1].1 + 16.0 * wraps[2].1,
            "{wraps:?}"
        );
        wraps.rotate_left(1);
    }
    Ok(())
}

fn borders_have_their_colour(device: &Device) -> Outcome {
    let desc = TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]);
    let texture = device.texture_with(&desc, &rgba8(RED))?;
    let places = [[0.5, 0.5, 0.0, 0.0], [0.5, -0.5, 0.0, 0.0]];
    for (border, color) in
        [(Border::Transparent, [0.0; 4]), (Border::Black, BLACK), (Border::White, WHITE)]
    {
        let sampler = SamplerDesc::NEAREST.border(border);
        assert_result_eq!(lookup::<Sampler2D>(device, &texture, &sampler, &places)?, [RED, color]);
    }
    Ok(())
}

fn levels_of_detail_are_clamped(device: &Device) -> Outcome {
    assert_ramp(device, SamplerDesc::LINEAR.lod(1.0, 5.0), [0.25, 0.0], 1.0)?;
    assert_ramp(device, SamplerDesc::LINEAR.lod(0.0, 0.0), [0.25, 1.0], 0.0)?;
    assert_ramp(device, SamplerDesc::LINEAR.lod(0.0, 0.5), [0.25, 1.0], 0.5)?;
    assert_ramp(device, SamplerDesc::LINEAR.lod(0.0, f32::INFINITY), [0.25, 9.0], 1.0)
}

fn cube_faces_blend_across_their_edges(device: &Device) -> Outcome {
    let faces = [[255_u8; 4], [0; 4], [0; 4], [0; 4], [0; 4], [0; 4]];
    let cube =
        device.texture_with(&TextureDesc::sampled(Format::R8Unorm, [2, 2]).cube(), &faces)?;
    let edge = [[1.0, 0.0, 0.999, 0.0]];
    let got = lookup::<SamplerCube>(device, &cube, &SamplerDesc::LINEAR, &edge)?;
    assert_near(&got[0][..1], &[0.5], 0.02);
    Ok(())
}

fn shadow_samplers_compare(device: &Device) -> Outcome {
    let desc = TextureDesc::target(Format::Depth32Float, [2, 1]).also(Usage::SAMPLED);
    let map = device.texture(&desc)?;
    let flat = device.pipeline(Flat, &PipelineDesc::new(map.formats()))?;
    let mut encoder = device.encoder();
    Quad::new(WHITE).column(0, 2).draw(&mut encoder.render(map.clear_depth(1.0))?.bind(&flat)?)?;
    device.submit(encoder)?;

    let places = [0.25, 0.5, 0.75].map(|depth| [0.25, 0.5, depth, 0.0]);
    for (compare, passes) in COMPARISONS {
        let sampler = SamplerDesc::NEAREST.compare(compare);
        let got = lookup::<Sampler2D<Shadow>>(device, &map, &sampler, &places)?;
        assert_result_eq!(got, passes.map(|pass| [f32::from(pass); 4]), "{compare:?}");
    }
    // Results are filtered, not depths, and a white border is far away.
    let sampler = SamplerDesc::LINEAR.compare(Compare::Less).border(Border::White);
    let places = [[0.5, 0.5, 0.6, 0.0], [-1.0, 0.5, 0.9, 0.0]];
    let got = lookup::<Sampler2D<Shadow>>(device, &map, &sampler, &places)?;
    assert_near(&[got[0][0], got[1][0]], &[0.5, 1.0], 0.01);
    Ok(())
}

fn anisotropy_keeps_slanted_detail(device: &Device) -> Outcome {
    // Stripes four texels wide, squeezed to an eighth along their length.
    let stripes = Vec::from_iter((0..32 * 32).map(|n| if n % 8 < 4 { 255_u8 } else { 0 }));
    let desc = TextureDesc::sampled(Format::R8Unorm, [32, 32]).all_mips();
    let texture = device.texture_with(&desc, &stripes)?;
    let blit = device.pipeline(Textured, &rgba8_desc())?;
    let contrast = |anisotropy| -> Result<u8> {
        let sampler = SamplerDesc::LINEAR.wrap(Wrap::Repeat).anisotropy(anisotropy);
        let source = Source { source: Sampler2D::new(&texture, &device.sampler(&sampler)?) };
        let image = Image::draw(device, [32, 4], |pass| {
            pass.bind(&blit)?.group_once(&source)?.draw(Draw::count(3)).map(drop)
        })?;
        Ok(image.at(10, 1)[0].abs_diff(image.at(14, 1)[0]))
    };
    assert!(contrast(1)? < 16, "without it, the stripes blur to grey");
    // More than the device has is lowered, to none at all on some.
    let sharp = contrast(u32::MAX)?;
    assert_result_eq!(sharp > 128, device.limits().max_anisotropy >= 8, "the contrast is {sharp}");
    Ok(())
}

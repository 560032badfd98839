//! Messages that must tell two things apart, or must give advice that works.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    unlabelled_textures_go_by_their_roles,
    multisampled_depth_is_not_sent_to_a_resolve,
    many_draws_say_what_the_geometry_may_be: INDEXED_INDIRECT,
);

fn unlabelled_textures_go_by_their_roles(device: &Device) -> Outcome {
    let target = |format, side, samples| {
        device.texture(&TextureDesc::target(format, [side; 2]).samples(samples))
    };
    let (plain, srgb) = (target(Format::Rgba8Unorm, 1, 1)?, target(Format::Rgba8Srgb, 1, 1)?);
    let (large, multi) = (target(Format::Rgba8Unorm, 2, 1)?, target(Format::Rgba8Unorm, 1, 4)?);
    let mut encoder = device.encoder();
    let words = ["the source is Rgba8Unorm, but the destination is Rgba8Srgb"];
    assert_fails(encoder.copy_texture(&plain, &srgb), ErrorKind::Format, &words);
    assert_fails(
        encoder.copy_texture(&plain, &large),
        ErrorKind::Size,
        &["the source", "the destination"],
    );
    let words = ["target 1 is [2, 2, 1], but target 0"];
    assert_fails(encoder.render([plain.keep(), large.keep()]), ErrorKind::Size, &words);
    let words = ["target 1 has 4 samples, but target 0 has 1"];
    assert_fails(encoder.render([plain.keep(), multi.keep()]), ErrorKind::Samples, &words);
    let words = ["target 0 is Rgba8Unorm, but its resolve is Rgba8Srgb"];
    assert_fails(encoder.render(multi.keep().resolve(&srgb)), ErrorKind::Format, &words);
    Ok(())
}

fn multisampled_depth_is_not_sent_to_a_resolve(device: &Device) -> Outcome {
    for (format, advice) in
        [(Format::Depth32Float, "`Sampler2DMs`"), (Format::Rgba8Unorm, "resolve it")]
    {
        let desc = TextureDesc::target(format, [1, 1]);
        let (from, to) = (device.texture(&desc.samples(4))?, device.texture(&desc)?);
        assert_fails(device.encoder().copy_texture(&from, &to), ErrorKind::Samples, &[advice]);
    }
    Ok(())
}

fn many_draws_say_what_the_geometry_may_be(device: &Device) -> Outcome {
    let (pipeline, target) = (device.pipeline(Flat, &rgba8_desc())?, rgba8_target(device, [1, 1])?);
    let (args, indexed) =
        (device.buffer(&[DrawArgs::default()])?, device.buffer(&[DrawIndexedArgs::default()])?);
    let (indices, mut encoder) = (device.buffer(&[0_u32; 6])?, device.encoder());
    let mut pass = encoder.render(target.keep())?;
    let mut bound = pass.bind(&pipeline)?;
    bound.push(&Quad::new(RED))?.draw_indexed_indirect(Draw::indexed((), &indices), &indexed)?;
    let words = ["the arguments says what to draw", "no count", "`()`"];
    assert_fails(bound.draw_indirect(Draw::count(3), &args), ErrorKind::Invalid, &words);
    assert_fails(
        bound.draw_many(Draw::count(3), [Part::ALL]),
        ErrorKind::Invalid,
        &["each part", "`()`"],
    );
    let sliced = bound.draw_indexed_indirect(Draw::indexed((), indices.slice(3..)?), &indexed);
    assert_fails(sliced, ErrorKind::Alignment, &["byte 12", "`first_index`"]);
    let transient = bound.transient(&[0_u32; 3])?;
    let transient = bound.draw_indexed_indirect(Draw::indexed((), transient), &indexed);
    assert_fails(transient, ErrorKind::Alignment, &["not in transient data"]);
    Ok(())
}

//! The fixed stages: blending, masks, depth, bias, stencil and culling.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    blending_follows_its_equation,
    each_target_has_its_own_blend_and_mask,
    targets_blend_apart_after_a_shadow_pass,
    depth_tests_compare_and_write,
    depth_bias_adds_a_constant_and_a_slope,
    depth_bias_is_clamped: DEPTH_BIAS_CLAMP,
    stencil_tests_compare_the_reference,
    stencil_operations_change_the_value,
    stencil_faces_and_outcomes_are_apart,
    culling_follows_the_winding,
);

const SRC: [f32; 4] = [0.8, 0.2, 0.4, 0.6];
const DST: [f32; 4] = [0.2, 0.6, 0.2, 0.8];
const CONSTANT: [f32; 4] = [0.1, 0.3, 0.7, 0.9];

/// One channel, as both specifications compute it.
fn blended(Equation { src, dst, op }: Equation, channel: usize) -> f32 {
    let (s, d) = (SRC[channel], DST[channel]);
    let weight = |factor| match factor {
        Factor::Zero => 0.0,
        Factor::One => 1.0,
        Factor::Src => s,
        Factor::OneMinusSrc => 1.0 - s,
        Factor::Dst => d,
        Factor::OneMinusDst => 1.0 - d,
        Factor::SrcAlpha => SRC[3],
        Factor::OneMinusSrcAlpha => 1.0 - SRC[3],
        Factor::DstAlpha => DST[3],
        Factor::OneMinusDstAlpha => 1.0 - DST[3],
        Factor::Constant => CONSTANT[channel],
        Factor::OneMinusConstant => 1.0 - CONSTANT[channel],
        Factor::SrcAlphaSaturated if channel == 3 => 1.0,
        Factor::SrcAlphaSaturated => SRC[3].min(1.0 - DST[3]),
    };
    let value = match op {
        BlendOp::Add => s * weight(src) + d * weight(dst),
        BlendOp::Subtract => s * weight(src) - d * weight(dst),
        BlendOp::ReverseSubtract => d * weight(dst) - s * weight(src),
        BlendOp::Min => s.min(d),
        BlendOp::Max => s.max(d),
    };
    value.clamp(0.0, 1.0)
}

fn blending_follows_its_equation(device: &Device) -> Outcome {
    use {BlendOp::*, Factor::*};
    let equations = [
        (SrcAlpha, OneMinusSrcAlpha, Add),
        (Src, OneMinusDst, Subtract),
        (OneMinusSrc, Dst, ReverseSubtract),
        (DstAlpha, OneMinusDstAlpha, Add),
        (Constant, OneMinusConstant, Add),
        (SrcAlphaSaturated, Zero, Add),
        (Zero, One, Min),
        (One, Zero, Max),
    ]
    .map(|(src, dst, op)| Equation { src, dst, op });
    let pairs = equations.iter().zip(equations.iter().cycle().skip(1));
    let blends = Vec::from_iter(pairs.map(|(&color, &alpha)| Blend { color, alpha }));
    let target = rgba8_target(device, [8, 1])?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render(target.clear(DST))?;
    for (column, &blend) in (0..).zip(&blends) {
        let flat = device.pipeline(Flat, &rgba8_desc().blend(blend))?;
        Quad::new(SRC).column(column, 8).draw(pass.bind(&flat)?.blend_constant(CONSTANT))?;
    }
    drop(pass);
    for (pixel, blend) in read_texture::<[u8; 4]>(device, encoder, &target)?.iter().zip(blends) {
        let wanted =
            [0, 1, 2, 3].map(|c| blended(if c < 3 { blend.color } else { blend.alpha }, c));
        assert_near(&pixel.map(|channel| f32::from(channel) / 255.0), &wanted, 0.008);
    }
    Ok(())
}

program! {
    struct Twice {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            layout(location = 0) out vec4 first;
            layout(location = 1) out vec4 second;
            void main() { first = second = vec4(0.2); }",
    }
}

fn each_target_has_its_own_blend_and_mask(device: &Device) -> Outcome {
    assert_targets_blend_apart(device, device.encoder())
}

fn targets_blend_apart_after_a_shadow_pass(device: &Device) -> Outcome {
    program! {
        struct Caster {
            vertex: "tests/render/fixtures/screen.vert",
        }
    }
    let shadow = device.texture(&TextureDesc::target(Format::Depth32Float, [1, 1]))?;
    let caster = device.pipeline(Caster, &PipelineDesc::new(shadow.formats()))?;
    let mut encoder = device.encoder();
    encoder.render(shadow.clear_depth(1.0))?.bind(&caster)?.draw(Draw::count(3))?;
    assert_targets_blend_apart(device, encoder)
}

fn assert_targets_blend_apart(device: &Device, mut encoder: Encoder) -> Outcome {
    let (first, second) = (rgba8_target(device, [1, 1])?, rgba8_target(device, [1, 1])?);
    let mut desc = PipelineDesc::new(first.formats().with(second.format()));
    desc.state.blend[1] = Some(Blend::ADD);
    desc.state.write_mask[..2].copy_from_slice(&[Channels::R | Channels::A, !Channels::B]);
    let twice = device.pipeline(Twice, &desc)?;
    let targets = [first.clear([0.4; 4]), second.clear([0.4; 4])];
    encoder.render(targets)?.bind(&twice)?.draw(Draw::count(3))?;
    assert_result_eq!(read_texture::<u8>(device, encoder, &first)?, [51, 102, 102, 51]);
    assert_result_eq!(read_texture::<u8>(device, device.encoder(), &second)?, [153, 153, 102, 153]);
    Ok(())
}

/// What a pass leaves in a row of pixels.
struct Row {
    drawn: Vec<bool>,
    depth: Vec<f32>,
    stencil: Vec<u8>,
}

/// Draws quads with one stencil reference each, over a depth of 0.5 and a stencil value of `start`.
fn row(
    device: &Device,
    state: impl FnOnce(PipelineDesc<'static>) -> PipelineDesc<'static>,
    start: u8,
    quads: &[(Quad, u8)],
) -> Result<Row> {
    let width = quads.len() as u32;
    let color = rgba8_target(device, [width, 1])?;
    let both = device.texture(&TextureDesc::target(Format::Depth32FloatStencil8, [width, 1]))?;
    let flat =
        device.pipeline(Flat, &state(PipelineDesc::new(color.formats().with(both.format()))))?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render([color.keep(), both.attach(Load::DepthStencil(0.5, start))])?;
    let mut bound = pass.bind(&flat)?;
    for (x, &(quad, reference)) in (0..).zip(quads) {
        quad.draw(bound.viewport(Rect::new([x, 0], [1, 1]))?.stencil_reference(reference))?;
    }
    drop(pass);
    let (depth, stencil) = (encoder.read_texture(&both)?, encoder.read_texture(&both.stencil()?)?);
    let drawn = read_texture::<u32>(device, encoder, &color)?.iter().map(|&p| p != 0).collect();
    Ok(Row { drawn, depth: depth.wait(device)?, stencil: stencil.wait(device)? })
}

fn at(depth: f32) -> Quad {
    Quad::new(WHITE).at_depth(depth)
}

fn depth_tests_compare_and_write(device: &Device) -> Outcome {
    let depths = [0.25, 0.5, 0.75];
    let quads = depths.map(|depth| (at(depth), 0));
    for (compare, passes) in COMPARISONS {
        let got = row(device, |desc| desc.depth(Depth::write(compare)), 0, &quads)?;
        assert_result_eq!(got.drawn, passes, "{compare:?}");
        assert_result_eq!(got.depth, [0, 1, 2].map(|x| if passes[x] { depths[x] } else { 0.5 }));
    }
    for (depth, passes) in
        [(Depth::test(Compare::Less), [true, false, false]), (Depth::OFF, [true; 3])]
    {
        let got = row(device, |desc| desc.depth(depth), 0, &quads)?;
        assert_result_eq!((got.drawn, got.depth), (passes.into(), vec![0.5; 3]));
    }
    Ok(())
}

/// What `bias` adds to a level quad, and to one whose depth rises by 0.125 a pixel.
fn added_by(device: &Device, bias: DepthBias) -> Result<[f32; 2]> {
    let sloped = Quad { depth: [0.3125, 0.4375], ..at(0.0) };
    let got = row(device, |desc| desc.depth_bias(bias), 0, &[(at(0.375), 0), (sloped, 0)])?;
    Ok([got.depth[0] - 0.375, got.depth[1] - 0.375])
}

fn depth_bias_adds_a_constant_and_a_slope(device: &Device) -> Outcome {
    // A float depth from 0.25 to 0.5 resolves steps of 2^-25.
    let constant = DepthBias { constant: 65536.0, ..Default::default() };
    assert_near(&added_by(device, constant)?, &[1.0 / 512.0; 2], 1e-5);
    let slope = DepthBias { slope: -0.5, ..Default::default() };
    assert_near(&added_by(device, slope)?, &[0.0, -0.0625], 1e-5);
    Ok(())
}

fn depth_bias_is_clamped(device: &Device) -> Outcome {
    let bias = DepthBias { constant: 0.0, slope: 0.5, clamp: 0.01 };
    assert_near(&added_by(device, bias)?, &[0.0, 0.01], 1e-5);
    Ok(())
}

fn stencil_tests_compare_the_reference(device: &Device) -> Outcome {
    // The high bits differ the other way, and are masked out.
    let quads = [0xF4, 0x05, 0x06].map(|reference| (at(0.25), reference));
    for (compare, passes) in COMPARISONS {
        let stencil = Stencil { read_mask: 0x0F, ..Stencil::new(compare, StencilOp::Keep) };
        let got = row(device, |desc| desc.stencil(stencil), 0x85, &quads)?;
        assert_result_eq!(got.drawn, passes, "{compare:?}");
    }
    Ok(())
}

fn stencil_operations_change_the_value(device: &Device) -> Outcome {
    use StencilOp::*;
    for (op, write_mask, start, wanted) in [
        (Keep, 0xFF, 9, 9),
        (Zero, 0xFF, 9, 0),
        (Replace, 0xFF, 9, 0x35),
        (Replace, 0xF0, 9, 0x39),
        (Invert, 0xFF, 9, 246),
        (IncrementClamp, 0xFF, 9, 10),
        (IncrementClamp, 0xFF, 255, 255),
        (DecrementClamp, 0xFF, 9, 8),
        (DecrementClamp, 0xFF, 0, 0),
        (IncrementWrap, 0xFF, 255, 0),
        (DecrementWrap, 0xFF, 0, 255),
    ] {
        let stencil = Stencil { write_mask, ..Stencil::new(Compare::Always, op) };
        let got = row(device, |desc| desc.stencil(stencil), start, &[(at(0.25), 0x35)])?;
        assert_result_eq!(got.stencil, [wanted], "{op:?} of {start}");
    }
    Ok(())
}

fn stencil_faces_and_outcomes_are_apart(device: &Device) -> Outcome {
    use StencilOp::*;
    let compare = Compare::Equal;
    let stencil = Stencil {
        front: StencilFace { compare, pass: IncrementWrap, fail: Replace, depth_fail: Zero },
        back: StencilFace { compare, pass: DecrementWrap, fail: Invert, depth_fail: Keep },
        ..Stencil::OFF
    };
    let front = [(at(0.25), 9), (at(0.25), 4), (at(0.75), 9)];
    let back = front.map(|(quad, reference)| (quad.reversed(), reference));
    let got = row(device, |desc| desc.stencil(stencil), 9, &[front, back].concat())?;
    assert_result_eq!(got.stencil, [10, 4, 0, 8, 246, 9]);
    Ok(())
}

fn culling_follows_the_winding(device: &Device) -> Outcome {
    let quads = [(at(0.25), 0), (at(0.25).reversed(), 0)];
    for (cull, front, drawn) in [
        (Cull::None, Winding::CounterClockwise, [true, true]),
        (Cull::Back, Winding::CounterClockwise, [true, false]),
        (Cull::Front, Winding::CounterClockwise, [false, true]),
        (Cull::Back, Winding::Clockwise, [false, true]),
    ] {
        let got = row(device, |desc| desc.cull(cull).front(front), 0, &quads)?;
        assert_result_eq!(got.drawn, drawn, "{cull:?}, {front:?}");
    }
    Ok(())
}

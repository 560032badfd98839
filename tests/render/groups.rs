//! Groups: prebuilt and for one use, across pipelines, and beside `push` data.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    groups_stay_bound_across_pipelines,
    a_new_pass_starts_with_nothing_bound,
    arrays_and_slices_bind_the_right_elements,
);

#[derive(Bindings)]
struct Extra {
    extra: Uniform<[f32; 4]>,
}

#[derive(Bindings)]
struct Other {
    other: [Uniform<[f32; 4]>; 2],
}

#[derive(Block)]
struct Small {
    added: [f32; 4],
}

/// Too large for push constants, so it takes a binding after the groups.
#[derive(Block)]
struct Large {
    colors: [[f32; 4]; 16],
}

program! {
    struct TintAndExtra {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform Extra { vec4 color; } extra;
            uniform Tint { vec4 color; } tint;
            out vec4 result;
            void main() { result = tint.color + extra.color; }",
        bindings: (Tint, Extra),
    }
}

program! {
    struct OtherAndExtra {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform Other { vec4 color; } other[2];
            uniform Extra { vec4 color; } extra;
            out vec4 result;
            void main() { result = other[1].color - other[0].color + extra.color; }",
        bindings: (Other, Extra),
    }
}

program! {
    struct TintAndLarge {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform Tint { vec4 color; } tint;
            uniform vec4 colors[16];
            out vec4 result;
            void main() { result = tint.color + colors[15]; }",
        push: Large,
        bindings: Tint,
    }
}

program! {
    /// On Vulkan its push constants go to another stage, which makes its layout incompatible.
    struct TintAndSmall {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform Tint { vec4 color; } tint;
            uniform vec4 added;
            out vec4 result;
            void main() { result = tint.color + added; }",
        push: Small,
        bindings: Tint,
    }
}

fn fill<P: Program<Input = ()>>(bound: &mut Bound<'_, P>, x: u32) -> Result<()> {
    bound.scissor(Rect::new([x, 0], [1, 1])).draw(Draw::count(3)).map(drop)
}

fn groups_stay_bound_across_pipelines(device: &Device) -> Outcome {
    let desc = rgba8_desc();
    let (flat, tinted) = (device.pipeline(Flat, &desc)?, device.pipeline(Tinted, &desc)?);
    let (both, large) =
        (device.pipeline(TintAndExtra, &desc)?, device.pipeline(TintAndLarge, &desc)?);
    let other_first = device.pipeline(OtherAndExtra, &desc)?;
    let small = device.pipeline(TintAndSmall, &desc)?;
    let uniform = |color| device.buffer(&[color]).map(|buffer| Uniform::new(&buffer));
    let (tint, extra) = (Tint { tint: uniform(RED)? }, Extra { extra: uniform(GREEN)? });
    let other = Other { other: [uniform([0.0; 4])?, uniform(BLUE)?] };
    let (yellow, magenta, cyan) = ([255, 255, 0, 255], [255, 0, 255, 255], [0, 255, 255, 255]);

    for prebuilt in [true, false] {
        let image = Image::draw(device, [9, 1], |pass| {
            let mut bound = pass.bind(&both)?;
            match prebuilt {
                true => bound.group(&device.group(&tint)?)?.group(&device.group(&extra)?)?,
                false => bound.group_once(&tint)?.group_once(&extra)?,
            };
            fill(&mut bound, 0)?;
            fill(&mut pass.bind(&tinted)?, 1)?;
            // A pipeline with no groups, and one whose `push` block takes the second's place.
            Quad::new(WHITE).column(2, 9).draw(&mut pass.bind(&flat)?)?;
            fill(pass.bind(&large)?.push(&Large { colors: [BLUE; 16] })?, 3)?;
            fill(&mut pass.bind(&both)?, 4)?;
            // The second group outlasts a change of the first one's type, and the first does not.
            fill(pass.bind(&other_first)?.group_once(&other)?, 5)?;
            let mut bound = pass.bind(&both)?;
            assert_fails(fill(&mut bound, 6), ErrorKind::Missing, &["Tint"]);
            fill(bound.group_once(&tint)?, 6)?;
            fill(pass.bind(&small)?.push(&Small { added: BLUE })?, 7)?;
            fill(&mut pass.bind(&both)?, 8)
        })?;
        let wanted =
            [yellow, rgba8(RED), rgba8(WHITE), magenta, yellow, cyan, yellow, magenta, yellow];
        assert_result_eq!(image.pixels, wanted, "prebuilt: {prebuilt}");
    }
    Ok(())
}

fn a_new_pass_starts_with_nothing_bound(device: &Device) -> Outcome {
    let tinted = device.pipeline(Tinted, &rgba8_desc())?;
    let group = device.group(&Tint::new(&device.buffer(&[RED])?))?;
    let target = rgba8_target(device, [2, 1])?;
    let mut encoder = device.encoder();
    for x in 0..2 {
        let mut pass = encoder.render(target.keep())?;
        let mut bound = pass.bind(&tinted)?;
        assert_fails(fill(&mut bound, x), ErrorKind::Missing, &["Tinted", "`Tint`"]);
        fill(bound.group(&group)?, x)?;
    }
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, [rgba8(RED); 2]);
    Ok(())
}

#[derive(Bindings)]
struct Mixed {
    maps: [Sampler2D; 3],
    weights: Storage<f32>,
    tint: Uniform<[f32; 4]>,
}

program! {
    struct Weighted {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform sampler2D maps[3];
            readonly buffer Weights { float weights[]; };
            uniform Tint { vec4 color; } tint;
            out vec4 result;
            void main() {
                result = tint.color * weights.length()
                    + texture(maps[0], vec2(0)) * weights[0]
                    + texture(maps[1], vec2(0)) * weights[1]
                    + texture(maps[2], vec2(0)) * weights[2];
            }",
        bindings: Mixed,
    }
}

fn arrays_and_slices_bind_the_right_elements(device: &Device) -> Outcome {
    let sampler = device.sampler(&SamplerDesc::NEAREST)?;
    let maps = [[255_u8, 0, 0, 0], [0, 255, 0, 0], [0, 0, 255, 0]].map(|texel| {
        let desc = TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]);
        Sampler2D::new(&device.texture_with(&desc, &texel).unwrap(), &sampler)
    });
    // One pool, with its slices 256 bytes apart.
    let mut floats = [9.0_f32; 140];
    floats[64..67].copy_from_slice(&[0.2, 0.4, 0.6]);
    floats[128..132].copy_from_slice(&[0.0, 0.0, 0.0, 0.2]);
    let pool = device.buffer(&floats)?;
    let weights = Storage::new(&pool.slice(64..68)?);
    let mixed = Mixed { maps, weights, tint: Uniform::new(&pool.slice(128..132)?.cast()?) };
    let (group, weighted) = (device.group(&mixed)?, device.pipeline(Weighted, &rgba8_desc())?);
    let image = Image::draw(device, [2, 1], |pass| {
        fill(pass.bind(&weighted)?.group(&group)?, 0)?;
        fill(pass.bind(&weighted)?.group_once(&mixed)?, 1)
    })?;
    image.assert_close(&Image::from_fn([2, 1], |_, _| [51, 102, 153, 204]));
    Ok(())
}

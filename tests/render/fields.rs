//! The short ways to describe things: flattened structs, textures with no sampler, counts of threads,
//! one target's blend, labels, and descriptions as keys.

use std::collections::HashSet;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    flattened_structs_are_one_group,
    fetched_textures_share_one_sampler,
    threads_round_up_to_whole_workgroups,
    one_target_has_its_own_blend,
    a_bound_pipeline_has_scopes,
    groups_and_samplers_go_by_their_labels,
    all_mips_follow_the_shape,
);

#[derive(Bindings)]
struct Both<A, B> {
    #[bindings(flatten)]
    a: A,
    #[bindings(flatten)]
    b: B,
}

#[derive(Bindings)]
struct Lit {
    #[bindings(label)]
    label: String,
    extra: Uniform<[f32; 4]>,
    #[bindings(flatten)]
    inner: Both<Tint, Source<Sampler2D>>,
}

program! {
    struct Sum {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            uniform sampler2D source;
            uniform Extra { vec4 more; };
            uniform Tint { vec4 color; } tint;
            out vec4 result;
            void main() { result = texelFetch(source, ivec2(0), 0) / 5 + tint.color * 0.4 + more * 0.6; }",
        bindings: Lit,
    }
}

fn lit(device: &Device) -> Result<Lit> {
    let red =
        device.texture_with(&TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]), &[rgba8(RED)])?;
    let (a, b) =
        (Tint::new(&device.buffer(&[GREEN])?), Source { source: Sampler2D::fetched(&red) });
    Ok(Lit {
        label: "brick".into(),
        extra: Uniform::new(&device.buffer(&[BLUE])?),
        inner: Both { a, b },
    })
}

fn flattened_structs_are_one_group(device: &Device) -> Outcome {
    let names = Lit::LAYOUT.bindings.iter().map(|field| field.name);
    assert_eq!(Vec::from_iter(names), ["extra", "tint", "source"]);
    let (pipeline, group) = (device.pipeline(Sum, &rgba8_desc())?, device.group(&lit(device)?)?);
    let (target, mut encoder) = (rgba8_target(device, [1, 1])?, device.encoder());
    encoder.render(target.keep())?.bind(&pipeline)?.group(&group)?.draw(Draw::count(3))?;
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, [[51, 102, 153, 255]]);
    Ok(())
}

fn fetched_textures_share_one_sampler(device: &Device) -> Outcome {
    drop(device.group(&lit(device)?)?);
    device.wait()?;
    let (objects, bindings) = (device.memory().objects, lit(device)?);
    let _groups = [device.group(&bindings)?, device.group(&bindings)?];
    assert_eq!(device.memory().objects, objects + 5, "a texture, two buffers and two groups");

    let depth = TextureDesc::sampled(Format::Depth32Float, [1, 1]);
    let source = Sampler2D::<Shadow>::fetched(&device.texture(&depth)?);
    assert_fails(device.group(&Source { source }), ErrorKind::Usage, &["no comparison"]);
    Ok(())
}

program! {
    struct CountThreads {
        compute: inline r"#version 450
            layout(local_size_x_id = 0, local_size_x = 4, local_size_y = 3) in;
            buffer Source { uint counts[]; };
            void main() { atomicAdd(counts[0], 1); }",
        bindings: Source<StorageMut<u32>>,
    }
}

fn threads_round_up_to_whole_workgroups(device: &Device) -> Outcome {
    let wider = [("local_size_x", Value::U32(7))];
    for (constants, threads, expected) in [
        (&[][..], [8, 3, 1], 24),
        (&[], [9, 4, 2], 144),
        (&[], [0, 1, 1], 0),
        (&wider, [8, 1, 1], 42),
    ] {
        let pipeline =
            device.pipeline(CountThreads, &PipelineDesc::compute().constants(constants))?;
        let (counts, mut encoder) = (device.buffer(&[0])?, device.encoder());
        let source = Source { source: StorageMut::new(&counts) };
        encoder.compute(&pipeline)?.group_once(&source)?.dispatch_threads(threads)?;
        assert_result_eq!(read_buffer(device, encoder, &counts)?, [expected], "{threads:?}");
    }
    Ok(())
}

program! {
    struct TwoGreens {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            layout(location = 0) out vec4 first;
            layout(location = 1) out vec4 second;
            void main() { first = second = vec4(0, 1, 0, 1); }",
    }
}

fn one_target_has_its_own_blend(device: &Device) -> Outcome {
    let desc = PipelineDesc::new(TargetFormats::new([Format::Rgba8Unorm; 2]));
    for desc in [desc.blend_target(1, Blend::ADD), desc.blend(Blend::ADD).blend_target(0, None)] {
        let (first, second) = (rgba8_target(device, [1, 1])?, rgba8_target(device, [1, 1])?);
        let (pipeline, mut encoder) = (device.pipeline(TwoGreens, &desc)?, device.encoder());
        encoder
            .render([first.clear(RED), second.clear(RED)])?
            .bind(&pipeline)?
            .draw(Draw::count(3))?;
        assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &first)?, [rgba8(GREEN)]);
        assert_result_eq!(
            read_texture::<[u8; 4]>(device, device.encoder(), &second)?,
            [[255, 255, 0, 255]]
        );
    }
    let stray = device.pipeline(TwoGreens, &desc.blend_target(8, Blend::ADD));
    assert_fails(stray, ErrorKind::OutOfRange, &["target 8"]);
    Ok(())
}

fn a_bound_pipeline_has_scopes(device: &Device) -> Outcome {
    let (pipeline, target) = (device.pipeline(Flat, &rgba8_desc())?, rgba8_target(device, [2, 1])?);
    let mut encoder = device.encoder();
    encoder.push_scope("frame")?;
    let mut pass = encoder.render(target.keep())?;
    let mut bound = pass.bind(&pipeline)?;
    Quad::new(RED).draw(bound.push_scope("all")?)?;
    bound.pop_scope()?;
    assert_fails(bound.pop_scope(), ErrorKind::Invalid, &["no open scope"]);
    Quad::new(BLUE).column(1, 2).draw(bound.push_scope("left open")?)?;
    drop(pass);
    encoder.pop_scope()?;
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, [RED, BLUE].map(rgba8));
    Ok(())
}

fn groups_and_samplers_go_by_their_labels(device: &Device) -> Outcome {
    assert!(format!("{:?}", device.group(&lit(device)?)?).contains(r#"group "brick""#));
    let desc = SamplerDesc::LINEAR.label(&"é".repeat(40));
    assert_eq!(*desc.label, "é".repeat(31), "it is cut between characters");
    assert!(format!("{:?}", device.sampler(&desc)?).contains(&*desc.label));
    Ok(())
}

fn all_mips_follow_the_shape(device: &Device) -> Outcome {
    let flat = TextureDesc::sampled(Format::R8Unorm, [4, 4]);
    assert_eq!(flat.all_mips().volume(64), flat.volume(64).mips(7));
    assert_eq!(flat.volume(64).all_mips().array(64).mips, 3);
    assert_eq!(flat.all_mips().mips(3).volume(64).mips, 3, "a count that was given stays");
    assert_eq!(device.texture(&flat.all_mips().label("fog").volume(64))?.mip_count(), 7);
    Ok(())
}

#[test]
fn descriptions_are_keys() {
    let linear = SamplerDesc::LINEAR;
    let samplers =
        [linear, linear, linear.lod(0.0, 1.0), linear.label("a"), linear.lod(f32::NAN, 1.0)];
    assert_eq!(HashSet::<_>::from_iter([samplers; 2].concat()).len(), 4);

    let (desc, ones) =
        (rgba8_desc(), [[("n", Value::U32(1))], [("n", Value::I32(1))], [("n", 1_u32.into())]]);
    let streams = [Number::LAYOUT];
    let pipelines = [
        desc,
        desc.cull(Cull::Back),
        desc.streams(&streams),
        desc.defaults(&[("colour", [f32::NAN; 4])]),
        desc.constants(&ones[0]),
        desc.constants(&ones[1]),
        desc.constants(&ones[2]),
    ];
    assert_eq!(HashSet::<_>::from_iter([pipelines; 2].concat()).len(), 6);
}

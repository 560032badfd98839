//! A portability driver, such as MoltenVK. The validation layer checks each rule of its subset.

use ash::vk;
use lockstride::VertexFormat::*;
use lockstride::*;

use super::driver::{Gpu, Subset, script, with_gpus};
use crate::common;
use crate::examples::triangle::Triangle;
use crate::fixtures::*;
use crate::harness::{Outcome, assert_fails, run};

fn molten(subset: Subset) -> Gpu {
    Gpu { subset: Some(subset), ..Gpu::new(c"Molten", vk::PhysicalDeviceType::INTEGRATED_GPU) }
}

macro_rules! tessellators {
    ($($name:ident $domain:tt,)*) => {$(
        program! {
            struct $name {
                vertex: "tests/render/shaders/idle.vert",
                tess_control: "tests/render/shaders/levels.tesc",
                tess_eval: "tests/render/shaders/domain.tese",
                fragment: "tests/render/shaders/flat.frag",
                defines: { DOMAIN: $domain, ORIGIN: "vec2(0.0)", POINTS: 1 },
            }
        }
    )*};
}

tessellators! {
    Lines "isolines",
    Dots "quads, point_mode",
    DottedLines "isolines, point_mode",
}

program! {
    struct Centroid {
        vertex: inline r"#version 450
            out vec4 tint;
            void main() { gl_Position = tint = vec4(gl_VertexIndex); }",
        fragment: inline r"#version 450
            in vec4 tint;
            out vec4 colour;
            void main() { colour = interpolateAtCentroid(tint); }",
    }
}

program! {
    struct Fetch {
        vertex: inline r"#version 450
            in vec2 position;
            void main() { gl_Position = vec4(position, 0.0, 1.0); }",
        input: dynamic,
    }
}

fn fetch(device: &Device, stride: u32, offset: u32) -> Result<()> {
    let attributes = [Attribute::new("position", offset, Unorm8x2)];
    let streams = [Layout::new("mesh", stride, &attributes)];
    device.pipeline(Fetch, &rgba8_desc().streams(&streams)).map(drop)
}

fn patches() -> PipelineDesc<'static> {
    rgba8_desc().topology(Topology::Patches(4))
}

type Use = fn(&Device) -> Result<()>;

/// Each use of a feature, with what it needs.
const USES: [(Capabilities, Use); 7] = [
    (Capabilities::TRIANGLE_FANS, |device| {
        device.pipeline(Flat, &rgba8_desc().topology(Topology::TriangleFan)).map(drop)
    }),
    (Capabilities::ISOLINES, |device| device.pipeline(Lines, &patches()).map(drop)),
    (Capabilities::POINT_MODE, |device| device.pipeline(Dots, &patches()).map(drop)),
    (Capabilities::ISOLINES.union(Capabilities::POINT_MODE), |device| {
        device.pipeline(DottedLines, &patches()).map(drop)
    }),
    (Capabilities::INTERPOLATION_FUNCTIONS, |device| {
        device.pipeline(Centroid, &rgba8_desc()).map(drop)
    }),
    (Capabilities::SHADOW_SAMPLERS, |device| {
        device.sampler(&SamplerDesc::LINEAR.compare(Compare::Less)).map(drop)
    }),
    (Capabilities::ATTRIBUTES_PAST_STRIDE, |device| fetch(device, 4, 3)),
];

#[test]
fn each_missing_feature_refuses_its_own_uses_and_no_others() -> Outcome {
    let all = Subset::default()
        .triangle_fans(true)
        .tessellation_isolines(true)
        .tessellation_point_mode(true)
        .shader_sample_rate_interpolation_functions(true)
        .mutable_comparison_samplers(true)
        .vertex_attribute_access_beyond_stride(true);
    with_gpus(&[molten(all)], || {
        for (name, subset) in [
            ("TRIANGLE_FANS", all.triangle_fans(false)),
            ("ISOLINES", all.tessellation_isolines(false)),
            ("POINT_MODE", all.tessellation_point_mode(false)),
            ("INTERPOLATION_FUNCTIONS", all.shader_sample_rate_interpolation_functions(false)),
            ("SHADOW_SAMPLERS", all.mutable_comparison_samplers(false)),
            ("ATTRIBUTES_PAST_STRIDE", all.vertex_attribute_access_beyond_stride(false)),
        ] {
            script().gpus[0] = molten(subset);
            let missing = Capabilities::from_name(name).ok_or(name)?;
            run(Backend::Vulkan, DeviceDesc::default(), |device| {
                assert!(!device.capabilities().contains(missing));
                for (needs, make) in USES {
                    match needs.contains(missing) {
                        true => {
                            assert_fails(make(device), ErrorKind::Unsupported, &[name, "Molten"])
                        }
                        false => make(device)?,
                    }
                }
                Ok(())
            });
        }
        Ok(())
    })
}

#[test]
fn a_driver_with_none_of_the_features_is_listed_and_draws() -> Outcome {
    with_gpus(&[molten(Subset::default())], || {
        assert_eq!(Backend::Vulkan.adapters()?[0].name, "Molten");
        run(Backend::Vulkan, DeviceDesc::default(), |device| {
            assert_usable(device)?;
            let pixels = common::render::<Triangle>(device, &(), [8, 8], [0.0])?;
            assert_ne!(pixels[36], pixels[0]);

            // These come nearest to the features that lockstride has no use for.
            let constant = Equation::add(Factor::Constant, Factor::OneMinusConstant);
            let formats = TargetFormats::new([Format::Rgba8Unorm, Format::Depth32FloatStencil8]);
            let mut stencil = Stencil::new(Compare::Equal, StencilOp::Replace);
            stencil.back.compare = Compare::Less;
            let desc = PipelineDesc::new(formats).blend(Blend::both(constant)).stencil(stencil);
            device.pipeline(Flat, &desc.wireframe(true))?;
            let volume = TextureDesc::sampled(Format::Bgra8Srgb, [4, 4]).volume(4).all_mips();
            device.texture(&volume)?.mip(1)?;
            device.texture(&TextureDesc::target(Format::Rgba8Unorm, [4, 4]).samples(4))?;
            Ok(device.wait()?)
        });
        Ok(())
    })
}

#[test]
fn strides_are_multiples_of_the_alignment_and_not_zero() -> Outcome {
    with_gpus(&[molten(Subset::default())], || {
        run(Backend::Vulkan, DeviceDesc::default(), |device| {
            assert_eq!(device.limits().vertex_stride_alignment, 4);
            fetch(device, 4, 2)?;
            assert_fails(fetch(device, 6, 0), ErrorKind::Unsupported, &["mesh", "6", "alignment"]);
            assert_fails(fetch(device, 0, 0), ErrorKind::Unsupported, &["mesh", "ZERO_STRIDE"]);
            let defaulted =
                device.pipeline(Fetch, &rgba8_desc().defaults(&[("position", [0.0; 4])]));
            assert_fails(defaulted, ErrorKind::Unsupported, &["position", "ZERO_STRIDE"]);
            Ok(())
        });
        Ok(())
    })
}

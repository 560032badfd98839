//! Mistakes in one stage, and features that one API lacks.

use super::*;

#[test]
fn each_mistake_gives_one_message() {
    let text = "out vec4 colour;
        void main() {
            colour = vec4(nromal.xyz, 1);
            colour.xy = nromal.zw;
            float x = vec2(0);
        }";
    let error = compile(&pair("void main() { gl_Position = 1; }", text)).unwrap_err();
    let starts = error.messages().iter().map(|message| message.text.split(": ").next().unwrap());
    let expected =
        ["<inline vertex stage>:2", "<inline fragment stage>:4", "<inline fragment stage>:6"];
    assert_eq!(Vec::from_iter(starts), expected, "{error}");
    assert!(
        error.to_string().contains("`nromal`: undeclared identifier\n    colour = vec4(nromal")
    );
}

#[test]
fn a_stage_needs_its_entry_point_and_layout() {
    refused(&fragment("float f() { return 1.0; }"), &["<inline fragment stage>", "entry point"]);
    let geometry = "layout(points, max_vertices = 1) out; void main() {}";
    refused(&sources(&[(Stage::Vertex, VERTEX), (Stage::Geometry, geometry)]), &["input layout"]);
}

#[test]
fn stray_characters_and_missing_bodies_are_named() {
    refused(&fragment("\nvoid\u{a0}main() {}"), &[":3: a character", "main() {}"]);
    refused(&fragment("void shade(); void main() { shade(); }"), &["definition", "shade"]);
}

#[test]
fn old_glsl_is_refused() {
    for version in ["#version 120", "#version 130", "#version 300 es", "// no #version here"] {
        refused(&fragment(&format!("{version}\nvoid main() {{}}")), &["older than 140"]);
    }
}

#[test]
fn what_one_api_lacks_is_refused_by_name() {
    let cases = [
        (
            "uniform texture2D t; uniform sampler s;",
            "texture(sampler2D(t, s), vec2(0))",
            "Vulkan-only",
        ),
        (
            "layout(input_attachment_index = 0) uniform subpassInput s;",
            "subpassLoad(s)",
            "Vulkan-only",
        ),
        ("#extension GL_EXT_multiview : enable", "vec4(gl_ViewIndex)", "Vulkan-only"),
        (
            "#extension GL_KHR_shader_subgroup_basic : enable",
            "vec4(gl_SubgroupSize)",
            "Vulkan-only",
        ),
        (
            "#extension GL_EXT_scalar_block_layout : enable
            layout(scalar) uniform U { vec3 v[2]; };",
            "v[1].xyzz",
            "Vulkan-only",
        ),
        ("#extension GL_AMD_shader_trinary_minmax : enable", "min3(colour, colour, colour)", "AMD"),
        ("#extension GL_EXT_null_initializer : enable\nvec4 v = {};", "v", "null_initializer"),
        ("uniform sampler1D ramp;", "texture(ramp, 0.0)", ":2: `ramp` is a 1D texture"),
        ("uniform atomic_uint n;", "vec4(atomicCounter(n))", ":2: `n` is an `atomic_uint`"),
        ("layout(rgba16_snorm) uniform image2D i;", "imageLoad(i, ivec2(0))", "Rgba16Snorm"),
        ("layout(pixel_center_integer) in vec4 gl_FragCoord;", "gl_FragCoord", "floor"),
    ];
    for (declaration, value, word) in cases {
        let text = format!("{declaration}\nout vec4 colour; void main() {{ colour = {value}; }}");
        refused(&fragment(&text), &[word]);
    }
}

/// glslang accepts these, and makes up a sampler that nothing binds.
#[test]
fn a_sampler_that_cannot_be_traced_is_refused() {
    let cases = [
        (
            "struct L { sampler2D map; float k; }; uniform L lights[2];",
            "texture(lights[i].map, vec2(0))",
        ),
        ("struct M { sampler2D maps[2]; float k; }; uniform M m;", "texture(m.maps[i], vec2(0))"),
        (
            "uniform sampler2D s[2]; vec4 f(sampler2D a[2]) { return texture(a[1], vec2(0)); }",
            "f(s)",
        ),
    ];
    for (declaration, value) in cases {
        let main = format!("void main() {{ for (int i = 0; i < 2; i++) colour += {value}; }}");
        refused(
            &fragment(&format!("{declaration} out vec4 colour; {main}")),
            &["array of samplers"],
        );
    }
}

#[test]
fn the_barrier_for_atomic_counters_compiles() {
    let text = "layout(local_size_x = 1) in; void main() { memoryBarrierAtomicCounter(); }";
    check(&sources(&[(Stage::Compute, text)]), |shader| {
        assert!(shader.stages[0].glsl.contains("memoryBarrierBuffer();"));
    });
}

#[test]
fn a_very_long_expression_does_not_overflow_the_stack() {
    let text = format!("in vec4 a; void main() {{ gl_Position = a{}; }}", " + a".repeat(3000));
    check(&sources(&[(Stage::Vertex, &text)]), |shader| {
        assert_eq!(shader.interface.inputs.len(), 1)
    });
}

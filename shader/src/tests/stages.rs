//! Each stage against the next.

use lockstride_types::shader::Primitive;

use super::*;

const CONTROL: &str = "layout(vertices = 4) out; in vec3 a[]; out vec3 b[]; patch out float p;
    void main() { b[gl_InvocationID] = a[gl_InvocationID]; p = 1; }";
const EVALUATION: &str = "layout(isolines) in; in vec3 b[]; patch in float p; out vec3 c;
    void main() { c = b[0] * p; gl_Position = vec4(0); }";
const GEOMETRY: &str = "layout(lines, invocations = 2) in; layout(points, max_vertices = 5) out;
    in vec3 c[]; out vec2 d;
    void main() {
        d = c[1].xy; gl_Position = gl_in[0].gl_Position; gl_PointSize = 1; EmitVertex();
    }";
const FRAGMENT: &str = "in vec2 d; out vec4 colour; void main() { colour = d.xyxy; }";

/// The outputs are declared on line 2, and the inputs on line 3.
fn passing(outputs: &str, inputs: &str, value: &str) -> Sources {
    let main = format!("void main() {{ colour = vec4({value}); }}");
    pair(&format!("{outputs} {VERTEX}"), &format!("\n{inputs} out vec4 colour; {main}"))
}

fn assert_passes(outputs: &str, inputs: &str, value: &str, declarations: &[&str]) {
    check(&passing(outputs, inputs, value), |shader| {
        for (code, direction) in shader.stages.iter().zip([") out ", ") in "]) {
            for declaration in declarations {
                let line = format!("layout(location = {}", declaration.replace(") ", direction));
                assert!(code.glsl.contains(&line), "{line} is missing from {}", code.glsl);
            }
        }
    });
}

#[test]
fn names_match_where_a_location_is_missing() {
    let expected = ["0) mat2 Vertex_m", "2) vec2 Vertex_a", "3) vec3 Vertex_b"];
    let outputs = "out mat2 m; out vec4 unread; layout(location = 0) out vec2 a; out vec3 b;";
    let inputs = "layout(location = 1) in vec3 b; in vec2 a; in mat2 m; in vec4 unread_too;";
    assert_passes(outputs, inputs, "a, b.x, m[0].x", &expected);
}

#[test]
fn locations_match_whatever_the_names() {
    let outputs =
        "layout(location = 4) out vec2 a; layout(location = 4, component = 2) out float b;
        layout(location = 7) out Out { vec3 n; } block;";
    let inputs = "layout(location = 4) in vec2 b; layout(location = 4, component = 2) in float a;
        in In { layout(location = 7) vec3 normal; };";
    let expected = ["0) vec2 Vertex_a", "1) float Vertex_b", "2) Vertex_Out\n{\n    vec3 n;"];
    assert_passes(outputs, inputs, "b, a, normal.x", &expected);
}

#[test]
fn a_mismatch_names_both_sides() {
    let cases = [
        (
            "out vec3 a;",
            "in vec2 a;",
            "a.x",
            "`vec2 a` differs in type from the vertex output `vec3 a`",
        ),
        (
            "layout(location = 0) out vec3 n;",
            "layout(location = 0) in vec2 a;",
            "a.x",
            "`vec3 n` (location 0)",
        ),
        (
            "layout(location = 0) out vec2 a;",
            "layout(location = 1) in vec2 a;",
            "a.x",
            "nearest is",
        ),
        ("out vec2 Uv;", "in vec2 uv;", "uv.x", "nearest is the vertex output `vec2 Uv`"),
        ("layout(location = 0) out mat4 m;", "layout(location = 1) in vec4 a;", "a", "overlaps"),
        ("out float a[2];", "in float a[3];", "a[0]", "`float[2] a`"),
        (
            "out B { vec2 a; vec2 b; };",
            "in B { vec2 b; vec2 a; };",
            "a, b",
            "`B { vec2 a; vec2 b; }`",
        ),
        (
            "layout(location = 0) out vec2 a;",
            "in vec2 a; layout(location = 0) in vec2 b;",
            "a, b",
            "both read",
        ),
    ];
    for (outputs, inputs, value, word) in cases {
        let words = ["fragment stage>:3: the fragment input", "vertex stage>:2", word];
        refused(&passing(outputs, inputs, value), &words);
    }
    refused(
        &passing("", "in vec4 a;", "a"),
        &["`vec4 a` has no matching output in the vertex stage"],
    );
    refused(
        &passing("layout(location = 0) out mat2 m; layout(location = 1) out vec2 a;", "", "0"),
        &["overlapping"],
    );
}

fn all_stages() -> Sources {
    sources(&[
        (
            Stage::Vertex,
            "#version 330\nout vec3 a; void main() { a = vec3(0); gl_Position = vec4(0); }",
        ),
        (Stage::TessControl, CONTROL),
        (Stage::TessEval, EVALUATION),
        (Stage::Geometry, GEOMETRY),
        (Stage::Fragment, FRAGMENT),
    ])
}

#[test]
fn five_stages_link_and_only_the_last_before_rasterisation_flips() {
    check(&all_stages(), |shader| {
        let interface = shader.interface;
        let (geometry, tessellation) =
            (interface.geometry.unwrap(), interface.tessellation.unwrap());
        assert_eq!((tessellation.patch_vertices, tessellation.output), (4, Primitive::Lines));
        assert_eq!((geometry.input, geometry.output), (Primitive::Lines, Primitive::Points));
        assert_eq!(
            (geometry.max_vertices, geometry.invocations, geometry.output_components),
            (5, 2, 7)
        );
        assert_eq!((interface.varying_locations, interface.writes_point_size), (2, true));
        let flips = shader.stages.iter().map(|code| code.glsl.contains("gl_Position.y = -"));
        assert_eq!(Vec::from_iter(flips), [false, false, false, true, false]);
        assert!((0..4).all(|stage| !disassembly(shader, stage).contains("gl_PerVertex")));
    });
}

#[test]
fn tessellation_must_suit_its_neighbours() {
    let with = |from, to| {
        let text = format!("#version 450\n{}", EVALUATION.replace(from, to));
        all_stages().stage(Stage::TessEval, Source::Inline(text))
    };
    refused(&with("isolines", "quads"), &["takes Lines", "makes Triangles"]);
    refused(
        &with("patch in float p", "in float p[];\n#define p p[0]\nint x"),
        &["`patch float p`"],
    );
}

#[test]
fn stages_must_make_a_pipeline() {
    let of =
        |stages: &[Stage]| sources(&Vec::from_iter(stages.iter().map(|&stage| (stage, VERTEX))));
    refused(&of(&[]), &["`Test` needs a vertex stage"]);
    refused(&of(&[Stage::Fragment]), &["needs a vertex stage"]);
    refused(&of(&[Stage::Vertex, Stage::Compute]), &["must stand alone"]);
    refused(&of(&[Stage::Vertex, Stage::TessEval]), &["needs both"]);
    check(&of(&[Stage::Vertex]), |shader| {
        assert!(shader.stages[0].glsl.contains("= -gl_Position.y"))
    });
}

/// Left to them, one of Mesa's compilers divides by the length and the other multiplies.
#[test]
fn both_backends_get_normalize_spelled_out() {
    let text = "uniform vec3 v; uniform dvec2 d; out vec4 colour;
        void main() { colour = vec4(normalize(v), normalize(d).x) * normalize(v.x); }";
    check(&fragment(text), |shader| {
        let (spirv, glsl) = (disassembly(shader, 1), shader.stages[1].glsl);
        // The one that is left takes a scalar, and gives its sign.
        assert_eq!(["InverseSqrt", "Normalize"].map(|name| spirv.matches(name).count()), [2, 1]);
        assert_eq!(["inversesqrt(", "normalize("].map(|name| glsl.matches(name).count()), [2, 1]);
    });
}

#[test]
fn opengl_stores_tessellation_levels_at_fixed_indices() {
    let control = CONTROL.replace("p = 1;", "p = 1; gl_TessLevelOuter[gl_InvocationID] = 2;");
    let sources =
        all_stages().stage(Stage::TessControl, Source::Inline(format!("#version 450\n{control}")));
    check(&sources, |shader| {
        let indices =
            shader.stages[1].glsl.split("gl_TessLevelOuter[").skip(1).map(|rest| &rest[..2]);
        assert_eq!(Vec::from_iter(indices), ["0]", "1]", "2]", "3]"], "{}", shader.stages[1].glsl);
    });
}

#[test]
fn needs_and_the_output_of_a_control_stage_are_recorded() {
    use lockstride_types::shader::Need::*;
    check(&all_stages(), |shader| {
        assert_eq!(shader.interface.needs, [Geometry, Tessellation, Isolines, LatePointSize]);
        let stage = shader.interface.tessellation.unwrap();
        assert_eq!((stage.patch_components, stage.total_components), (1, 13));
    });
}

#[test]
fn each_resource_knows_its_stages_and_whether_it_is_written() {
    use lockstride_types::shader::{Route, Stages};
    let both = "uniform U { vec4 u; }; buffer Read { vec4 r; };";
    let vertex = format!("{both} void main() {{ gl_Position = u + r; }}");
    let fragment = format!(
        "{both} buffer Written {{ vec4 w; }}; uniform vec4 p;
        layout(rgba8) readonly uniform image2D a; layout(rgba8) uniform image2D b;
        void main() {{ w = u + p; imageStore(b, ivec2(0), imageLoad(a, ivec2(0))); }}"
    );
    check(&pair(&vertex, &fragment), |shader| {
        let (resources, push) = (shader.interface.resources, shader.interface.push);
        let [v, f] = [Stage::Vertex, Stage::Fragment].map(|stage| Stages::of(&[stage]));
        let expected =
            [(v.with(Stage::Fragment), false), (v, false), (f, true), (f, false), (f, true)];
        assert_eq!(Vec::from_iter(resources.iter().map(|it| (it.stages, it.writes))), expected);
        assert_eq!((push.route, push.stages), (Route::Constants, f));
    });
}

//! The one block of push constants and loose uniforms.

use lockstride_types::shader::{Scalar, Type};

use super::*;

fn offsets<'a>(shader: &Shader<'a>) -> Vec<(&'a str, u32)> {
    shader.interface.push.members.iter().map(|member| (member.name, member.offset)).collect()
}

/// Each stage declares something, and outputs a `vec4` expression.
fn reading(vertex: [&str; 2], fragment: [&str; 2]) -> Sources {
    pair(
        &format!("{} void main() {{ gl_Position = {}; }}", vertex[0], vertex[1]),
        &format!("{} out vec4 colour; void main() {{ colour = {}; }}", fragment[0], fragment[1]),
    )
}

#[test]
fn a_layout_that_suits_std140_is_kept() {
    let vertex = "layout(push_constant) uniform P { layout(offset = 48) mat4 m; };";
    let fragment = "layout(push_constant) uniform P { vec4 unused; vec3 tint; float k; };";
    check(&reading([vertex, "m[0]"], [fragment, "vec4(tint, k)"]), |shader| {
        assert_eq!(offsets(shader), [("tint", 16), ("k", 28), ("m", 48)]);
        assert_eq!(shader.interface.push.size, 112);
        assert!(disassembly(shader, 0).contains("PushConstant"));
        assert!(shader.stages[0].glsl.contains("layout(offset = 48) mat4 m;"));
        assert!(shader.stages[0].glsl.contains("binding = LOCKSTRIDE_BINDING_0, std140"));
    });
}

#[test]
fn overlapping_blocks_and_loose_uniforms_are_merged_by_name() {
    let vertex = "layout(push_constant) uniform A { float w[2]; float k; }; uniform vec2 shift;";
    let fragment = "layout(push_constant) uniform B { vec4 tint; }; uniform float k, unused;";
    check(&reading([vertex, "vec4(w[1], k, shift)"], [fragment, "tint * k"]), |shader| {
        assert_eq!(offsets(shader), [("w", 0), ("k", 32), ("tint", 48), ("shift", 64)]);
        assert!(matches!(shader.interface.push.members[0].ty, Type::Array { stride: 16, .. }));
    });
}

#[test]
fn one_name_has_one_type() {
    let sources = reading(["uniform vec4 k;", "k"], ["\nuniform float k;", "vec4(k)"]);
    refused(
        &sources,
        &["fragment stage>:3: `k` is `float` here but `vec4` at <inline vertex stage>:2"],
    );
}

#[test]
fn size_decides_between_push_constants_a_uniform_block_and_an_error() {
    let of = |count| reading([&format!("uniform vec4 v[{count}];"), "v[1]"], ["", "vec4(0)"]);
    for (count, is_constant) in [(8, true), (9, false), (1024, false)] {
        check(&of(count), |shader| {
            assert_eq!(shader.interface.push.size, 16 * count);
            assert_eq!(disassembly(shader, 0).contains("PushConstant"), is_constant);
            assert_eq!(disassembly(shader, 0).contains("Binding 0"), !is_constant);
        });
    }
    refused(&of(1025), &[":2:", "16400 bytes", "16384", "`v`"]);
    refused(&of(1 << 28), &["over the limit"]);
}

#[test]
fn bools_stay_bools_and_samplers_leave_their_struct() {
    let text = "struct Material { sampler2D diffuse; bvec2 lit; };
        struct Maps { samplerCube sky; };
        uniform Material material; uniform Maps maps; uniform bool on;
        vec4 f(Material m, Maps n) {
            return texture(m.diffuse, vec2(m.lit)) + texture(n.sky, vec3(on));
        }";
    check(
        &reading(["", "vec4(0)"], [text, "f(material, maps)"]),
        |Shader { interface, .. }| {
            let [material, on] = interface.push.members else { panic!("{:?}", interface.push) };
            let Type::Struct { members: [lit], .. } = material.ty else { panic!("{material:?}") };
            assert_eq!(
                (lit.name, lit.ty, lit.origin.line),
                ("lit", Type::Vector(Scalar::Bool, 2), 2)
            );
            assert_eq!((on.ty, on.origin.line), (Type::Vector(Scalar::Bool, 1), 4));
            let names =
                interface.resources.iter().map(|resource| (resource.name, resource.origin.line));
            assert_eq!(Vec::from_iter(names), [("material.diffuse", 4), ("maps.sky", 4)]);
        },
    );
}

#[test]
fn initialisers_become_the_initial_block() {
    let text = "struct S { bool b; mat2 m; };
        layout(location = 3) uniform float plain, k = 1.0 + 2.0;
        uniform int w[] = int[](4, 5);
        uniform S s = S(true, mat2(2));";
    let value = "vec4(plain, k, w[int(k)], s.m[0].x)";
    check(&reading(["", "vec4(0)"], [text, value]), |shader| {
        let push = shader.interface.push;
        assert_eq!(push.optional, ["k", "w", "s"]);
        let [two, three] = [2.0, 3.0].map(f32::to_bits);
        let rows = [
            [0, three, 0, 0],
            [4, 0, 0, 0],
            [5, 0, 0, 0],
            [1, 0, 0, 0],
            [two, 0, 0, 0],
            [0, two, 0, 0],
        ];
        assert_eq!(
            push.initial,
            Vec::from_iter(rows.concat().into_iter().flat_map(u32::to_ne_bytes))
        );
    });
    let clash = reading(["uniform vec4 k = vec4(1);", "k"], ["uniform vec4 k = vec4(2);", "k"]);
    refused(&clash, &["initialiser of `k` differs", "<inline vertex stage>:2"]);
    let varying = reading(["uniform vec4 a; uniform vec4 k = a;", "k"], ["", "vec4(0)"]);
    refused(&varying, &["initialiser of `k` is not constant"]);
}

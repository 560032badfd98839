//! Inputs, outputs, resources and constants.

use lockstride_types::shader::{ResourceKind, Scalar, Type};
use lockstride_types::{Dimension, Format};

use super::*;

#[test]
fn attributes_without_a_location_take_free_ones() {
    let vertex = "in mat3 a; layout(location = 1) in uvec2 b; in float c; in vec4 unused;
        void main() { gl_Position = vec4(c, b, a[0].x); }";
    let fragment = "out vec4 unwritten; layout(location = 1) out ivec2 id; out vec4 layers[2];
        void main() { layers[0] = vec4(0); id = ivec2(0); }";
    check(&pair(vertex, fragment), |Shader { interface, .. }| {
        let inputs = interface
            .inputs
            .iter()
            .map(|i| (i.name, i.location, i.located, i.components, i.columns));
        assert_eq!(
            Vec::from_iter(inputs),
            [("c", 0, false, 1, 1), ("b", 1, true, 2, 1), ("a", 2, false, 3, 3)]
        );
        let outputs = interface.outputs.iter().map(|output| (output.location, output.scalar));
        assert_eq!(Vec::from_iter(outputs), [(1, Scalar::I32), (2, Scalar::F32), (3, Scalar::F32)]);
    });
}

#[test]
fn unused_declarations_leave_no_binding_or_capability() {
    let text = "uniform samplerCubeArray a; uniform sampler1D b; uniform U { dvec4 c; };
        layout(rg16f) uniform image2D d; layout(constant_id = 1) const int e = 1; uniform double f;
        uniform float k; out vec4 colour;
        vec4 uncalled() { return texture(b, 0.0); }
        void main() { colour = vec4(k); }";
    check(&fragment(text), |shader| {
        assert!(shader.interface.resources.is_empty() && shader.interface.constants.is_empty());
        let code = disassembly(shader, 1);
        assert_eq!((code.matches("OpCapability").count(), code.contains("Binding")), (1, false));
    });
}

#[test]
fn a_block_lists_the_members_that_any_stage_uses() {
    let block = "uniform U { vec3 a; vec3 b;\nuint c; mat3 m; float unused; } u;";
    let vertex = format!("{block} void main() {{ gl_Position = u.b.xyzz; }}");
    let fragment =
        format!("{block} out vec4 colour; void main() {{ colour = vec4(u.m[0], u.c); }}");
    check(&pair(&vertex, &fragment), |shader| {
        let [resource] = shader.interface.resources else { panic!("not merged") };
        let ResourceKind::Uniform(Type::Struct { size: 84, members, .. }) = resource.kind else {
            panic!("{resource:?}")
        };
        let members = members.iter().map(|member| (member.name, member.offset, member.origin.line));
        assert_eq!(Vec::from_iter(members), [("b", 16, 2), ("c", 28, 3), ("m", 32, 3)]);
    });
}

#[test]
fn a_struct_lists_the_members_that_are_reached_or_copied() {
    let text = "struct S { float a; float b; float _pad; }; buffer B { S picked[2]; S copied; };
        uniform S loose;
        void main() { S s = copied; gl_Position = vec4(picked[1].b, s.a, loose.a, 1); }";
    let fragment = "struct S { float a; float b; float _pad; }; uniform S loose;
        out vec4 colour; void main() { colour = vec4(loose.b); }";
    fn names(ty: Type<'_>) -> Vec<&str> {
        match ty {
            Type::Array { element, .. } => names(*element),
            Type::Struct { size: 12, members, .. } => members.iter().map(|m| m.name).collect(),
            other => panic!("{other:?}"),
        }
    }
    check(&pair(text, fragment), |Shader { interface, .. }| {
        let ResourceKind::Storage { ty: Type::Struct { members, .. }, .. } =
            interface.resources[0].kind
        else {
            panic!("{interface:?}")
        };
        let found = members.iter().chain(interface.push.members).map(|member| names(member.ty));
        assert_eq!(Vec::from_iter(found), [&["b"][..], &["a", "b", "_pad"], &["a", "b"]]);
    });
}

#[test]
fn one_block_name_may_mean_two_things() {
    let names = |layouts: [&str; 2], expected: [&str; 2]| {
        let vertex = "uniform UBO { mat4 m; } ubo; void main() { gl_Position = ubo.m[0]; }";
        let fragment = "uniform UBO { vec4 v; } ubo; out vec4 c; void main() { c = ubo.v; }";
        check(&pair(&[layouts[0], vertex].concat(), &[layouts[1], fragment].concat()), |shader| {
            assert_eq!(Vec::from_iter(shader.interface.resources.iter().map(|r| r.name)), expected);
            assert!(disassembly(shader, 1).contains("Binding 1"));
            assert!(shader.stages[1].glsl.contains("LOCKSTRIDE_BINDING_1"));
        });
    };
    names(["", "layout(binding = 3) "], ["ubo", "ubo"]);
    names(["layout(binding = 0) ", "layout(binding = 1) "], ["vertex.ubo", "fragment.ubo"]);
}

#[test]
fn storage_is_writable_only_if_the_code_writes_it() {
    let text = "layout(local_size_x = 1) in;
        buffer Read { float a[]; }; buffer Stored { vec4 b; }; buffer Counted { uint c; };
        buffer Measured { float d[]; }; buffer Many { float e; } many[2];
        void set(out float x) { x = 1; }
        void main() { b.x = a[0] + d.length(); atomicAdd(c, 1); set(many[1].e); }";
    check(&sources(&[(Stage::Compute, text)]), |shader| {
        let uses = shader.interface.resources.iter().map(|resource| match resource.kind {
            ResourceKind::Storage { ty: Type::Struct { members: [_], .. }, writable } => {
                (writable, resource.count)
            }
            other => panic!("{other:?}"),
        });
        assert_eq!(Vec::from_iter(uses), [(false, 1), (true, 1), (true, 1), (false, 1), (true, 2)]);
    });
}

#[test]
fn textures_state_their_kind() {
    let text = "uniform sampler2DArrayShadow a[3]; layout(r32ui) uniform uimage3D b; out vec4 c;
        void main() { c = vec4(texture(a[1], vec4(0)) + imageLoad(b, ivec3(0)).x); }";
    check(&fragment(text), |shader| {
        let [a, b] = shader.interface.resources else { panic!("{shader:?}") };
        let (dimension, scalar) = (Dimension::D2Array, Scalar::F32);
        assert_eq!(
            (a.count, a.kind),
            (3, ResourceKind::Sampled { dimension, scalar, shadow: true, multisampled: false })
        );
        let (dimension, scalar) = (Dimension::D3, Scalar::U32);
        assert_eq!(
            b.kind,
            ResourceKind::Image { dimension, scalar, format: Some(Format::R32Uint) }
        );
    });
}

#[test]
fn specialization_constants_size_workgroups() {
    let text = "layout(local_size_x = 8, local_size_x_id = 4, local_size_y = 2) in;
        layout(constant_id = 1) const bool FAST = true; layout(constant_id = 2) const int N = 3;
        shared vec3 tile[gl_WorkGroupSize.x * 2]; buffer B { float a[N + 1]; float b; };
        void main() { if (FAST) b = tile[1].x + a[0]; }";
    check(&sources(&[(Stage::Compute, text)]), |shader| {
        let workgroup = shader.interface.workgroup.unwrap();
        assert_eq!(
            (workgroup.size, workgroup.size_ids, workgroup.shared_bytes),
            ([8, 2, 1], [Some(4), None, None], 256)
        );
        let constants = shader.interface.constants.iter().map(|c| (c.name, c.id, c.scalar));
        assert_eq!(
            Vec::from_iter(constants),
            [("FAST", 1, Scalar::Bool), ("N", 2, Scalar::I32), ("local_size_x", 4, Scalar::U32)]
        );
        assert!(shader.stages[0].glsl.contains("float a[4];"));
    });
    let vertex = "layout(constant_id = 0) const int A = 1; void main() { gl_Position = vec4(A); }";
    let fragment =
        "layout(constant_id = 0) const float B = 1; out vec4 c; void main() { c = vec4(B); }";
    refused(&pair(vertex, fragment), &["`float B`", "`int A`"]);
}

#[test]
fn draw_parameters_are_reported() {
    let reads = |value| {
        let text = format!("#version 460\nvoid main() {{ gl_Position = vec4({value}); }}");
        let output = compile(&sources(&[(Stage::Vertex, &text)])).unwrap();
        output.with_shader(|shader| {
            [shader.interface.reads_draw_id, shader.interface.reads_base_vertex]
        })
    };
    let expected = [[false, false], [true, false], [false, true]];
    assert_eq!(["gl_InstanceID", "gl_DrawID", "gl_BaseVertex"].map(reads), expected);
}

#[test]
fn clip_distances_are_counted() {
    for (body, count) in [("", 0), ("gl_ClipDistance[2] = 1;", 3)] {
        let text = format!("void main() {{ gl_Position = vec4(0); {body} }}");
        check(&sources(&[(Stage::Vertex, &text)]), |shader| {
            assert_eq!(shader.interface.clip_distances, count)
        });
    }
}

#[test]
fn opengl_es_310_compiles() {
    let text = "#version 310 es\nout mediump vec4 colour; void main() { colour = vec4(1); }";
    check(&fragment(text), |shader| assert_eq!(shader.interface.outputs[0].name, "colour"));
}

#[test]
fn old_opengl_words_are_understood() {
    let text = "#version 330 compatibility
        uniform sampler2D sampler, texture;
        void main() { gl_FragColor = texture2D(sampler, vec2(0)) + texture2D(texture, vec2(0)); }";
    check(&fragment(text), |Shader { interface, .. }| {
        let names =
            interface.resources.iter().map(|resource| (resource.name, resource.origin.line));
        assert_eq!(Vec::from_iter(names), [("sampler_", 2), ("texture_", 2)]);
        assert_eq!(interface.outputs[0].location, 0);
    });
}

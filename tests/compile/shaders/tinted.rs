// A library's precompiled program. One test builds it with no compiler, and one draws with it.

#[derive(gfx::Block)]
#[block(crate = "gfx")]
struct Paint {
    tint: [f32; 4],
}

gfx::program! {
    struct Tinted {
        vertex: "tests/compile/shaders/tinted.vert",
        fragment: "tests/compile/shaders/tinted.frag",
        input: [f32; 2],
        push: Paint,
        defines: { STRENGTH: 0.5 },
        precompiled: "tests/compile/shaders/tinted.lockstride",
    }
}

//! The legal forms of `program!`.
#![allow(dead_code)]
use lockstride::*;
#[derive(Vertex)]
struct Corner {
    position: [f32; 2],
}
#[derive(Block)]
struct Paint {
    tint: [f32; 4],
}
lockstride::program! {
    struct Flat {
        vertex: inline r"#version 330 core
            in vec2 aPosition;
            void main() { gl_Position = vec4(aPosition, DEPTH, 1.0); }",
        fragment: inline r"#version 330 core
            uniform vec4 tint;
            out vec4 colour;
            void main() { colour = tint; }",
        input: Corner,
        push: Paint,
        defines: { DEPTH: 0.5 },
    }
}

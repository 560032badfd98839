use lockstride::{Bound, Buffer, Draw, Vertex};

#[derive(Vertex)]
struct Flat {
    position: [f32; 2],
}

#[derive(Vertex)]
struct Solid {
    position: [f32; 3],
}

lockstride::program! {
    struct Sprites {
        vertex: inline r"#version 450
            in vec2 position;
            void main() { gl_Position = vec4(position, 0, 1); }",
        input: Flat,
    }
}

fn wrong_vertex(bound: &mut Bound<'_, Sprites>, vertices: &Buffer<Solid>) {
    _ = bound.draw(vertices);
}

fn wrong_indexed_vertex(bound: &mut Bound<'_, Sprites>, vertices: &Buffer<Solid>, indices: &Buffer<u16>) {
    _ = bound.draw(Draw::indexed(vertices, indices));
}

fn wrong_index(bound: &mut Bound<'_, Sprites>, vertices: &Buffer<Flat>, indices: &Buffer<i32>) {
    _ = bound.draw(Draw::indexed(vertices, indices));
}

fn main() {}

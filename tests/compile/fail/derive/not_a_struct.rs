use lockstride::{Bindings, Block, Vertex};

#[derive(Vertex)]
enum Shape {
    Point([f32; 2]),
}

#[derive(Vertex)]
union Bits {
    float: f32,
    int: u32,
}

#[derive(Block)]
enum Light {
    Sun,
}

#[derive(Bindings)]
enum Material {
    Plain,
}

// Using the types adds no errors.
const _: () = assert!(Shape::LAYOUT.stride == 8 && Bits::LAYOUT.stride == 4);

fn main() {}

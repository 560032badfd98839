use lockstride::Vertex;

#[derive(Vertex)]
struct Twice {
    position: [f32; 3],
    #[vertex(location = 0)]
    normal: [f32; 3],
}

#[derive(Vertex)]
struct Instance {
    #[vertex(location = 4)]
    model: [[f32; 4]; 4],
    #[vertex(location = 6)]
    tint: [f32; 4],
}

#[derive(Vertex)]
struct Doubles([f64; 4], #[vertex(location = 1)] f32);

fn main() {}

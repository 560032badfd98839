use lockstride::Vertex;

#[derive(Vertex)]
struct WrongSize {
    #[vertex(format = Float32x2)]
    position: [f32; 3],
}

#[derive(Vertex)]
struct Misspelt {
    #[vertex(format = Unrom8x4)]
    colour: u32,
}

#[derive(Vertex)]
struct Quoted {
    #[vertex(format = "Unorm8x4")]
    colour: u32,
}

#[derive(Vertex)]
struct TooManyColumns {
    #[vertex(format = [Float32x4; 5])]
    bones: [f32; 20],
}

fn main() {}

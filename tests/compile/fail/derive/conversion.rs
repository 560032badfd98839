use lockstride::Vertex;

#[derive(Vertex)]
struct Float {
    #[vertex(normalized)]
    colour: [f32; 4],
}

#[derive(Vertex)]
struct Wide {
    #[vertex(scaled)]
    id: u32,
}

#[derive(Vertex)]
struct Both {
    #[vertex(normalized, scaled)]
    colour: [u8; 4],
}

fn main() {}

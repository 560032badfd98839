use lockstride::Vertex;

#[derive(Vertex)]
struct Mesh {
    position: [f32; 3],
    id: u64,
    weights: [f32; 5],
    #[vertex(normalized)]
    flags: [bool; 4],
}

const _: () = assert!(Mesh::LAYOUT.stride == 0);

fn main() {}

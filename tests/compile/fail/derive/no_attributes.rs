use lockstride::Vertex;

#[derive(Vertex)]
struct Unit;

#[derive(Vertex)]
struct Hidden {
    #[vertex(skip)]
    id: u32,
    _padding: u32,
}

fn main() {}

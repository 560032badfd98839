use lockstride::Vertex;

struct Plain {
    position: [f32; 2],
}

#[derive(Vertex)]
struct Generic<T> {
    position: T,
}

const _: u32 = <Plain as Vertex>::LAYOUT.stride;
const _: u32 = <Generic<String> as Vertex>::LAYOUT.stride;

fn main() {}

use lockstride::Bindings;

#[derive(Bindings)]
struct Material {
    roughness: f32,
}

fn main() {}

use lockstride::Vertex;

#[derive(Vertex)]
#[vertex(instanced, skip)]
struct Mesh {
    #[vertex(normalised, location = 1, location = 2)]
    unknown_and_repeated: [u8; 4],
    #[vertex(instance)]
    misplaced: f32,
    #[vertex(location)]
    no_value: f32,
    #[vertex(skip = true)]
    needless_value: f32,
    #[vertex(location = -1, name = colour)]
    wrong_values: f32,
    #[vertex(location(3))]
    wrong_shape: f32,
    #[vertex(skip, location = 9)]
    skipped: f32,
    #[vertex(normalized)]
    _padding: [u8; 4],
    #[vertex(name = "misplaced")]
    name_taken: f32,
}

const _: () = assert!(Mesh::LAYOUT.stride == 0);

fn main() {}

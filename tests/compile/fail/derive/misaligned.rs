use lockstride::Vertex;

#[derive(Vertex)]
#[repr(C, packed)]
struct ElevenBytes {
    position: [f32; 2],
    colour: [u8; 3],
}

#[derive(Vertex)]
#[repr(C, packed)]
struct OddOffset {
    colour: [u8; 3],
    position: [f32; 2],
    alpha: u8,
}

fn main() {}

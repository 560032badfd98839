use lockstride::Block;

#[derive(Block)]
struct Narrow {
    colour: [u8; 4],
}

#[derive(Block)]
struct Keys {
    #[block(rename = "uView")]
    view: [[f32; 4]; 4],
    #[block(name = "view")]
    projection: [[f32; 4]; 4],
}

fn main() {}

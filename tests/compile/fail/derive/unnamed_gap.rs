use lockstride::{Device, Vertex};

// The layout is fine, with `tangent` at 16. An upload would read the gap before it.
#[derive(Clone, Copy, Vertex)]
#[repr(C)]
struct Gap {
    position: glam::Vec3,
    tangent: glam::Vec4,
}

fn upload(device: &Device, vertices: &[Gap]) {
    _ = device.buffer(vertices);
}

fn main() {}

//! The shaders as text, for the contenders that hand GLSL straight to OpenGL.

/// The vertex shader that takes its per-draw data as a uniform.
pub const VERTEX: &str = include_str!("../../shaders/draw.vert");
/// The vertex shader that takes its per-draw data as a per-instance stream.
pub const INSTANCED: &str = include_str!("../../shaders/instanced.vert");
/// The compute shader that adds one to a counter.
pub const COUNT: &str = include_str!("../../shaders/count.comp");

/// The fragment shader that adds `tag` to alpha.
pub fn fragment(tag: u8) -> String {
    include_str!("../../shaders/draw.frag").replace("TAG", &format!("{tag}.0"))
}

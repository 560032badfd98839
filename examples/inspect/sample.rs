// input, location 0      aPos                     examples/inspect/sample.vert:3
// input, location 1      type                     examples/inspect/sample.vert:5
// input, location 2      aUV                      examples/inspect/sample.vert:4
// input, location 3      instanceModel            examples/inspect/sample.vert:6
// push, offset 0         uvTransform              examples/inspect/sample.vert:23
// push, offset 48        material                 examples/inspect/sample.frag:25
// push, offset 64        tinted                   examples/inspect/sample.frag:27
// uniform block          Camera                   examples/inspect/sample.vert:8
//   offset 0             viewProjection           examples/inspect/sample.vert:9
//   offset 64            eye                      examples/inspect/sample.vert:10
// storage block          Tints                    examples/inspect/sample.vert:19
//   offset 0             tints                    examples/inspect/sample.vert:20
// uniform block          lighting                 examples/inspect/sample.frag:18
//   offset 0             shadowed                 examples/inspect/sample.frag:19
//   offset 16            positions                examples/inspect/sample.frag:20
//   offset 48            strengths                examples/inspect/sample.frag:21
//   offset 80            toShadow                 examples/inspect/sample.frag:22
// sampler                material.albedo          examples/inspect/sample.frag:25
// sampler                shadows                  examples/inspect/sample.frag:26
// output, location 0     colour                   examples/inspect/sample.frag:29

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, lockstride::Vertex)]
struct SampleVertex {
    a_pos: [f32; 3],
    type_: u32,
    a_uv: [f32; 2],
    instance_model: [[f32; 4]; 4],
}

#[derive(Clone, Copy, lockstride::Block)]
struct Material {
    glow: f32,
}

#[derive(Clone, Copy, lockstride::Block)]
struct SamplePush {
    uv_transform: [[f32; 3]; 3],
    material: Material,
    tinted: bool,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, lockstride::Block)]
struct Camera {
    view_projection: [[f32; 4]; 4],
    eye: [f32; 3],
    _pad76: [u32; 1],
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, lockstride::Block)]
struct Tint {
    near: [f32; 3],
    _pad12: [u32; 1],
    far: [f32; 3],
    _pad28: [u32; 1],
    range: [f32; 2],
    _pad40: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, lockstride::Block)]
struct Lighting {
    shadowed: u32,
    _pad4: [u32; 3],
    positions: [[f32; 4]; 2],
    strengths: [[f32; 4]; 2],
    to_shadow: [[f32; 4]; 3],
}

#[derive(lockstride::Bindings)]
struct SampleBindings {
    camera: lockstride::Uniform<Camera>,
    tints: lockstride::Storage<Tint>,
    lighting: lockstride::Uniform<Lighting>,
    material_albedo: lockstride::Sampler2D,
    shadows: [lockstride::Sampler2D<lockstride::Shadow>; 2],
}

lockstride::program! {
    struct Sample {
        vertex: "examples/inspect/sample.vert",
        fragment: "examples/inspect/sample.frag",
        defines: { LIGHTS: "2" },
        input: SampleVertex,
        push: SamplePush,
        bindings: SampleBindings,
    }
}

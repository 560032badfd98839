use lockstride::{Bindings, Block, Storage, Uniform, program};

mod missing_padding {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Light {
        position: [f32; 3],
        colour: [f32; 3],
        kind: u32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Light>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { vec3 position; vec3 colour; uint kind; };
                void main() { gl_Position = vec4(position + colour, kind); }",
            bindings: Scene,
        }
    }
}

mod too_much_padding {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Light {
        colour: [f32; 3],
        _pad: u32,
        range: f32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Light>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { vec3 colour; float range; };
                void main() { gl_Position = vec4(colour, range); }",
            bindings: Scene,
        }
    }
}

mod on_padding {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Light {
        colour: [f32; 3],
        _pad: f32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Light>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { vec3 colour; float range; };
                void main() { gl_Position = vec4(colour, range); }",
            bindings: Scene,
        }
    }
}

mod swapped {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Places {
        light_pos: [f32; 4],
        view_pos: [f32; 4],
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Places>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { vec4 viewPos; vec4 lightPos; };
                void main() { gl_Position = vec4(viewPos - lightPos); }",
            bindings: Scene,
        }
    }
}

mod wrong_type {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Counts {
        lights: u32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Counts>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { int lights; };
                void main() { gl_Position = vec4(lights); }",
            bindings: Scene,
        }
    }
}

mod wrong_length {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Bones {
        bones: [[f32; 4]; 32],
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Bones>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { vec4 bones[64]; };
                void main() { gl_Position = vec4(bones[gl_VertexIndex]); }",
            bindings: Scene,
        }
    }
}

mod array_stride {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Blur {
        w: [f32; 4],
        t: f32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Blur>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                layout(std140) uniform Data { float w[4]; float t; };
                void main() { gl_Position = vec4(w[1] + t); }",
            bindings: Scene,
        }
    }
}

mod matrix_stride {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Turn {
        turn: [[f32; 3]; 3],
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Turn>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { mat3 turn; };
                void main() { gl_Position = vec4(turn[1], 1.0); }",
            bindings: Scene,
        }
    }
}

mod row_major {
    use super::*;

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<[[f32; 4]; 4]>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { layout(row_major) mat4 view; };
                void main() { gl_Position = vec4(view[1]); }",
            bindings: Scene,
        }
    }
}

mod bool_in_a_buffer {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Flags {
        lit: bool,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Flags>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                uniform Data { bool lit; };
                void main() { gl_Position = vec4(lit); }",
            bindings: Scene,
        }
    }
}

mod nested {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Light {
        range: f32,
        direction: [f32; 2],
    }

    #[repr(C)]
    #[derive(Block)]
    struct Lights {
        sun: Light,
        count: u32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Uniform<Lights>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                struct Light { float range; vec2 direction; };
                uniform Data { Light sun; uint count; };
                void main() { gl_Position = vec4(sun.direction, sun.range, count); }",
            bindings: Scene,
        }
    }
}

mod element_stride {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct Corner {
        position: [f32; 3],
        _a: u32,
        normal: [f32; 3],
        _b: u32,
        uv: [f32; 2],
    }

    #[derive(Bindings)]
    struct Scene {
        data: Storage<Corner>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                struct Corner { vec3 position; vec3 normal; vec2 uv; };
                readonly buffer Data { Corner corners[]; };
                void main() { gl_Position = vec4(corners[0].position, 1.0); }",
            bindings: Scene,
        }
    }
}

mod field_after_the_unsized_array {
    use super::*;

    #[repr(C)]
    #[derive(Block)]
    struct List {
        count: u32,
        items: [f32; 3],
        checksum: u32,
    }

    #[derive(Bindings)]
    struct Scene {
        data: Storage<List>,
    }

    program! {
        struct Reads {
            vertex: inline r"#version 450
                readonly buffer Data { uint count; float items[]; };
                void main() { gl_Position = vec4(items[count]); }",
            bindings: Scene,
        }
    }
}

fn main() {}

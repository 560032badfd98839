use lockstride::{Block, program};

#[derive(Block)]
struct Material {
    shininess: f32,
}

#[derive(Block)]
struct Draw {
    model: [[f32; 4]; 4],
    scale: f32,
    material: Material,
}

program! {
    struct NoField {
        vertex: inline r"#version 330 core
            uniform mat4 model;
            uniform mat4 projection;
            void main() { gl_Position = projection * model[0]; }",
        push: Draw,
    }

    struct NoNestedField {
        vertex: inline r"#version 330 core
            struct Material { vec3 ambient; float shininess; };
            uniform Material material;
            void main() { gl_Position = vec4(material.ambient, material.shininess); }",
        push: Draw,
    }

    struct NoPush {
        vertex: inline r"#version 450
            layout(push_constant) uniform Constants { float time; };
            void main() { gl_Position = vec4(time); }",
    }

    struct WrongType {
        vertex: inline r"#version 330 core
            uniform vec2 scale;
            void main() { gl_Position = scale.xyxy; }",
        push: Draw,
    }

    struct OneFieldForTwoUniforms {
        vertex: inline r"#version 330 core
            uniform float u_scale;
            uniform float v_scale;
            void main() { gl_Position = vec4(u_scale, v_scale, 0.0, 1.0); }",
        push: Draw,
    }
}

fn main() {}

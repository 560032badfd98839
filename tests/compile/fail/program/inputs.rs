use lockstride::{Vertex, program};

#[derive(Vertex)]
struct Mesh {
    position: [f32; 3],
    normal: [f32; 3],
    cell: u32,
    colour: [u8; 4],
    turn: [[f32; 3]; 3],
}

#[derive(Vertex)]
#[vertex(instance)]
struct Placed {
    #[vertex(location = 1)]
    offset: [f32; 3],
}

#[derive(Vertex)]
struct Morph {
    position: [f32; 3],
}

program! {
    struct NoField {
        vertex: inline r"#version 330 core
            in vec4 aTangent;
            void main() { gl_Position = aTangent; }",
        input: Mesh,
    }

    struct NoInput {
        vertex: inline r"#version 330 core
            in vec4 position;
            void main() { gl_Position = position; }",
    }

    struct NothingAtTheLocation {
        vertex: inline r"#version 330 core
            layout(location = 9) in vec4 weights;
            void main() { gl_Position = weights; }",
        input: Mesh,
    }

    struct Swapped {
        vertex: inline r"#version 330 core
            layout(location = 0) in vec3 aNormal;
            layout(location = 1) in vec3 aPosition;
            void main() { gl_Position = vec4(aPosition + aNormal, 1.0); }",
        input: Mesh,
    }

    struct IntegerIntoFloat {
        vertex: inline r"#version 330 core
            in float cell;
            void main() { gl_Position = vec4(cell); }",
        input: Mesh,
    }

    struct NotNormalized {
        vertex: inline r"#version 330 core
            in vec4 colour;
            void main() { gl_Position = colour; }",
        input: Mesh,
    }

    struct UnsignedIntoSigned {
        vertex: inline r"#version 330 core
            in int cell;
            void main() { gl_Position = vec4(cell); }",
        input: Mesh,
    }

    struct TooFewComponents {
        vertex: inline r"#version 330 core
            in vec3 position;
            void main() { gl_Position = position.xyzz; }",
        input: [f32; 2],
    }

    struct TooFewColumns {
        vertex: inline r"#version 330 core
            in mat4x3 turn;
            void main() { gl_Position = turn[3].xyzz; }",
        input: Mesh,
    }

    struct Overlap {
        vertex: inline r"#version 330 core
            in vec4 position;
            void main() { gl_Position = position; }",
        input: (Mesh, Placed),
    }

    struct Ambiguous {
        vertex: inline r"#version 330 core
            in vec4 position;
            void main() { gl_Position = position; }",
        input: (Mesh, Morph),
    }
}

fn main() {}

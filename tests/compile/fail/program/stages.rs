lockstride::program! {
    struct CrossedLocations {
        vertex: inline r"#version 450
            layout(location = 1) out vec4 colour;
            void main() {
                gl_Position = vec4(0.4, 0.2, 0.0, 1.0);
                gl_PointSize = 10.0;
                colour = vec4(0.4, 1.0, 0.5, 1.0);
            }",
        fragment: inline r"#version 450
            layout(location = 0) in vec4 colour;
            layout(location = 0) out vec4 pixel;
            void main() { pixel = colour; }",
    }

    struct DifferentTypes {
        vertex: inline r"#version 450
            layout(location = 5) out vec3 sent;
            void main() { gl_Position = vec4(0.0); sent = vec3(1.0); }",
        fragment: inline r"#version 450
            layout(location = 5) in vec4 received;
            out vec4 pixel;
            void main() { pixel = received; }",
    }

    struct GeometryStageRemoved {
        vertex: inline r"#version 330 core
            out vec3 normal;
            void main() { gl_Position = vec4(0.0); normal = vec3(1.0); }",
        fragment: inline r"#version 330 core
            in vec3 shade;
            out vec4 pixel;
            void main() { pixel = vec4(shade, 1.0); }",
    }

    struct GeometryArrayOfAnotherType {
        vertex: inline r"#version 330 core
            out vec3 normal;
            void main() { gl_Position = vec4(0.0); normal = vec3(1.0); }",
        geometry: inline r"#version 330 core
            layout(points) in;
            layout(points, max_vertices = 1) out;
            in vec2 normal[];
            void main() { gl_Position = normal[0].xyxy; EmitVertex(); }",
    }

    struct DifferentInterfaceBlocks {
        vertex: inline r"#version 330 core
            out Surface { vec3 normal; vec2 uv; } surface;
            void main() { gl_Position = vec4(0.0); surface.normal = vec3(1.0); surface.uv = vec2(0.0); }",
        fragment: inline r"#version 330 core
            in Surface { vec2 uv; vec3 normal; } surface;
            out vec4 pixel;
            void main() { pixel = vec4(surface.normal, surface.uv.x); }",
    }

    struct OverlappingLocations {
        vertex: inline r"#version 450
            layout(location = 0) out mat2 turn;
            layout(location = 1) out vec2 uv;
            void main() { gl_Position = vec4(0.0); turn = mat2(1.0); uv = vec2(0.0); }",
    }

    struct NoVertexStage {
        fragment: inline r"#version 450
            void main() {}",
    }

    struct Syntax {
        vertex: inline r"#version 450
            void main() { gl_Position = vec4(0.0) }",
    }
}

// A program that failed still has its type, so its uses add no errors.
fn make(device: &lockstride::Device) -> lockstride::Result<lockstride::Pipeline<Syntax>> {
    device.pipeline(Syntax, &lockstride::PipelineDesc::compute())
}

fn main() {
    let _ = make;
}

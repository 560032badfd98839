use lockstride::{Bindings, Image2D, Sampler2D, Storage, program, texel};

#[derive(Bindings)]
struct Scene {
    albedo: Sampler2D,
    layers: [Sampler2D; 2],
    weights: Storage<f32>,
    canvas: Image2D<texel::Rgba8Unorm>,
}

#[derive(Bindings)]
struct Decal {
    albedo: Sampler2D,
}

program! {
    struct NoField {
        vertex: inline r"#version 450
            uniform sampler2D heights;
            void main() { gl_Position = texture(heights, vec2(0.0)); }",
        bindings: (Scene, Decal),
    }

    struct NoBindings {
        vertex: inline r"#version 450
            uniform Camera { vec4 eye; };
            void main() { gl_Position = eye; }",
    }

    struct Ambiguous {
        vertex: inline r"#version 450
            uniform sampler2D albedo;
            void main() { gl_Position = texture(albedo, vec2(0.0)); }",
        bindings: (Scene, Decal),
    }

    struct Dimension {
        vertex: inline r"#version 450
            uniform samplerCube albedo;
            void main() { gl_Position = texture(albedo, vec3(1.0)); }",
        bindings: Scene,
    }

    struct SampleType {
        vertex: inline r"#version 450
            uniform usampler2D albedo;
            void main() { gl_Position = texture(albedo, vec2(0.0)); }",
        bindings: Scene,
    }

    struct Shadow {
        vertex: inline r"#version 450
            uniform sampler2DShadow albedo;
            void main() { gl_Position = vec4(texture(albedo, vec3(0.0))); }",
        bindings: Scene,
    }

    struct Length {
        vertex: inline r"#version 450
            uniform sampler2D layers[3];
            void main() { gl_Position = texture(layers[2], vec2(0.0)); }",
        bindings: Scene,
    }

    struct UniformForStorage {
        vertex: inline r"#version 450
            uniform Weights { float weight; };
            void main() { gl_Position = vec4(weight); }",
        bindings: Scene,
    }

    struct ReadOnly {
        compute: inline r"#version 450
            layout(local_size_x = 1) in;
            buffer Weights { float values[]; };
            void main() { values[0] = 1.0; }",
        bindings: Scene,
    }

    struct ImageFormat {
        compute: inline r"#version 450
            layout(local_size_x = 1) in;
            layout(rgba16f) uniform image2D canvas;
            void main() { imageStore(canvas, ivec2(0), vec4(1.0)); }",
        bindings: Scene,
    }
}

fn main() {}

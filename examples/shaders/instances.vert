#version 450

// For each vertex.
in vec3 position;
in vec3 normal;
// For each instance.
in mat4 model;
in vec4 colour;

uniform mat4 viewProjection;
uniform mat3 tumble;

layout(location = 0) out vec3 shade;

void main() {
    gl_Position = viewProjection * (model * vec4(tumble * position, 1.0));
    float upwards = normalize(mat3(model) * (tumble * normal)).y;
    shade = colour.rgb * (0.6 + 0.4 * upwards);
}

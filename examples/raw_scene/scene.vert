#version 450

layout(location = 0) in vec2 position;
layout(location = 1) in vec4 colour;
layout(location = 2) in mat3x2 transform;

layout(location = 0) out vec4 tint;

void main() {
    gl_Position = vec4(transform * vec3(position, 1.0), 0.0, 1.0);
    tint = colour;
}

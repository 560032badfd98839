#version 330 core

uniform float aspect;

out vec2 position;

// One triangle that covers the target.
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    position = corner * vec2(aspect, 1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}

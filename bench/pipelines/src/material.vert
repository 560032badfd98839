#version 450
uniform mat4 model;
in vec3 position;
in vec3 normal;
in vec2 uv;
out vec3 world;
out vec3 facing;
out vec2 at;

void main() {
    gl_Position = model * vec4(position, 1);
    world = gl_Position.xyz;
    facing = mat3(model) * normal;
    at = uv;
}

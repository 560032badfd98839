#version 450

in vec4 position;
in vec4 colour;

uniform mat4 viewProjection;

layout(location = 0) out vec3 shade;

void main() {
    gl_Position = viewProjection * position;
    shade = colour.rgb;
}

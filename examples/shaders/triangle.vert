#version 460 core

layout(location = 0) in vec2 position;
layout(location = 1) in vec3 colour;

out vec3 vertexColour;

void main() {
    gl_Position = vec4(position, 0.0, 1.0);
    vertexColour = colour;
}

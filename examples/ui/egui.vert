#version 450

in vec2 position;
in vec2 uv;
in vec4 colour;

uniform vec2 sizeInPoints;

out vec2 texCoord;
out vec4 tint;

void main() {
    // egui counts points down from the top left.
    gl_Position = vec4((2.0 * position / sizeInPoints - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    texCoord = uv;
    tint = colour;
}

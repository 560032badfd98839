#version 450
// draw.vert with the per-draw data as a per-instance stream.
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 shade;
layout(location = 2) in mat4 data;
layout(location = 0) out vec3 paint;

void main() {
    gl_Position = vec4((position + data[0].xy) * data[2].xy + data[3].xy, 0.5, 1.0);
    paint = vec3(data[1].x, shade);
}

#version 450

layout(points) in;
layout(OUTPUT, max_vertices = 6) out;

flat out vec4 color;

// Two strips of three vertices, the first counter-clockwise and the second not.
const vec2 PIXELS[6] = {
    {2.4, 3.4}, {5.4, 14.4}, {20.4, 8.4}, {9.4, 18.4}, {29.4, 20.4}, {15.4, 30.4},
};

void main() {
    for (int index = 0; index < 6; index++) {
        color = vec4(1.0, index / 5.0, 0.0, 1.0);
        gl_Position = vec4(PIXELS[index] / vec2(16.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
        gl_PointSize = 1.0;
        EmitVertex();
        if (index == 2) {
            EndPrimitive();
        }
    }
}

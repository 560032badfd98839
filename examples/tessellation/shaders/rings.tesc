#version 450
#include "body.glsl"

layout(vertices = 1) out;

void main() {
    // The number of lines, then the pieces of each.
    gl_TessLevelOuter[0] = level;
    gl_TessLevelOuter[1] = level;
}

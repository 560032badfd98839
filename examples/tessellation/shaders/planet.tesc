#version 450
#include "body.glsl"

layout(vertices = 3) out;

in vec3 v_corner[];

out vec3 c_corner[];

void main() {
    c_corner[gl_InvocationID] = v_corner[gl_InvocationID];
    gl_TessLevelOuter[gl_InvocationID] = level;
    if (gl_InvocationID == 0) {
        gl_TessLevelInner[gl_InvocationID] = level;
    }
}

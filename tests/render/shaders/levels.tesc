#version 450

layout(vertices = 4) out;

// Each invocation sets one level.
void main() {
    gl_TessLevelOuter[gl_InvocationID] = 4.0;
    if (gl_InvocationID < 2) {
        gl_TessLevelInner[gl_InvocationID] = 4.0;
    }
}

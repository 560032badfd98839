#version 450

out vec2 v_clip;

// One triangle that covers the target.
void main() {
    v_clip = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(v_clip, 0.0, 1.0);
}

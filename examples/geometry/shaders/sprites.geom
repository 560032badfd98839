#version 450
#include "view.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

in vec3 v_position[];
in float v_size[];
in vec3 v_color[];

out vec2 g_corner;
out vec3 g_color;

void main() {
    for (int index = 0; index < 4; index++) {
        vec2 corner = vec2(index & 1, index >> 1) * 2.0 - 1.0;
        g_corner = corner;
        g_color = v_color[0];
        gl_Position = projection * vec4(v_position[0] + vec3(v_size[0] * corner, 0.0), 1.0);
        EmitVertex();
    }
}

#version 450
#include "view.glsl"

layout(triangles) in;
layout(line_strip, max_vertices = 2) out;

in vec3 v_position[];

out vec3 g_color;

void emit(vec3 position, vec3 color) {
    g_color = color;
    gl_Position = projection * vec4(position, 1.0);
    EmitVertex();
}

void main() {
    vec3 center = (v_position[0] + v_position[1] + v_position[2]) / 3.0;
    vec3 normal = normalize(cross(v_position[1] - v_position[0], v_position[2] - v_position[0]));
    emit(center, tint);
    emit(center + 0.16 * normal, vec3(0.75, 0.85, 0.65) + 0.35 * normal);
}

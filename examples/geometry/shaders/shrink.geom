#version 450
#include "view.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

in vec3 v_position[];
in vec3 v_normal[];

out vec3 g_color;

void main() {
    vec3 center = (v_position[0] + v_position[1] + v_position[2]) / 3.0;
    vec3 normal = normalize(v_normal[0] + v_normal[1] + v_normal[2]);
    float wave = 0.5 + 0.5 * sin(2.2 * (normal.x + 0.6 * normal.y) - 1.2 * time);
    vec3 color = mix(vec3(0.95, 0.25, 0.5), vec3(1.0, 0.8, 0.3), wave);
    bool outside = dot(normal, center) < 0.0;
    color *= outside ? 0.7 + 0.35 * dot(normal, LIGHT) : 0.3;
    for (int corner = 0; corner < 3; corner++) {
        vec3 position = mix(v_position[corner], center, mix(0.08, 0.55, wave));
        g_color = color;
        gl_Position = projection * vec4(position + (0.1 * wave - 0.04) * normal, 1.0);
        EmitVertex();
    }
}

#version 450
#include "view.glsl"

// Lines with adjacency are simply a way to be handed four vertices at once.
layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = 98) out;

in vec3 v_position[];
in float v_size[];
in vec3 v_color[];

out vec3 g_color;

const int SEGMENTS = 48;

void main() {
    for (int step = 0; step <= SEGMENTS; step++) {
        // De Casteljau's construction, whose last line is the tangent.
        float t = float(step) / SEGMENTS;
        vec3 middle = mix(v_position[1], v_position[2], t);
        vec3 from = mix(mix(v_position[0], v_position[1], t), middle, t);
        vec3 to = mix(middle, mix(v_position[2], v_position[3], t), t);
        float width = v_size[0] * (0.25 + 3.0 * t * (1.0 - t));
        vec3 side = 0.6 * width * normalize(cross(from, to));
        for (int edge = -1; edge <= 1; edge += 2) {
            g_color = mix(v_color[0], v_color[3], smoothstep(0.2, 0.8, t));
            gl_Position = projection * vec4(mix(from, to, t) + edge * side, 1.0);
            EmitVertex();
        }
    }
}

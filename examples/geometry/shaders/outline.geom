#version 450
#include "view.glsl"

// The triangle is 0, 2, 4. Each odd vertex is the far corner across the edge that it interrupts.
layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 12) out;

in vec3 v_position[];

out vec3 g_color;

const float HALF_WIDTH = 0.007;

bool faces_eye(vec3 a, vec3 b, vec3 c) {
    return dot(cross(b - a, c - a), a) < 0.0;
}

void emit(vec3 position) {
    g_color = vec3(0.13, 0.08, 0.16);
    // Sliding towards the eye leaves it in place on the screen, but in front of its own surface.
    gl_Position = projection * vec4(0.98 * position, 1.0);
    EmitVertex();
}

void main() {
    if (!faces_eye(v_position[0], v_position[2], v_position[4])) {
        return;
    }
    for (int edge = 0; edge < 6; edge += 2) {
        vec3 from = v_position[edge], to = v_position[(edge + 2) % 6];
        if (!faces_eye(from, v_position[edge + 1], to)) {
            vec3 side = HALF_WIDTH * normalize(cross(from, to));
            vec3 cap = 0.5 * HALF_WIDTH * normalize(to - from);
            emit(from - cap - side);
            emit(from - cap + side);
            emit(to + cap - side);
            emit(to + cap + side);
            EndPrimitive();
        }
    }
}

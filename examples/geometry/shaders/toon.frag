#version 450
#include "view.glsl"

in vec3 v_position;
in vec3 v_normal;

out vec4 pixel;

// A step one pixel wide.
float above(float edge, float value) {
    return clamp((value - edge) / max(fwidth(value), 1e-6) + 0.5, 0.0, 1.0);
}

void main() {
    vec3 normal = normalize(v_normal);
    float light = dot(normal, LIGHT);
    float shine = dot(normal, normalize(LIGHT - normalize(v_position)));
    vec3 color = mix(tint * vec3(0.6, 0.5, 0.85), tint, above(0.2, light));
    color += vec3(0.04, 0.15, 0.1) * above(0.72, light);
    pixel = vec4(mix(color, vec3(1.0, 0.97, 0.9), 0.8 * above(0.988, shine)), 1.0);
}

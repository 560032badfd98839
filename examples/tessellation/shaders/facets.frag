#version 450
#include "body.glsl"

in vec3 e_position;
in vec3 e_color;

out vec4 pixel;

// Lighting each triangle by its own normal shows what the tessellator made.
void main() {
    vec3 face = cross(dFdy(e_position), dFdx(e_position));
    vec3 up = normalize(e_position - model_to_world[3].xyz);
    // In a wireframe there is no face.
    vec3 normal = dot(face, up) > 1e-9 ? normalize(face) : up;
    float day = max(dot(normal, SUN), 0.0) * smoothstep(-0.2, 0.1, dot(up, SUN));
    vec3 light = vec3(1.25, 1.15, 1.0) * day + vec3(0.03, 0.04, 0.09) * (1.4 + normal.x);
    pixel = vec4(e_color * light, 1.0);
}

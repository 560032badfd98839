#version 450
#include "body.glsl"

layout(quads, equal_spacing, ccw) in;

in vec3 c_corner[];

out vec3 e_position;
out vec3 e_color;

void main() {
    vec3 bottom = mix(c_corner[0], c_corner[1], gl_TessCoord.x);
    vec3 top = mix(c_corner[3], c_corner[2], gl_TessCoord.x);
    vec3 up = normalize(mix(bottom, top, gl_TessCoord.y));
    float height = hills(3.0 * up);
    e_position = (model_to_world * vec4(up * (1.0 + 0.1 * height), 1.0)).xyz;
    e_color = vec3(0.5, 0.45, 0.43) * (1.0 + 0.5 * height);
    gl_Position = world_to_clip * vec4(e_position, 1.0);
}

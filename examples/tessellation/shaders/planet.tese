#version 450
#include "body.glsl"

layout(triangles, equal_spacing, ccw) in;

in vec3 c_corner[];

out vec3 e_position;
out vec3 e_color;

vec3 terrain(float height, float latitude) {
    vec3 sea = mix(vec3(0.01, 0.07, 0.3), vec3(0.03, 0.42, 0.55), smoothstep(-0.3, 0.0, height));
    vec3 land = mix(vec3(0.75, 0.62, 0.3), vec3(0.12, 0.4, 0.07), smoothstep(0.03, 0.1, height));
    land = mix(land, vec3(0.3, 0.22, 0.15), smoothstep(0.3, 0.45, height));
    float snow = smoothstep(0.62, 0.7, max(height, abs(latitude) - 0.28 + 0.2 * height));
    return mix(height < 0.0 ? sea : land, vec3(0.9), snow);
}

void main() {
    // Precise, so that two patches agree on the vertices of the edge between them.
    precise vec3 flat_point = gl_TessCoord.x * c_corner[0] + gl_TessCoord.y * c_corner[1]
        + gl_TessCoord.z * c_corner[2];
    vec3 up = normalize(flat_point);
    float height = 0.75 * hills(4.6 * up + 0.8);
    e_position = (model_to_world * vec4(up * (1.0 + 0.13 * max(height, 0.0)), 1.0)).xyz;
    e_color = terrain(height, up.y);
    gl_Position = world_to_clip * vec4(e_position, 1.0);
}

#version 450
#include "frame.glsl"
#include "placement.glsl"

in vec3 position;
in vec3 normal;
in vec4 tangent;
in vec2 uv0;
in vec2 uv1;
in vec4 color;

out vec3 v_position;
out vec3 v_normal;
out vec4 v_tangent;
out vec4 v_uv;
out vec4 v_color;

// An absent normal or tangent is zero, and stays so.
vec3 unit(vec3 v) {
    return v == vec3(0.0) ? v : normalize(v / max(max(abs(v.x), abs(v.y)), abs(v.z)));
}

void main() {
    v_position = (model_to_world * vec4(position, 1.0)).xyz;
    v_normal = unit(normal_to_world * normal);
    v_tangent = vec4(unit(mat3(model_to_world) * tangent.xyz), tangent.w * handedness);
    v_uv = vec4(uv0, uv1);
    v_color = color;
    gl_Position = frame.world_to_clip * vec4(v_position, 1.0);
    gl_PointSize = 3.0;
}

#version 450
#include "view.glsl"

in vec3 position;
in vec3 normal;

out vec3 v_position;
out vec3 v_normal;

void main() {
    v_position = (model_to_view * vec4(position, 1.0)).xyz;
    v_normal = mat3(model_to_view) * normal;
    gl_Position = projection * vec4(v_position, 1.0);
}

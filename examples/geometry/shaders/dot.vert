#version 450
#include "view.glsl"

in vec3 position;
in float size;
in vec3 color;

out vec3 v_position;
out float v_size;
out vec3 v_color;

void main() {
    v_position = (model_to_view * vec4(position, 1.0)).xyz;
    v_size = size;
    v_color = color;
    gl_Position = projection * vec4(v_position, 1.0);
}

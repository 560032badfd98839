#version 450

uniform mat4 model_to_light;

in vec3 position;
in vec2 uv0;
in vec2 uv1;
in vec4 color;

out vec4 v_uv;
out vec4 v_color;

void main() {
    v_uv = vec4(uv0, uv1);
    v_color = color;
    gl_Position = model_to_light * vec4(position, 1.0);
    gl_PointSize = 3.0;
}

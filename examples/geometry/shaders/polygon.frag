#version 450

in vec3 v_color;

out vec4 pixel;

void main() {
    pixel = vec4(0.5 * v_color, 1.0);
}

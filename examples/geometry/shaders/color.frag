#version 450

in vec3 g_color;

out vec4 pixel;

void main() {
    pixel = vec4(g_color, 1.0);
}

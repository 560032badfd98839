#version 450

in vec2 g_corner;
in vec3 g_color;

out vec4 pixel;

void main() {
    float glow = max(1.0 - length(g_corner), 0.0);
    pixel = vec4(g_color * glow * glow, 0.0);
}

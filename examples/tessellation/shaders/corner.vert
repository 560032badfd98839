#version 450

in vec3 position;

out vec3 v_corner;

void main() {
    v_corner = position;
}

#version 450
#include "probe.glsl"

in vec3 position;
in mat4 model;
in vec4 colour;

void main() {
    report(slot == 0 ? model * vec4(position, 1.0) : colour);
}

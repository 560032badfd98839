#version 450
#include "probe.glsl"

layout(location = 13) in mat4 model;

void main() {
    report(model[slot]);
}

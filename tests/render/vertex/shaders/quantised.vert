#version 450
#include "probe.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in float weight;
layout(location = 3) in uint id;

void main() {
    if (slot == 2) {
        report(uvec4(id));
    } else {
        report(slot == 0 ? vec4(position, 1.0) : vec4(normal, weight));
    }
}

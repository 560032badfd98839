#version 450
#include "material.glsl"

void main() {
    if (base_color().a < (material.blends != 0 ? 0.5 : material.alpha_cutoff)) {
        discard;
    }
}

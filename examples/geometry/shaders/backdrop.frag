#version 450
#include "view.glsl"

in vec2 v_clip;

out vec4 pixel;

void main() {
    pixel = vec4(tint * (1.0 - 0.14 * dot(v_clip, v_clip)), 1.0);
}

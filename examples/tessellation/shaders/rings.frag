#version 450
#include "body.glsl"

in vec3 e_position;
in vec4 e_color;

out vec4 pixel;

void main() {
    float from_axis = length(e_position - SUN * min(dot(e_position, SUN), 0.0));
    pixel = vec4(e_color.rgb * mix(0.04, 1.0, smoothstep(0.95, 1.1, from_axis)), e_color.a);
}

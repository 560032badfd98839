#version 450
#include "surface.glsl"

uniform sampler2D pattern;
uniform Glaze { vec3 colour; float gloss; vec2 repeats; } glaze;

void main() {
    pixel = encode(shade(texture(pattern, texCoord * glaze.repeats).rgb * glaze.colour, glaze.gloss));
}

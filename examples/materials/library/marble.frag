#version 450
#include "surface.glsl"

uniform vec3 stoneColour;
uniform vec3 veinColour;
uniform float scale = 3;
uniform int folds = 4;
uniform float gloss = 0.7;

void main() {
    vec3 p = localPosition * scale;
    for (int fold = 1; fold <= min(folds, 12); fold++) p += sin(p.yzx * fold + fold) / fold;
    float vein = 1 - smoothstep(0, 0.45, abs(sin(p.x + p.y)));
    pixel = encode(shade(mix(stoneColour, veinColour, vein), gloss));
}

#version 450
#include "surface.glsl"

struct Band { vec3 colour; float count; float speed; };

uniform Bands { Band bands[2]; };
uniform bool rim = true;

void main() {
    vec3 light = vec3(0);
    for (int at = 0; at < 2; at++) {
        float wave = sin(localPosition.y * bands[at].count + view.time * bands[at].speed);
        light += bands[at].colour * (0.6 + 0.4 * wave);
    }
    float edge = 1 - max(dot(normalize(worldNormal), normalize(toEye)), 0);
    pixel = encode(light * (rim ? 0.3 + 3 * edge * edge : 1));
}

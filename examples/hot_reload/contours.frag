#version 330 core
#include "palette.glsl"

const float LEVELS = 14.0;
const int OCTAVES = 5;

uniform float time;

in vec2 position;
out vec4 colour;

// Waves that each bend the ground under the next. From 0 to 1.
float height(vec2 p) {
    for (int i = 1; i <= OCTAVES; i++) {
        float k = float(i);
        p += 0.5 / k * sin(1.3 * k * p.yx + vec2(0.3, 0.2) * time + k);
    }
    return 0.5 + 0.24 * (sin(1.4 * p.x) + cos(1.7 * p.y));
}

void main() {
    float level = LEVELS * height(position);
    float pixelsToEdge = abs(fract(level + 0.5) - 0.5) / fwidth(level);
    vec3 band = palette(floor(level) / (LEVELS - 1.0));
    colour = vec4(mix(0.45 * band, band, smoothstep(0.4, 1.4, pixelsToEdge)), 1.0);
}

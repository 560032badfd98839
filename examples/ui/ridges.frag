#version 450

uniform vec3 sky;
uniform vec3 ground;
uniform int ridges;
uniform float height;
uniform bool sun;
uniform float scroll;

in vec2 place;

out vec4 pixel;

void main() {
    vec2 size = fwidth(place);
    vec2 at = vec2((place.x - 0.6) * size.y / size.x, place.y);
    vec3 colour = mix(sky, 0.5 * (sky * 0.6 + ground), smoothstep(0.5, 1.1, at.y));
    if (sun) {
        float away = distance(at, vec2(0.15, 0.72));
        colour += 0.3 * exp(-6.0 * away);
        colour = mix(vec3(1.0, 0.96, 0.86), colour, smoothstep(0.0, 1.5 * size.y, away - 0.09));
    }
    for (int i = 1; i <= ridges; i++) {
        float near = float(i) / ridges;
        float x = at.x * (7.0 - 4.0 * near) + scroll * near + 11.0 * i;
        float crest = 0.7 - 0.55 * near + height * (sin(x) + 0.5 * sin(2.3 * x) + 0.12 * sin(5.9 * x));
        colour = mix(mix(sky, ground, near), colour, smoothstep(0.0, 1.5 * size.y, at.y - crest));
    }
    pixel = vec4(colour, 1.0);
}

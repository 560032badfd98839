#version 450
#include "light.glsl"
uniform sampler2D albedo;
uniform vec4 tint;
out vec4 colour;

void main() { colour = texture(albedo, vec2(0.5)) * tint + light.ambient * STRENGTH; }

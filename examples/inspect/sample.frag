#version 430 core

#ifndef LIGHTS
#define LIGHTS 4
#endif

in Surface {
    vec3 position;
    vec3 tint;
    vec2 uv;
} surface;

struct Material {
    sampler2D albedo;
    float glow;
};

layout(std140) uniform Lighting {
    bool shadowed;
    vec3 positions[LIGHTS];
    float strengths[LIGHTS];
    mat3 toShadow;
} lighting;

uniform Material material;
uniform sampler2DShadow shadows[LIGHTS];
uniform bool tinted;

out vec4 colour;

void main() {
    float light = material.glow;
    for (int i = 0; i < LIGHTS; i++) {
        vec3 ray = surface.position - lighting.positions[i];
        float lit = lighting.shadowed ? texture(shadows[i], lighting.toShadow * ray) : 1.0;
        light += lit * lighting.strengths[i] / dot(ray, ray);
    }
    vec3 albedo = texture(material.albedo, surface.uv).rgb;
    colour = vec4(light * albedo * (tinted ? surface.tint : vec3(1.0)), 1.0);
}

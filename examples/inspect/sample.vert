#version 430 core

layout(location = 0) in vec3 aPos;
layout(location = 2) in vec2 aUV;
in uint type;
in mat4 instanceModel;

layout(std140) uniform Camera {
    mat4 viewProjection;
    vec3 eye;
};

struct Tint {
    vec3 near;
    vec3 far;
    vec2 range;
};

layout(std430) readonly buffer Tints {
    Tint tints[];
};

uniform mat3 uvTransform;

out Surface {
    vec3 position;
    vec3 tint;
    vec2 uv;
} surface;

void main() {
    vec4 world = instanceModel * vec4(aPos, 1.0);
    Tint tint = tints[type];
    float depth = smoothstep(tint.range.x, tint.range.y, distance(eye, world.xyz));
    surface.position = world.xyz;
    surface.tint = mix(tint.near, tint.far, depth);
    surface.uv = (uvTransform * vec3(aUV, 1.0)).xy;
    gl_Position = viewProjection * world;
}

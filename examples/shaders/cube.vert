#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;

uniform mat4 model;
uniform mat4 viewProjection;

out vec4 litColour;
out vec2 texCoord;

const vec3 TO_LIGHT = normalize(vec3(1.0, 3.0, 2.0));

void main() {
    gl_Position = viewProjection * model * vec4(position, 1.0);
    float light = 0.45 + 0.55 * max(dot(mat3(model) * normal, TO_LIGHT), 0.0);
    litColour = vec4(colour.rgb * light, colour.a);
    texCoord = uv;
}

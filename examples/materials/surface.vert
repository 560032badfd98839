#version 450

uniform View { mat4 viewProjection; vec3 eye; float time; } view;

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec3 centre;

out vec3 localPosition;
out vec3 worldNormal;
out vec3 toEye;
out vec2 texCoord;

void main() {
    localPosition = position;
    worldNormal = normal;
    toEye = view.eye - (centre + position);
    texCoord = uv;
    gl_Position = view.viewProjection * vec4(centre + position, 1);
}

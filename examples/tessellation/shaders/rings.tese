#version 450
#include "body.glsl"

layout(isolines, equal_spacing) in;

out vec3 e_position;
out vec4 e_color;

const float SECTOR = radians(45.0);

void main() {
    float angle = SECTOR * (gl_PrimitiveID + gl_TessCoord.x), across = gl_TessCoord.y;
    float radius = mix(1.4, 2.3, across);
    e_position = (model_to_world * vec4(radius * cos(angle), 0.0, radius * sin(angle), 1.0)).xyz;
    float density = smoothstep(-0.7, 0.5, sin(17.0 * across + 0.6) + 0.5 * sin(41.0 * across));
    e_color = vec4(mix(vec3(1.0, 0.62, 0.3), vec3(0.5, 0.5, 0.95), across), 0.06 + 0.7 * density);
    gl_Position = world_to_clip * vec4(e_position, 1.0);
}

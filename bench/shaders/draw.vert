#version 450
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 shade;
layout(location = 0) out vec3 paint;

// Four columns: the pixel, the red to add, and the scale and offset to clip space.
#ifdef VULKAN
layout(push_constant) uniform Draw { mat4 data; };
#else
layout(location = 0) uniform mat4 data;
#endif

void main() {
    gl_Position = vec4((position + data[0].xy) * data[2].xy + data[3].xy, 0.5, 1.0);
    paint = vec3(data[1].x, shade);
}

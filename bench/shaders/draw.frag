#version 450
layout(location = 0) in vec3 paint;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D image;

// What tells one pipeline from another.
#ifdef VULKAN
layout(constant_id = 0) const float tag = 1.0;
#else
const float tag = TAG;
#endif

void main() {
    colour = vec4(paint.xy / 255.0, texture(image, paint.zz).b, tag / 255.0);
}

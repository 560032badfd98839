// Geometry stages work in view space, where the eye is at the origin.
layout(push_constant) uniform View {
    mat4 model_to_view;
    mat4 projection;
    vec3 tint;
    float time;
};

const vec3 LIGHT = vec3(-0.48, 0.64, 0.6);

layout(std140) uniform Frame {
    mat4 world_to_clip;
    mat4 clip_to_world;
    mat4 world_to_light;
    vec3 eye;
    float ground;
    vec3 sun;
} frame;

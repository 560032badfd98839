layout(push_constant) uniform Placement {
    mat4 model_to_world;
    mat3 normal_to_world;
    float handedness;
    bool triangles;
};

layout(push_constant) uniform Body {
    mat4 world_to_clip;
    mat4 model_to_world;
    float level;
};

const vec3 SUN = vec3(-0.7, 0.38, 0.6);

// Rolling hills of about -1 to 1: waves that bend each other, each finer and lower than the last.
float hills(vec3 point) {
    float sum = 0.0, height = 0.75;
    for (int octave = 0; octave < 4; octave++) {
        sum += height * dot(sin(point), cos(point.yzx)) / 1.5;
        point = mat3(0.0, 1.6, 1.2, -1.6, 0.72, -0.96, -1.2, -0.96, 1.28) * point + 1.7;
        height *= 0.55;
    }
    return sum;
}

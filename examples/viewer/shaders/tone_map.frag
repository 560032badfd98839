#version 450

uniform sampler2D radiance;

out vec4 color;

// Leaves colours alone up to the knee. Above it they bend towards 1, and pale as they do.
void main() {
    const float KNEE = 0.6, ROOM = 1.0 - KNEE;
    vec3 light = texelFetch(radiance, ivec2(gl_FragCoord.xy), 0).rgb;
    float peak = max(max(light.r, light.g), light.b);
    if (peak > KNEE) {
        float bent = 1.0 - ROOM * ROOM / (peak - KNEE + ROOM);
        light = mix(vec3(bent), light * bent / peak, 1.0 / (1.0 + 0.2 * (peak - bent)));
    }
    color = vec4(light, 1.0);
}

#version 450

in vec2 v_clip;

out vec4 pixel;

void main() {
    uint hash = uint(gl_FragCoord.x) * 0x9E3779B1u ^ uint(gl_FragCoord.y) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
    hash = (hash ^ hash >> 13) * 0x297A2D39u;
    float star = hash >> 22 == 0 ? pow(float(hash >> 8 & 255u) / 255.0, 4.0) : 0.0;
    vec2 from_glow = v_clip - vec2(-0.8, 0.7);
    vec3 sky = vec3(0.002, 0.002, 0.006) + vec3(0.016, 0.01, 0.035) * exp(-dot(from_glow, from_glow));
    pixel = vec4(sky + 0.8 * star, 1.0);
}

#version 450
#include "light.glsl"

in vec2 v_clip;

out vec4 radiance;

// A pool of light on the ground under the model, fading into the dark.
void main() {
    vec4 ahead = frame.clip_to_world * vec4(v_clip, 0.01, 1.0);
    vec3 ray = ahead.xyz / ahead.w - frame.eye;
    vec3 color = vec3(0.028, 0.033, 0.046);
    if (ray.y < -1e-4 && frame.eye.y > frame.ground) {
        vec3 point = frame.eye + ray * (frame.ground - frame.eye.y) / ray.y;
        float light = mix(0.3, 1.0, sun_visibility(point + 0.005 * frame.sun, 2.0));
        color = mix(color, vec3(0.17, 0.175, 0.19) * light, exp(-0.4 * dot(point.xz, point.xz)));
    }
    radiance = vec4(color, 1.0);
}
